// A local buffer is shared only if the host touches it, and is freed once, where it was allocated.
// RUN: passlight-opt %s --insert-gpu-allocs='client-api=opencl' -o %t.once
// RUN: FileCheck %s < %t.once
// RUN: passlight-opt %t.once --insert-gpu-allocs='client-api=opencl' | diff %t.once -
// RUN: %with-test-driver %tools/same-everywhere %t %s -p 'insert-gpu-allocs{client-api=opencl}'

func.func @main(%seed: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %round = %c0 to %c8 step %c8 {
    // CHECK: scf.for
    // CHECK-NEXT: %[[SHARED:.*]] = gpu.alloc host_shared (%{{.*}}) : memref<?xi32>
    %both = memref.alloc(%c8) : memref<?xi32>
    // CHECK-NEXT: %[[PRIVATE:.*]] = gpu.alloc () : memref<8xi32>
    %kernelsOnly = memref.alloc() : memref<8xi32>
    linalg.fill ins(%seed : i32) outs(%both : memref<?xi32>)
    // CHECK-NOT: gpu.memcpy
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
               threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
      memref.store %seed, %kernelsOnly[%tx] : memref<8xi32>
      gpu.terminator
    }
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
               threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
      %x = memref.load %kernelsOnly[%tx] : memref<8xi32>
      %y = memref.load %both[%tx] : memref<?xi32>
      %sum = arith.addi %x, %y : i32
      memref.store %sum, %both[%tx] : memref<?xi32>
      gpu.terminator
    }
    %last = memref.load %both[%c1] : memref<?xi32>
    vector.print %last : i32
    %cast = memref.cast %both : memref<?xi32> to memref<8xi32>
    // CHECK: %[[CAST:.*]] = memref.cast %[[SHARED]]
    // CHECK-NEXT: gpu.dealloc %[[CAST]]
    // CHECK-NEXT: gpu.dealloc %[[PRIVATE]]
    // CHECK-NEXT: }
    memref.dealloc %cast : memref<8xi32>
  }
  return
}
