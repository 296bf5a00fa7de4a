// Without shared memory, a local buffer that the host touches is copied like any other.
// RUN: passlight-opt %s --insert-gpu-allocs='client-api=opencl host-shared=false' -o %t.once
// RUN: FileCheck %s < %t.once
// RUN: passlight-opt %t.once --insert-gpu-allocs='client-api=opencl host-shared=false' | diff %t.once -
// RUN: %with-test-driver %tools/same-everywhere %t %s -p 'insert-gpu-allocs{client-api=opencl host-shared=false}'

// CHECK-NOT: host_shared
func.func @main(%seed: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %m = memref.alloc() : memref<8xi32>
  linalg.fill ins(%seed : i32) outs(%m : memref<8xi32>)
  // CHECK: gpu.memcpy
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %x = memref.load %m[%tx] : memref<8xi32>
    %y = memref.load %m[%tx] : memref<8xi32>
    %sum = arith.addi %x, %y : i32
    memref.store %sum, %m[%tx] : memref<8xi32>
    gpu.terminator
  }
  // CHECK: gpu.memcpy
  %x = memref.load %m[%c1] : memref<8xi32>
  vector.print %x : i32
  memref.dealloc %m : memref<8xi32>
  return
}
