// Prints 25. It needs the demo plugin, and the pass lower-demo.
func.func @main() {
  %three = arith.constant 3.0 : f32
  %four = arith.constant 4.0 : f32
  %sum = call @sumOfSquares(%three, %four) : (f32, f32) -> f32
  vector.print %sum : f32
  return
}

func.func @sumOfSquares(%a: f32, %b: f32) -> f32 {
  %aa = demo.square %a : f32
  %bb = demo.square %b : f32
  %sum = arith.addf %aa, %bb : f32
  return %sum : f32
}
