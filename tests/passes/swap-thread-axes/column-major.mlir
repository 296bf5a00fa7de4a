// DEFINE: %{mapped} = find-parallel-loops,lower-affine,canonicalize,map-to-threads
// RUN: %with-test-driver %tools/same-everywhere %t %s -p '%{mapped},swap-thread-axes,insert-gpu-allocs{client-api=opencl}'
// RUN: passlight trace %s -p '%{mapped},swap-thread-axes' 2>&1 | FileCheck %s
// CHECK: parallel loop runs on the device, in blocks of 32x8 threads
// CHECK: thread x and y are exchanged: a subgroup's global accesses take 8 transactions instead of 64

func.func @main(%a: memref<100x72xf32>, %b: memref<100x72xf32>) {
  affine.for %j = 0 to 72 {
    affine.for %i = 0 to 100 {
      %x = affine.load %a[%i, %j] : memref<100x72xf32>
      %square = arith.mulf %x, %x : f32
      affine.store %square, %b[%i, %j] : memref<100x72xf32>
    }
  }
  return
}
