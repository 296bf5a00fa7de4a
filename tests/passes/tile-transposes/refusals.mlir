// RUN: %tools/keeps-results %s tile-transposes | not grep gpu.launch
// RUN: passlight-opt %s --tile-transposes --verify-diagnostics -o /dev/null

memref.global "private" @inPlace : memref<i1> = dense<false>

func.func private @overlapping(%a: memref<64x64xf32>, %b: memref<64x64xf32>) {
  // expected-remark @below {{transpose is not tiled: its output may overlap another operand}}
  linalg.transpose ins(%a : memref<64x64xf32>) outs(%b : memref<64x64xf32>) permutation = [1, 0]
  return
}

func.func @main(%a: memref<64x64xf32>, %small: memref<32x32xf32>, %other: memref<32x32xf32>, %pixels: memref<4096x3xf32>,
                %planes: memref<3x4096xf32>, %b: memref<64x64xf32>, %c: memref<8x16x64xf32>, %d: memref<16x8x64xf32>) {
  %handle = memref.get_global @inPlace : memref<i1>
  %inPlace = memref.load %handle[] : memref<i1>
  %output = arith.select %inPlace, %a, %b : memref<64x64xf32>
  call @overlapping(%a, %output) : (memref<64x64xf32>, memref<64x64xf32>) -> ()

  // expected-remark @below {{transpose is not tiled: its output may overlap another operand}}
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 64 {
      %x = affine.load %b[%j, %i] : memref<64x64xf32>
      affine.store %x, %b[%i, %j] : memref<64x64xf32>
    }
  }

  %row = memref.reinterpret_cast %b to offset: [0], sizes: [64, 64], strides: [0, 1]
      : memref<64x64xf32> to memref<64x64xf32, strided<[0, 1]>>
  // expected-remark @below {{transpose is not tiled: its output may map several indices to one element}}
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 64 {
      %x = affine.load %a[%j, %i] : memref<64x64xf32>
      affine.store %x, %row[%i, %j] : memref<64x64xf32, strided<[0, 1]>>
    }
  }

  // expected-remark @below {{transpose is not tiled: it is too small to gain from tiles}}
  linalg.transpose ins(%small : memref<32x32xf32>) outs(%other : memref<32x32xf32>) permutation = [1, 0]
  // expected-remark @below {{transpose is not tiled: it is too small to gain from tiles}}
  linalg.transpose ins(%pixels : memref<4096x3xf32>) outs(%planes : memref<3x4096xf32>) permutation = [1, 0]

  // Rows stay rows here, so the accesses coalesce as they are.
  linalg.transpose ins(%c : memref<8x16x64xf32>) outs(%d : memref<16x8x64xf32>) permutation = [1, 0, 2]
  return
}
