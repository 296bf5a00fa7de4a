// On inputs of very different magnitudes, rounding to bf16 decides the sign of some of these sums, and
// their tanh is 1 whichever way all of it rounds. The tiled sums, which are kept as f32, are no difference.
// RUN: passlight run %s --preset tiled --device cpu --check --repeat 0 2>&1 | grep 'Check: same'
// A wrong op still is one.
// RUN: %tools/with-fault 's/arith.mulf/arith.addf/' bisect %s | grep wrong-result

func.func @main(%v1: tensor<13x66xbf16>, %v2: tensor<13xbf16>, %v8: tensor<13x9xbf16>, %v11: tensor<13x3xbf16>) -> (tensor<1x13x70xbf16>, tensor<1x13x70xbf16>) {
  %v3 = tensor.empty() : tensor<13x66xbf16>
  %v4 = linalg.broadcast ins(%v2 : tensor<13xbf16>) outs(%v3 : tensor<13x66xbf16>) dimensions = [1]
  %v5 = arith.addf %v1, %v4 : tensor<13x66xbf16>
  %v6 = tensor.concat dim(1) %v1, %v5 : (tensor<13x66xbf16>, tensor<13x66xbf16>) -> tensor<13x132xbf16>
  %v7 = arith.constant dense_resource<__elided__> : tensor<132x9xbf16>
  %v9 = linalg.matmul ins(%v6, %v7 : tensor<13x132xbf16>, tensor<132x9xbf16>) outs(%v8 : tensor<13x9xbf16>) -> tensor<13x9xbf16>
  %v10 = arith.constant dense_resource<__elided__> : tensor<9x3xbf16>
  %v12 = linalg.matmul ins(%v9, %v10 : tensor<13x9xbf16>, tensor<9x3xbf16>) outs(%v11 : tensor<13x3xbf16>) -> tensor<13x3xbf16>
  %v13 = tensor.expand_shape %v12 [[0, 1], [2]] output_shape [1, 13, 3] : tensor<13x3xbf16> into tensor<1x13x3xbf16>
  %v14 = arith.constant dense_resource<__elided__> : tensor<1x3x70xbf16>
  %v15 = arith.constant 0.0 : bf16
  %v16 = tensor.empty() : tensor<1x13x70xbf16>
  %v17 = linalg.fill ins(%v15 : bf16) outs(%v16 : tensor<1x13x70xbf16>) -> tensor<1x13x70xbf16>
  %v18 = linalg.batch_matmul ins(%v13, %v14 : tensor<1x13x3xbf16>, tensor<1x3x70xbf16>) outs(%v17 : tensor<1x13x70xbf16>) -> tensor<1x13x70xbf16>
  %v19 = math.tanh %v18 : tensor<1x13x70xbf16>
  %v20 = arith.mulf %v19, %v19 : tensor<1x13x70xbf16>
  return %v20, %v20 : tensor<1x13x70xbf16>, tensor<1x13x70xbf16>
}
