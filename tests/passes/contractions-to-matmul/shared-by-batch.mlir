// All images of a batch share the filter, which a batch matmul takes only if it is not transposed.
// RUN: %tools/keeps-results %s contractions-to-matmul | FileCheck %s
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset tiled
// CHECK-COUNT-2: linalg.batch_matmul
#transposed = affine_map<(b, m, n, k) -> (k, m)>
#right = affine_map<(b, m, n, k) -> (b, k, n)>
#result = affine_map<(b, m, n, k) -> (b, m, n)>

func.func @f(%images: memref<2x3x8x8xf32>, %filter: memref<8x3x3x3xf32>, %planes: memref<2x8x6x6xf32>,
             %a: memref<9x8xf32>, %b: memref<2x9x7xf32>, %c: memref<2x8x7xf32>) {
  linalg.conv_2d_nchw_fchw ins(%images, %filter : memref<2x3x8x8xf32>, memref<8x3x3x3xf32>) outs(%planes : memref<2x8x6x6xf32>)
  linalg.contract indexing_maps = [#transposed, #right, #result]
      ins(%a, %b : memref<9x8xf32>, memref<2x9x7xf32>) outs(%c : memref<2x8x7xf32>)
  return
}
