// Integer ops, on narrow types and booleans too.
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset offload

func.func @f(%in0: memref<37xi32>, %in1: memref<37xi32>, %in2: memref<37xi8>, %in3: memref<37xi1>, %in4: memref<37xi64>, %in5: memref<37xi16>)
    -> (memref<17x37xi32>, memref<3x37xi8>, memref<1x37xi16>, memref<8x37xi1>, memref<3x37xf32>) {
  %out0 = memref.alloc() : memref<17x37xi32>
  %out1 = memref.alloc() : memref<3x37xi8>
  %out2 = memref.alloc() : memref<1x37xi16>
  %out3 = memref.alloc() : memref<8x37xi1>
  %out4 = memref.alloc() : memref<3x37xf32>
  affine.parallel (%i) = (0) to (37) {
    %a = affine.load %in0[%i] : memref<37xi32>
    %b = affine.load %in1[%i] : memref<37xi32>
    %c = affine.load %in2[%i] : memref<37xi8>
    %d = affine.load %in3[%i] : memref<37xi1>
    %e = affine.load %in4[%i] : memref<37xi64>
    %f = affine.load %in5[%i] : memref<37xi16>
    %r0 = arith.ceildivsi %a, %b : i32
    affine.store %r0, %out0[0, %i] : memref<17x37xi32>
    %r1 = arith.floordivsi %a, %b : i32
    affine.store %r1, %out0[1, %i] : memref<17x37xi32>
    %r2 = arith.divui %a, %b : i32
    affine.store %r2, %out0[2, %i] : memref<17x37xi32>
    %r3 = arith.remsi %a, %b : i32
    affine.store %r3, %out0[3, %i] : memref<17x37xi32>
    %r4 = arith.maxsi %a, %b : i32
    affine.store %r4, %out0[4, %i] : memref<17x37xi32>
    %r5 = arith.minui %a, %b : i32
    affine.store %r5, %out0[5, %i] : memref<17x37xi32>
    %r6 = arith.xori %a, %b : i32
    affine.store %r6, %out0[6, %i] : memref<17x37xi32>
    %negative = arith.subi %a, %b : i32
    %r7 = math.absi %negative : i32
    affine.store %r7, %out0[7, %i] : memref<17x37xi32>
    %r8 = math.ctlz %negative : i32
    affine.store %r8, %out0[8, %i] : memref<17x37xi32>
    %r9 = math.cttz %negative : i32
    affine.store %r9, %out0[9, %i] : memref<17x37xi32>
    %r10 = math.ctpop %negative : i32
    affine.store %r10, %out0[10, %i] : memref<17x37xi32>
    %three = arith.constant 3 : i32
    %small = arith.andi %b, %three : i32
    %r11 = math.ipowi %a, %small : i32
    affine.store %r11, %out0[11, %i] : memref<17x37xi32>
    %r12 = arith.shrsi %negative, %small : i32
    affine.store %r12, %out0[12, %i] : memref<17x37xi32>
    %r13 = arith.select %d, %a, %b : i32
    affine.store %r13, %out0[13, %i] : memref<17x37xi32>
    %r14 = arith.extsi %d : i1 to i32
    affine.store %r14, %out0[14, %i] : memref<17x37xi32>
    %r15 = arith.extui %d : i1 to i8
    affine.store %r15, %out1[0, %i] : memref<3x37xi8>
    %r16 = arith.muli %c, %c : i8
    affine.store %r16, %out1[1, %i] : memref<3x37xi8>
    %r17 = arith.trunci %e : i64 to i8
    affine.store %r17, %out1[2, %i] : memref<3x37xi8>
    %r18 = arith.muli %f, %f : i16
    affine.store %r18, %out2[0, %i] : memref<1x37xi16>
    %less = arith.cmpi slt, %a, %b : i32
    %r19 = arith.xori %less, %d : i1
    affine.store %r19, %out3[0, %i] : memref<8x37xi1>
    %r20 = arith.ori %less, %d : i1
    affine.store %r20, %out3[1, %i] : memref<8x37xi1>
    %r21 = arith.addi %less, %d : i1
    affine.store %r21, %out3[2, %i] : memref<8x37xi1>
    %r22 = arith.cmpi ugt, %less, %d : i1
    affine.store %r22, %out3[3, %i] : memref<8x37xi1>
    %r23 = arith.cmpi eq, %less, %d : i1
    affine.store %r23, %out3[4, %i] : memref<8x37xi1>
    %r24 = arith.maxui %less, %d : i1
    affine.store %r24, %out3[5, %i] : memref<8x37xi1>
    %r25 = arith.trunci %c : i8 to i1
    affine.store %r25, %out3[6, %i] : memref<8x37xi1>
    %r26 = arith.select %d, %less, %d : i1
    affine.store %r26, %out3[7, %i] : memref<8x37xi1>
    %r27 = arith.uitofp %d : i1 to f32
    affine.store %r27, %out4[0, %i] : memref<3x37xf32>
    %r28 = arith.sitofp %d : i1 to f32
    affine.store %r28, %out4[1, %i] : memref<3x37xf32>
    %r29 = arith.sitofp %c : i8 to f32
    affine.store %r29, %out4[2, %i] : memref<3x37xf32>
    %low, %high = arith.mulsi_extended %negative, %b : i32
    %r30 = arith.addi %low, %high : i32
    affine.store %r30, %out0[15, %i] : memref<17x37xi32>
    %sum, %carry = arith.addui_extended %negative, %b : i32, i1
    %r31 = arith.select %carry, %sum, %a : i32
    affine.store %r31, %out0[16, %i] : memref<17x37xi32>
  }
  return %out0, %out1, %out2, %out3, %out4 : memref<17x37xi32>, memref<3x37xi8>, memref<1x37xi16>, memref<8x37xi1>, memref<3x37xf32>
}
