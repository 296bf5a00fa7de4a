// The presets tile only the transposes that no kernel has absorbed, so they launch no more kernels.
// RUN: passlight trace %s --preset tiled 2>&1 | FileCheck %s --implicit-check-not='transpose goes'
// RUN: passlight trace %s --preset xmx 2>&1 | FileCheck %s --implicit-check-not='transpose goes'
// RUN: %tools/launches 2 %s --preset tiled
// RUN: passlight run %s --preset tiled --device cpu --check --repeat 0

func.func @main(%a: tensor<64x96xf32>, %b: tensor<64x64xf32>, %c: tensor<96x64xf32>, %d: tensor<64x96xf32>)
    -> (tensor<96x64xf32>, tensor<96x64xf32>) {
  %empty = tensor.empty() : tensor<96x64xf32>
  %left = linalg.transpose ins(%a : tensor<64x96xf32>) outs(%empty : tensor<96x64xf32>) permutation = [1, 0]
  %product = linalg.matmul ins(%left, %b : tensor<96x64xf32>, tensor<64x64xf32>) outs(%c : tensor<96x64xf32>) -> tensor<96x64xf32>

  %turned = linalg.transpose ins(%d : tensor<64x96xf32>) outs(%empty : tensor<96x64xf32>) permutation = [1, 0]
  // CHECK: presets.mlir:{{1[35]}}:{{.*}} transpose goes through tiles
  %magnitudes = math.absf %turned : tensor<96x64xf32>
  return %product, %magnitudes : tensor<96x64xf32>, tensor<96x64xf32>
}
