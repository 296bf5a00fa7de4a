// Elided constants of any shape get values, which every stage and every device has alike.
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset tiled
// RUN: passlight run %s --device cpu --repeat 0 --json | grep '"generated_constants": 4'

func.func @f(%x: tensor<4x4xf32>) -> (tensor<4x4xf32>, f32, i32, f32) {
  %matrix = arith.constant dense_resource<__elided__> : tensor<4x4xf32>
  %scalar = arith.constant dense_resource<__elided__> : tensor<f32>
  %whole = arith.constant dense_resource<missing> : tensor<i32>
  %vector = arith.constant dense_resource<__elided__> : vector<4xf32>
  %sum = arith.addf %x, %matrix : tensor<4x4xf32>
  %a = tensor.extract %scalar[] : tensor<f32>
  %b = tensor.extract %whole[] : tensor<i32>
  %c = vector.reduction <add>, %vector : vector<4xf32> into f32
  return %sum, %a, %b, %c : tensor<4x4xf32>, f32, i32, f32
}
