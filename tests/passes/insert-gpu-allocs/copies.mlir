// What a kernel only reads is not copied back, and what holds nothing yet is not copied in.
// RUN: passlight-opt %s --insert-gpu-allocs='client-api=opencl' -o %t.once
// RUN: FileCheck %s < %t.once
// RUN: passlight-opt %t.once --insert-gpu-allocs='client-api=opencl' | diff %t.once -
// RUN: %with-test-driver %tools/same-everywhere %t %s -p 'insert-gpu-allocs{client-api=opencl}'

memref.global "private" constant @table : memref<8xi32> = dense<[3, 1, 4, 1, 5, 9, 2, 6]>

// CHECK-LABEL: func.func @main
func.func @main() -> memref<8xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  // CHECK: %[[TABLE:.*]] = memref.get_global
  %table = memref.get_global @table : memref<8xi32>
  // CHECK: %[[RESULT:.*]] = memref.alloc
  %result = memref.alloc() : memref<8xi32>
  // CHECK: gpu.memcpy %{{.*}}, %[[TABLE]]
  // CHECK-NOT: gpu.memcpy
  // CHECK: gpu.launch
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %x = memref.load %table[%tx] : memref<8xi32>
    memref.store %x, %result[%tx] : memref<8xi32>
    gpu.terminator
  }
  // CHECK-NOT: gpu.memcpy
  // CHECK: gpu.launch
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %x = memref.load %table[%tx] : memref<8xi32>
    %y = memref.load %result[%tx] : memref<8xi32>
    %sum = arith.addi %x, %y : i32
    memref.store %sum, %result[%tx] : memref<8xi32>
    gpu.terminator
  }
  // CHECK: gpu.memcpy %[[RESULT]],
  // CHECK-NOT: gpu.memcpy
  // CHECK: return %[[RESULT]]
  return %result : memref<8xi32>
}
