// A kernel that writes through a strided view leaves the rest of the argument as it was.
// RUN: passlight-opt %s --insert-gpu-allocs='client-api=opencl' -o %t.once
// RUN: FileCheck %s < %t.once
// RUN: passlight-opt %t.once --insert-gpu-allocs='client-api=opencl' | diff %t.once -
// RUN: %with-test-driver %tools/same-everywhere %t %s -p 'insert-gpu-allocs{client-api=opencl}'

func.func @main(%whole: memref<32xi32>, %value: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %view = memref.subview %whole[2] [8] [3] : memref<32xi32> to memref<8xi32, strided<[3], offset: 2>>
  // CHECK: %[[MIRROR:.*]] = gpu.alloc () : memref<32xi32>
  // CHECK-NEXT: gpu.memcpy %[[MIRROR]], %arg0
  // CHECK-NEXT: memref.subview %[[MIRROR]][2] [8] [3]
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    memref.store %value, %view[%tx] : memref<8xi32, strided<[3], offset: 2>>
    gpu.terminator
  }
  // CHECK: gpu.memcpy %arg0, %[[MIRROR]]
  // CHECK-NEXT: gpu.dealloc %[[MIRROR]]
  return
}
