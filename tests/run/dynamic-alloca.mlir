// SPIR-V has no arrays of variable length, so a size needs a bound.
// RUN: %with-test-driver passlight run %s --preset offload --device level-zero --check --repeat 0
// RUN: passlight kernels %s --preset offload --chip dg2 | grep SIMD
// RUN: sed 's/arith.addi %x, %c1/arith.addi %x, %count/' %s > %t.mlir
// RUN: %with-test-driver %tools/status 1 passlight run %t.mlir --preset offload --device level-zero | FileCheck %s
// CHECK: has a memref.alloca whose size is not known to stay within 64 KiB

func.func @f(%values: memref<8xf32>, %count: index) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%x, %y, %z) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %size = arith.addi %x, %c1 : index
    %own = memref.alloca(%size) : memref<?xf32>
    %value = memref.load %values[%x] : memref<8xf32>
    %c0 = arith.constant 0 : index
    scf.for %i = %c0 to %size step %c1 {
      %whole = arith.index_cast %i : index to i32
      %offset = arith.sitofp %whole : i32 to f32
      %sum = arith.addf %value, %offset : f32
      memref.store %sum, %own[%i] : memref<?xf32>
    }
    %half = arith.shrui %x, %c1 : index
    %middle = memref.load %own[%half] : memref<?xf32>
    memref.store %middle, %values[%x] : memref<8xf32>
    gpu.terminator
  }
  return
}
