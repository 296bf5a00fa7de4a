// RUN: passlight-opt %s --insert-gpu-allocs | FileCheck %s --check-prefix=VULKAN --implicit-check-not=gpu.alloc
// RUN: passlight run %s -p insert-gpu-allocs --device cpu --check 2>&1 | FileCheck %s --check-prefix=SAME
// RUN: passlight-opt %s --insert-gpu-allocs='client-api=opencl is-usm-args' | FileCheck %s --check-prefix=USM --implicit-check-not=alloc
// RUN: not passlight-opt %s --insert-gpu-allocs=client-api=metal 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// VULKAN: %[[MIRROR:.*]] = memref.alloc
// VULKAN: memref.copy %arg0, %[[MIRROR]]
// VULKAN: memref.copy %[[MIRROR]], %arg0
// VULKAN: memref.dealloc %[[MIRROR]]
// SAME: Check: same
// USM: memref.store %{{.*}}, %arg0
// UNKNOWN: unknown client-api 'metal': expected opencl or vulkan
func.func @main(%m: memref<8xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %x = memref.load %m[%tx] : memref<8xi32>
    %y = memref.load %m[%tx] : memref<8xi32>
    %sum = arith.addi %x, %y : i32
    memref.store %sum, %m[%tx] : memref<8xi32>
    gpu.terminator
  }
  return
}
