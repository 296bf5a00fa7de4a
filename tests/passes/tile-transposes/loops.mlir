// RUN: %tools/keeps-results %s tile-transposes | FileCheck %s
// RUN: %tools/keeps-results %s find-parallel-loops,tile-transposes | grep -c gpu.barrier | grep '^3$'
// RUN: %tools/keeps-results %s find-parallel-loops,lower-affine,canonicalize,tile-transposes,canonicalize | grep -c gpu.barrier | grep '^3$'
// RUN: %with-test-driver %tools/same-everywhere %t %s -p 'tile-transposes,insert-gpu-allocs{client-api=opencl}'
// RUN: passlight run %s -p 'tile-transposes,insert-gpu-allocs{client-api=opencl}' --sanitize

func.func @main(%a: memref<70x80xi32>, %b: memref<80x70xi32>, %c: memref<80x70xi32>, %d: memref<80x70xi32>,
                %e: memref<80x70xi32>, %count: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c70 = arith.constant 70 : index
  %c75 = arith.constant 75 : index

  // The loops cover only a part of the buffers.
  // CHECK:     gpu.launch
  // CHECK-NOT: scf.parallel
  scf.parallel (%i, %j) = (%c0, %c0) to (%c75, %c70) step (%c1, %c1) {
    %x = memref.load %a[%j, %i] : memref<70x80xi32>
    memref.store %x, %b[%i, %j] : memref<80x70xi32>
  }

  // The outer loop adds to each element three times, and stays.
  // CHECK:     scf.for
  // CHECK:     gpu.launch
  // CHECK-NOT: affine.for
  scf.for %time = %c0 to %c3 step %c1 {
    affine.for %j = 0 to 70 {
      affine.for %i = 0 to 80 {
        %x = affine.load %a[%j, %i] : memref<70x80xi32>
        %old = affine.load %c[%i, %j] : memref<80x70xi32>
        %row = arith.index_cast %i : index to i32
        %sum = arith.addi %x, %old : i32
        %new = arith.xori %sum, %row : i32
        affine.store %new, %c[%i, %j] : memref<80x70xi32>
      }
    }
  }

  // The bound may be zero or negative.
  // CHECK:     gpu.launch
  %rows = arith.minsi %count, %c75 : index
  affine.for %i = 0 to %rows {
    affine.for %j = 0 to 70 {
      %x = affine.load %a[%j, %i] : memref<70x80xi32>
      affine.store %x, %d[%i, %j] : memref<80x70xi32>
    }
  }

  // This nest does not start at zero.
  // CHECK:     gpu.terminator
  // CHECK-NOT: gpu.launch
  // CHECK:     scf.parallel
  scf.parallel (%i, %j) = (%c3, %c0) to (%c75, %c70) step (%c1, %c1) {
    %x = memref.load %a[%j, %i] : memref<70x80xi32>
    memref.store %x, %e[%i, %j] : memref<80x70xi32>
  }
  return
}
