// f16 and bf16, which SPIR-V lacks, in memory and in arithmetic.
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset offload

func.func @f(%in0: memref<37xf16>, %in1: memref<37xf16>, %in2: memref<37xbf16>, %in3: memref<37xbf16>)
    -> (memref<4x37xf16>, memref<5x37xbf16>, memref<2x37xf32>) {
  %out0 = memref.alloc() : memref<4x37xf16>
  %out1 = memref.alloc() : memref<5x37xbf16>
  %out2 = memref.alloc() : memref<2x37xf32>
  affine.parallel (%i) = (0) to (37) {
    %a = affine.load %in0[%i] : memref<37xf16>
    %b = affine.load %in1[%i] : memref<37xf16>
    %c = affine.load %in2[%i] : memref<37xbf16>
    %d = affine.load %in3[%i] : memref<37xbf16>
    %r0 = arith.mulf %a, %b : f16
    affine.store %r0, %out0[0, %i] : memref<4x37xf16>
    %r1 = math.exp %a : f16
    affine.store %r1, %out0[1, %i] : memref<4x37xf16>
    %r2 = math.erf %a : f16
    affine.store %r2, %out0[2, %i] : memref<4x37xf16>
    %r3 = arith.maximumf %a, %b : f16
    affine.store %r3, %out0[3, %i] : memref<4x37xf16>
    %r4 = arith.addf %c, %d : bf16
    affine.store %r4, %out1[0, %i] : memref<5x37xbf16>
    %r5 = math.sqrt %c : bf16
    affine.store %r5, %out1[1, %i] : memref<5x37xbf16>
    %less = arith.cmpf olt, %c, %d : bf16
    %r6 = arith.select %less, %c, %d : bf16
    affine.store %r6, %out1[2, %i] : memref<5x37xbf16>
    %half = arith.constant 0.5 : bf16
    %r7 = arith.mulf %c, %half : bf16
    affine.store %r7, %out1[3, %i] : memref<5x37xbf16>
    %r8 = arith.select %less, %half, %d : bf16
    affine.store %r8, %out1[4, %i] : memref<5x37xbf16>
    %r9 = arith.extf %c : bf16 to f32
    affine.store %r9, %out2[0, %i] : memref<2x37xf32>
    %r10 = arith.extf %a : f16 to f32
    affine.store %r10, %out2[1, %i] : memref<2x37xf32>
  }
  return %out0, %out1, %out2 : memref<4x37xf16>, memref<5x37xbf16>, memref<2x37xf32>
}
