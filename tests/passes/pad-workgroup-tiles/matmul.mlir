// The pass takes the tiles that other passes make. The two halves of a double buffer keep one type.
// DEFINE: %{tiled} = map-to-workgroups{tile=64,64 workgroup-size=16,16},tile-and-promote{transpose-left cyclic-group=4},register-tiles,prefetch-tiles
// RUN: %with-test-driver %tools/same-everywhere %t %s -p '%{tiled},pad-workgroup-tiles,insert-gpu-allocs{client-api=opencl}'
// RUN: passlight run %s -p '%{tiled},pad-workgroup-tiles,insert-gpu-allocs{client-api=opencl}' --sanitize
// RUN: passlight trace %s -p '%{tiled},pad-workgroup-tiles' 2>&1 | FileCheck %s
// CHECK: remark: %{{.*}} and %{{.*}} are padded to 16x68

// DEFINE: %{promoted} = map-to-workgroups{tile=32,32 workgroup-size=8,8},tile-and-promote{reduction-tile=32}
// RUN: passlight run %s -p '%{promoted},pad-workgroup-tiles' --device cpu --check --repeat 0
// RUN: passlight trace %s -p '%{promoted},pad-workgroup-tiles' 2>&1 | grep 'is padded to 32x'

func.func @main(%a: memref<70x50xf32>, %b: memref<50x90xf32>, %c: memref<70x90xf32>) {
  linalg.matmul ins(%a, %b : memref<70x50xf32>, memref<50x90xf32>) outs(%c : memref<70x90xf32>)
  return
}
