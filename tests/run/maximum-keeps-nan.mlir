// arith.maximumf gives NaN if either side is, and +0 above -0, where OpenCL's fmax need not.
// The bits of a computed NaN differ between devices, and that is no wrong result.
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset offload

func.func @f(%in0: memref<37xf32>)
    -> (memref<3x37xf32>, memref<2x37xi32>) {
  %out0 = memref.alloc() : memref<3x37xf32>
  %out1 = memref.alloc() : memref<2x37xi32>
  affine.parallel (%i) = (0) to (37) {
    %a = affine.load %in0[%i] : memref<37xf32>
    %nan = arith.constant 0x7FC00000 : f32
    %half = arith.constant 0.1 : f32
    %less = arith.cmpf olt, %a, %half : f32
    %some = arith.select %less, %nan, %a : f32
    %zero = arith.subf %a, %a : f32
    %minus = arith.negf %zero : f32
    %r0 = arith.maximumf %some, %half : f32
    affine.store %r0, %out0[0, %i] : memref<3x37xf32>
    %r1 = arith.minimumf %half, %some : f32
    affine.store %r1, %out0[1, %i] : memref<3x37xf32>
    %r2 = arith.maxnumf %some, %half : f32
    affine.store %r2, %out0[2, %i] : memref<3x37xf32>
    %top = arith.maximumf %minus, %zero : f32
    %bottom = arith.minimumf %zero, %minus : f32
    %r3 = arith.bitcast %top : f32 to i32
    affine.store %r3, %out1[0, %i] : memref<2x37xi32>
    %r4 = arith.bitcast %bottom : f32 to i32
    affine.store %r4, %out1[1, %i] : memref<2x37xi32>
  }
  return %out0, %out1 : memref<3x37xf32>, memref<2x37xi32>
}
