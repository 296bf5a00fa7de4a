// Copies stay outside a loop of launches, and go inside one in which the host takes turns.
// RUN: passlight-opt %s --insert-gpu-allocs='client-api=opencl' -o %t.once
// RUN: FileCheck %s < %t.once
// RUN: passlight-opt %t.once --insert-gpu-allocs='client-api=opencl' | diff %t.once -
// RUN: %with-test-driver %tools/same-everywhere %t %s -p 'insert-gpu-allocs{client-api=opencl}'

func.func @main(%m: memref<8xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  // CHECK: gpu.memcpy
  // CHECK-NEXT: scf.for
  // CHECK-NOT: gpu.memcpy
  scf.for %round = %c0 to %c8 step %c1 {
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
               threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
      %x = memref.load %m[%tx] : memref<8xi32>
      %y = memref.load %m[%tx] : memref<8xi32>
      %sum = arith.addi %x, %y : i32
      memref.store %sum, %m[%tx] : memref<8xi32>
      gpu.terminator
    }
  }
  // CHECK: gpu.terminator
  // CHECK: gpu.memcpy %arg0
  // CHECK: scf.for
  // CHECK: gpu.memcpy %{{.*}}, %arg0
  // CHECK: gpu.launch
  // CHECK: gpu.memcpy %arg0
  // CHECK: memref.load %arg0
  scf.for %round = %c0 to %c8 step %c1 {
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
               threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
      %x = memref.load %m[%tx] : memref<8xi32>
      %y = memref.load %m[%tx] : memref<8xi32>
      %sum = arith.addi %x, %y : i32
      memref.store %sum, %m[%tx] : memref<8xi32>
      gpu.terminator
    }
    %x = memref.load %m[%round] : memref<8xi32>
    memref.store %x, %m[%c0] : memref<8xi32>
  }
  return
}
