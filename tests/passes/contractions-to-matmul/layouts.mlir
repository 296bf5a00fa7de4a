// RUN: %tools/keeps-results %s contractions-to-matmul | FileCheck %s
// RUN: passlight-opt %s --contractions-to-matmul -o /dev/null 2>&1 | FileCheck %s --check-prefix=WHY
// RUN: %tools/launches 4 %s --preset tiled
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset tiled

// WHY: linalg.depthwise_conv_2d_nhwc_hwc does not become a matmul
func.func @layouts(%image: memref<2x9x9x4xf32>, %filter: memref<3x3x4x8xf32>, %strided: memref<2x3x3x8xf32>,
                   %points: memref<1x1x4x8xf32>, %pointwise: memref<2x9x9x8xf32>,
                   %planes: memref<1x4x7x7xf32>, %byPlane: memref<6x4x3x3xf32>, %planar: memref<1x6x5x5xf32>,
                   %own: memref<3x3x4xf32>, %depthwise: memref<2x7x7x4xf32>) {
  // CHECK: memref.alloc
  // CHECK: linalg.matmul
  // WHY: linalg.conv_2d_nhwc_hwcf becomes a linalg.matmul with MxNxK = 18x8x36
  linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>, dilations = dense<2> : tensor<2xi64>}
      ins(%image, %filter : memref<2x9x9x4xf32>, memref<3x3x4x8xf32>) outs(%strided : memref<2x3x3x8xf32>)
  // CHECK-NOT: memref.alloc
  // CHECK: linalg.matmul
  // WHY: MxNxK = 162x8x4, on views of its operands
  linalg.conv_2d_nhwc_hwcf ins(%image, %points : memref<2x9x9x4xf32>, memref<1x1x4x8xf32>) outs(%pointwise : memref<2x9x9x8xf32>)
  // CHECK: linalg.matmul
  // WHY: linalg.conv_2d_nchw_fchw becomes a linalg.matmul with MxNxK = 6x25x36
  linalg.conv_2d_nchw_fchw ins(%planes, %byPlane : memref<1x4x7x7xf32>, memref<6x4x3x3xf32>) outs(%planar : memref<1x6x5x5xf32>)
  // CHECK: linalg.depthwise_conv_2d_nhwc_hwc
  linalg.depthwise_conv_2d_nhwc_hwc ins(%image, %own : memref<2x9x9x4xf32>, memref<3x3x4xf32>) outs(%depthwise : memref<2x7x7x4xf32>)
  return
}
