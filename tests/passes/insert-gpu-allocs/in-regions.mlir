// RUN: passlight-opt %s --insert-gpu-allocs='client-api=opencl in-regions' -o %t.once
// RUN: FileCheck %s < %t.once
// RUN: mlir-opt %t.once --allow-unregistered-dialect -o /dev/null
// RUN: passlight-opt %t.once --insert-gpu-allocs='client-api=opencl in-regions' | diff %t.once -
// RUN: %with-test-driver %tools/same-everywhere %t %s -p 'insert-gpu-allocs{client-api=opencl in-regions}'
// RUN: not passlight-opt %s --insert-gpu-allocs=in-regions 2>&1 | grep 'in-regions needs client-api=opencl'

func.func @main(%x: i32) -> i32 {
  %c1 = arith.constant 1 : index
  // CHECK: memref.alloc() : memref<1xi32>
  %outside = memref.alloc() : memref<1xi32>
  // CHECK: "region.env_region"() ({
  // CHECK-NEXT: gpu.alloc host_shared () : memref<2xi32>
  // CHECK: "region.env_region_yield"
  // CHECK-NEXT: {environment = #region.gpu_env<device = "gpu0">}
  %made = region.env_region #region.gpu_env<device = "gpu0"> -> memref<2xi32> {
    %inside = memref.alloc() : memref<2xi32>
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
               threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
      memref.store %x, %inside[%c1] : memref<2xi32>
      gpu.terminator
    }
    region.env_region_yield %inside : memref<2xi32>
  }
  %y = memref.load %made[%c1] : memref<2xi32>
  // CHECK: gpu.dealloc %{{.*}} : memref<2xi32>
  // CHECK-NEXT: memref.dealloc %{{.*}} : memref<1xi32>
  region.env_region #region.gpu_env<device = "gpu0"> {
    memref.dealloc %made : memref<2xi32>
    memref.dealloc %outside : memref<1xi32>
  }
  // CHECK: memref.alloc() : memref<3xi32>
  region.env_region "host" {
    %other = memref.alloc() : memref<3xi32>
    memref.dealloc %other : memref<3xi32>
  }
  return %y : i32
}
