// DEFINE: %{tiled} = map-to-workgroups{tile=32,32 workgroup-size=8,8},tile-and-promote{reduction-tile=8},register-tiles
// RUN: %tools/keeps-results %s 'func.func(%{tiled},prefetch-tiles)' | FileCheck %s
// RUN: %with-test-driver %tools/same-everywhere %t %s -p '%{tiled},prefetch-tiles,insert-gpu-allocs{client-api=opencl}'
// RUN: passlight run %s -p '%{tiled},prefetch-tiles,insert-gpu-allocs{client-api=opencl}' --sanitize
// RUN: passlight trace %s -p '%{tiled},prefetch-tiles' 2>&1 | FileCheck %s --check-prefix=DONE
// RUN: passlight trace %s -p '%{tiled},prefetch-tiles{shared-memory-bytes=3072}' 2>&1 | FileCheck %s --check-prefix=FULL

// DONE: the next tiles are prefetched: each thread holds 8 elements, and second buffers take 2 KiB
// FULL: tiles are not prefetched: second buffers take 2 KiB, and the budget has 1 KiB left

// The loop loads first and stores last, and is left with one barrier. Its last step is a short one.
// CHECK:     scf.for {{.*}} iter_args
// CHECK-NOT: gpu.barrier
// CHECK:     vector.transfer_read
// CHECK-NOT: gpu.barrier
// CHECK:     vector.outerproduct
// CHECK-NOT: gpu.barrier
// CHECK:     vector.transfer_write {{.*}}workgroup
// CHECK:     gpu.barrier
// CHECK-NEXT: scf.yield
func.func @main(%a: memref<40x29xf32>, %b: memref<29x45xf32>, %c: memref<40x45xf32>) {
  linalg.matmul ins(%a, %b : memref<40x29xf32>, memref<29x45xf32>) outs(%c : memref<40x45xf32>)
  return
}
