// RUN: %tools/keeps-results %s lower-tosa | FileCheck %s --implicit-check-not=tosa.
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset tiled
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset offload
// CHECK: linalg.conv_2d_nhwc_fhwc
// CHECK: linalg.pooling_nhwc_max
// CHECK: linalg.batch_matmul

func.func @layers(%image: tensor<1x8x8x4xf32>, %filter: tensor<8x3x3x4xf32>, %bias: tensor<8xf32>,
                  %weights: tensor<1x8x5xf32>) -> tensor<1x16x1xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %convolved = tosa.conv2d %image, %filter, %bias, %zero, %zero
      {acc_type = f32, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>}
      : (tensor<1x8x8x4xf32>, tensor<8x3x3x4xf32>, tensor<8xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x8x8xf32>
  %clamped = tosa.clamp %convolved {min_val = 0.0 : f32, max_val = 60.0 : f32} : (tensor<1x8x8x8xf32>) -> tensor<1x8x8x8xf32>
  %pooled = tosa.max_pool2d %clamped {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>}
      : (tensor<1x8x8x8xf32>) -> tensor<1x4x4x8xf32>
  %shape = tosa.const_shape {values = dense<[1, 16, 8]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %rows = tosa.reshape %pooled, %shape : (tensor<1x4x4x8xf32>, !tosa.shape<3>) -> tensor<1x16x8xf32>
  %logits = tosa.matmul %rows, %weights, %zero, %zero
      : (tensor<1x16x8xf32>, tensor<1x8x5xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x16x5xf32>
  %best = tosa.reduce_max %logits {axis = 2 : i32} : (tensor<1x16x5xf32>) -> tensor<1x16x1xf32>
  return %best : tensor<1x16x1xf32>
}
