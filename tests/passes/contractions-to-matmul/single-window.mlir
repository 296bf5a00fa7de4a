// The one window of each row does not reach the image's last column.
// RUN: %tools/keeps-results %s contractions-to-matmul | grep linalg.matmul
// RUN: %tools/launches 1 %s --preset tiled
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset tiled

func.func @f(%image: memref<1x4x8x4xi32>, %filter: memref<7x4x3x3xi32>, %result: memref<1x7x3x1xi32>) {
  linalg.conv_2d_nchw_fchw {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%image, %filter : memref<1x4x8x4xi32>, memref<7x4x3x3xi32>) outs(%result : memref<1x7x3x1xi32>)
  return
}
