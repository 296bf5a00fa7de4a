// Complex numbers are aggregates, of which the SPIR-V back end takes few.
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset offload

func.func @f(%in0: memref<37xcomplex<f32>>, %in1: memref<37xcomplex<f32>>, %in2: memref<37xf32>)
    -> (memref<6x37xcomplex<f32>>, memref<1x37xf32>) {
  %out0 = memref.alloc() : memref<6x37xcomplex<f32>>
  %out1 = memref.alloc() : memref<1x37xf32>
  affine.parallel (%i) = (0) to (37) {
    %a = affine.load %in0[%i] : memref<37xcomplex<f32>>
    %b = affine.load %in1[%i] : memref<37xcomplex<f32>>
    %c = affine.load %in2[%i] : memref<37xf32>
    %z = complex.create %c, %c : complex<f32>
    %r0 = complex.mul %a, %z : complex<f32>
    affine.store %r0, %out0[0, %i] : memref<6x37xcomplex<f32>>
    %r1 = complex.div %a, %z : complex<f32>
    affine.store %r1, %out0[1, %i] : memref<6x37xcomplex<f32>>
    %r2 = complex.exp %z : complex<f32>
    affine.store %r2, %out0[2, %i] : memref<6x37xcomplex<f32>>
    %r3 = complex.sqrt %z : complex<f32>
    affine.store %r3, %out0[3, %i] : memref<6x37xcomplex<f32>>
    %r4 = complex.abs %z : complex<f32>
    affine.store %r4, %out1[0, %i] : memref<1x37xf32>
    %half = arith.constant 0.5 : f32
    %less = arith.cmpf olt, %c, %half : f32
    %r5 = arith.select %less, %a, %z : complex<f32>
    affine.store %r5, %out0[4, %i] : memref<6x37xcomplex<f32>>
    %r6 = complex.constant [1.0 : f32, 2.0 : f32] : complex<f32>
    affine.store %r6, %out0[5, %i] : memref<6x37xcomplex<f32>>
  }
  return %out0, %out1 : memref<6x37xcomplex<f32>>, memref<1x37xf32>
}
