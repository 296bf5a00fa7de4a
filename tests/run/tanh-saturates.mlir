// The tanh of a large number is exactly 1 on every device.
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset offload

func.func @f() -> tensor<4xi1> {
  %x = arith.constant dense<[9.5, -30.0, 0x7F800000, 0.5]> : tensor<4xf32>
  %ones = arith.constant dense<[1.0, -1.0, 1.0, 1.0]> : tensor<4xf32>
  %y = math.tanh %x : tensor<4xf32>
  %isOne = arith.cmpf oeq, %y, %ones : tensor<4xf32>
  return %isOne : tensor<4xi1>
}
