// DEFINE: %{passes} = map-to-workgroups{tile=32,32 workgroup-size=8,8},tile-and-promote{reduction-tile=8 transpose-left cyclic-group=2}
// RUN: %tools/keeps-results %s 'func.func(%{passes})' | FileCheck %s
// RUN: %tools/keeps-results %s 'func.func(%{passes},register-tiles{unroll})' | FileCheck %s --check-prefix=UNROLLED
// RUN: %with-test-driver %tools/same-everywhere %t %s -p '%{passes},register-tiles{unroll},insert-gpu-allocs{client-api=opencl}'

// The left tile has K outermost, and a thread's 4x4 results are four parts of 2x2.
// CHECK:         workgroup(%{{.*}} : memref<8x32xf32, {{.*}}, %{{.*}} : memref<8x32xf32,
// CHECK-COUNT-4: linalg.matmul {{.*}} outs(%{{.*}} : memref<2x2xf32

// UNROLLED:         scf.for {{.*}} -> (vector<4x4xf32>)
// UNROLLED-COUNT-8: vector.outerproduct {{.*}} vector<4xf32>, vector<4xf32>
// UNROLLED-NOT:     vector.outerproduct
func.func @main(%a: memref<64x24xf32>, %b: memref<24x32xf32>, %c: memref<64x32xf32>) {
  linalg.matmul ins(%a, %b : memref<64x24xf32>, memref<24x32xf32>) outs(%c : memref<64x32xf32>)
  return
}
