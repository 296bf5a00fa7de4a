// A value that is a local buffer or an argument, by turns, is staged as what it is each time.
// RUN: passlight-opt %s --insert-gpu-allocs='client-api=opencl' -o %t.once
// RUN: FileCheck %s < %t.once
// RUN: passlight-opt %t.once --insert-gpu-allocs='client-api=opencl' | diff %t.once -
// RUN: %with-test-driver %tools/same-everywhere %t %s -p 'insert-gpu-allocs{client-api=opencl}'

func.func @main(%argument: memref<8xi32>, %seed: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  // CHECK: memref.alloc
  %local = memref.alloc() : memref<8xi32>
  linalg.fill ins(%seed : i32) outs(%local : memref<8xi32>)
  %a, %b = scf.for %round = %c0 to %c8 step %c1 iter_args(%from = %local, %to = %argument)
      -> (memref<8xi32>, memref<8xi32>) {
    // CHECK: scf.for
    // CHECK: gpu.memcpy
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
               threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
      %x = memref.load %from[%tx] : memref<8xi32>
      %y = memref.load %to[%tx] : memref<8xi32>
      %sum = arith.addi %x, %y : i32
      memref.store %sum, %to[%tx] : memref<8xi32>
      gpu.terminator
    }
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
               threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
      %x = memref.load %local[%tx] : memref<8xi32>
      %y = memref.load %from[%tx] : memref<8xi32>
      %sum = arith.addi %x, %y : i32
      memref.store %sum, %from[%tx] : memref<8xi32>
      gpu.terminator
    }
    scf.yield %to, %from : memref<8xi32>, memref<8xi32>
  }
  // CHECK: memref.dealloc
  memref.dealloc %local : memref<8xi32>
  return
}
