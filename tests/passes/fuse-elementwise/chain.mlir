// A transpose, a broadcast, a pad and two elementwise ops are one op, and then one kernel.
// RUN: %tools/keeps-results %s fuse-elementwise | FileCheck %s --implicit-check-not=linalg.generic
// RUN: passlight-opt %s --fuse-elementwise -o /dev/null 2>&1 | FileCheck %s --check-prefix=WHY
// RUN: %tools/launches 1 %s --preset tiled
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset tiled
// CHECK: linalg.generic
// CHECK: arith.mulf
// CHECK: arith.addf
// WHY: this op is fused into
!matrix = tensor<12x20xf32>

func.func @chain(%a: tensor<20x12xf32>, %b: tensor<10x17xf32>, %bias: tensor<20xf32>) -> !matrix {
  %half = arith.constant 0.5 : f32
  %empty = tensor.empty() : !matrix
  %turned = linalg.transpose ins(%a : tensor<20x12xf32>) outs(%empty : !matrix) permutation = [1, 0]
  %padded = tensor.pad %b low[1, 0] high[1, 3] {
  ^bb0(%i: index, %j: index):
    tensor.yield %half : f32
  } : tensor<10x17xf32> to !matrix
  %wide = linalg.broadcast ins(%bias : tensor<20xf32>) outs(%empty : !matrix) dimensions = [0]
  %product = linalg.mul ins(%turned, %padded : !matrix, !matrix) outs(%empty : !matrix) -> !matrix
  %sum = linalg.add ins(%product, %wide : !matrix, !matrix) outs(%empty : !matrix) -> !matrix
  return %sum : !matrix
}
