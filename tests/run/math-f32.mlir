// Every math op has a lowering for both kinds of kernel.
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset offload

func.func @f(%in0: memref<37xf32>, %in1: memref<37xf32>, %in2: memref<37xi32>)
    -> (memref<34x37xf32>, memref<2x37xi1>) {
  %out0 = memref.alloc() : memref<34x37xf32>
  %out1 = memref.alloc() : memref<2x37xi1>
  affine.parallel (%i) = (0) to (37) {
    %a = affine.load %in0[%i] : memref<37xf32>
    %b = affine.load %in1[%i] : memref<37xf32>
    %c = affine.load %in2[%i] : memref<37xi32>
    %r0 = math.absf %a : f32
    affine.store %r0, %out0[0, %i] : memref<34x37xf32>
    %r1 = math.acos %a : f32
    affine.store %r1, %out0[1, %i] : memref<34x37xf32>
    %r2 = math.asin %a : f32
    affine.store %r2, %out0[2, %i] : memref<34x37xf32>
    %r3 = math.asinh %a : f32
    affine.store %r3, %out0[3, %i] : memref<34x37xf32>
    %r4 = math.atan %a : f32
    affine.store %r4, %out0[4, %i] : memref<34x37xf32>
    %r5 = math.cbrt %a : f32
    affine.store %r5, %out0[5, %i] : memref<34x37xf32>
    %r6 = math.ceil %a : f32
    affine.store %r6, %out0[6, %i] : memref<34x37xf32>
    %r7 = math.cos %a : f32
    affine.store %r7, %out0[7, %i] : memref<34x37xf32>
    %r8 = math.cosh %a : f32
    affine.store %r8, %out0[8, %i] : memref<34x37xf32>
    %r9 = math.erf %a : f32
    affine.store %r9, %out0[9, %i] : memref<34x37xf32>
    %r10 = math.erfc %a : f32
    affine.store %r10, %out0[10, %i] : memref<34x37xf32>
    %r11 = math.exp %a : f32
    affine.store %r11, %out0[11, %i] : memref<34x37xf32>
    %r12 = math.exp2 %a : f32
    affine.store %r12, %out0[12, %i] : memref<34x37xf32>
    %r13 = math.expm1 %a : f32
    affine.store %r13, %out0[13, %i] : memref<34x37xf32>
    %r14 = math.floor %a : f32
    affine.store %r14, %out0[14, %i] : memref<34x37xf32>
    %r15 = math.log %a : f32
    affine.store %r15, %out0[15, %i] : memref<34x37xf32>
    %r16 = math.log10 %a : f32
    affine.store %r16, %out0[16, %i] : memref<34x37xf32>
    %r17 = math.log1p %a : f32
    affine.store %r17, %out0[17, %i] : memref<34x37xf32>
    %r18 = math.log2 %a : f32
    affine.store %r18, %out0[18, %i] : memref<34x37xf32>
    %r19 = math.round %a : f32
    affine.store %r19, %out0[19, %i] : memref<34x37xf32>
    %r20 = math.roundeven %a : f32
    affine.store %r20, %out0[20, %i] : memref<34x37xf32>
    %r21 = math.rsqrt %a : f32
    affine.store %r21, %out0[21, %i] : memref<34x37xf32>
    %r22 = math.sin %a : f32
    affine.store %r22, %out0[22, %i] : memref<34x37xf32>
    %r23 = math.sinh %a : f32
    affine.store %r23, %out0[23, %i] : memref<34x37xf32>
    %r24 = math.sqrt %a : f32
    affine.store %r24, %out0[24, %i] : memref<34x37xf32>
    %r25 = math.tan %a : f32
    affine.store %r25, %out0[25, %i] : memref<34x37xf32>
    %r26 = math.tanh %a : f32
    affine.store %r26, %out0[26, %i] : memref<34x37xf32>
    %r27 = math.trunc %a : f32
    affine.store %r27, %out0[27, %i] : memref<34x37xf32>
    %r28 = math.atan2 %a, %b : f32
    affine.store %r28, %out0[28, %i] : memref<34x37xf32>
    %r29 = math.copysign %a, %b : f32
    affine.store %r29, %out0[29, %i] : memref<34x37xf32>
    %r30 = math.powf %a, %b : f32
    affine.store %r30, %out0[30, %i] : memref<34x37xf32>
    %r31 = math.fma %a, %b, %a : f32
    affine.store %r31, %out0[31, %i] : memref<34x37xf32>
    %r32 = arith.remf %a, %b : f32
    affine.store %r32, %out0[32, %i] : memref<34x37xf32>
    %three = arith.constant 3 : i32
    %small = arith.andi %c, %three : i32
    %r33 = math.fpowi %a, %small : f32, i32
    affine.store %r33, %out0[33, %i] : memref<34x37xf32>
    %r34 = math.isnan %a : f32
    affine.store %r34, %out1[0, %i] : memref<2x37xi1>
    %r35 = math.isfinite %a : f32
    affine.store %r35, %out1[1, %i] : memref<2x37xi1>
  }
  return %out0, %out1 : memref<34x37xf32>, memref<2x37xi1>
}
