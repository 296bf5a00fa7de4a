// These cannot run without the pass, so the results are compared with known ones.
// RUN: passlight-opt %s --decompose-tensor-ops | FileCheck %s --check-prefix=IR --implicit-check-not=softmax --implicit-check-not=pack --implicit-check-not=affine.for
// RUN: passlight run %s --preset offload --device cpu | FileCheck %s

// IR: scf.for
func.func @main() {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %logs = arith.constant dense<[0.0, 0.0, 0.693147182, 1.38629436]> : tensor<4xf32>
  %flat = tensor.empty() : tensor<4xf32>
  %shares = linalg.softmax dimension(0) ins(%logs : tensor<4xf32>) outs(%flat : tensor<4xf32>) -> tensor<4xf32>
  %doubled = affine.for %i = 0 to 3 iter_args(%t = %shares) -> tensor<4xf32> {
    %sum = arith.addf %t, %t : tensor<4xf32>
    affine.yield %sum : tensor<4xf32>
  }
  %tiles = tensor.empty() : tensor<2x3xf32>
  %tiled = linalg.pack %doubled padding_value(%zero : f32) inner_dims_pos = [0] inner_tiles = [3] into %tiles : tensor<4xf32> -> tensor<2x3xf32>
  %back = linalg.unpack %tiled inner_dims_pos = [0] inner_tiles = [3] into %flat : tensor<2x3xf32> -> tensor<4xf32>

  // CHECK: ( ( 1, 1, 2 ), ( 4, 0, 0 ) )
  %square = vector.transfer_read %tiled[%c0, %c0], %zero : tensor<2x3xf32>, vector<2x3xf32>
  vector.print %square : vector<2x3xf32>
  // CHECK: ( 1, 1, 2, 4 )
  %row = vector.transfer_read %back[%c0], %zero : tensor<4xf32>, vector<4xf32>
  vector.print %row : vector<4xf32>
  return
}
