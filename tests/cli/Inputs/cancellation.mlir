// The second sum lives on the rounding of its product, which a fused multiply-add leaves out.
memref.global "private" @inputs : memref<2xf32> = dense<[4097.0, -16785408.0]>

func.func @main() -> (f32, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %inputs = memref.get_global @inputs : memref<2xf32>
  %x = memref.load %inputs[%c0] : memref<2xf32>
  %y = memref.load %inputs[%c1] : memref<2xf32>
  %large = arith.mulf %y, %y fastmath<contract> : f32
  %harmless = arith.addf %large, %x fastmath<contract> : f32
  %square = arith.mulf %x, %x fastmath<contract> : f32
  // Without fusing, this is 0.
  %difference = arith.addf %square, %y fastmath<contract> : f32
  return %harmless, %difference : f32, f32
}
