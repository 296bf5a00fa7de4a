// RUN: passlight-opt %s --pad-workgroup-tiles=elements=1 2>&1 >/dev/null | FileCheck %s --implicit-check-not='is padded'
// RUN: %tools/keeps-results %s 'pad-workgroup-tiles{elements=1}' | not grep 32x33

!tile = memref<32x32xf32, #gpu.address_space<workgroup>>

func.func private @corner(%tile: !tile) -> f32 {
  %c31 = arith.constant 31 : index
  %x = memref.load %tile[%c31, %c31] : !tile
  return %x : f32
}

func.func @main(%a: memref<32x32xf32>, %out: memref<7x32xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c30 = arith.constant 30 : index
  %c32 = arith.constant 32 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1)
             workgroup(%collapsed : !tile, %recast : !tile, %overrun : !tile, %aligned : !tile, %carried : !tile, %chosen : !tile,
                       %long : memref<1024xf32, #gpu.address_space<workgroup>>) {
    affine.for %j = 0 to 32 {
      %x = affine.load %a[%tx, %j] : memref<32x32xf32>
      affine.store %x, %collapsed[%tx, %j] : !tile
      affine.store %x, %recast[%tx, %j] : !tile
      affine.store %x, %overrun[%tx, %j] : !tile
      affine.store %x, %aligned[%tx, %j] : !tile
      affine.store %x, %carried[%tx, %j] : !tile
      affine.store %x, %chosen[%tx, %j] : !tile
      affine.store %x, %long[%j * 32 + %tx] : memref<1024xf32, #gpu.address_space<workgroup>>
    }
    gpu.barrier

    // CHECK: is not padded: the memref.collapse_shape at line [[@LINE+1]] may depend on its rows being adjacent
    %flat = memref.collapse_shape %collapsed [[0, 1]] : !tile into memref<1024xf32, #gpu.address_space<workgroup>>
    %0 = affine.load %flat[%tx + 20] : memref<1024xf32, #gpu.address_space<workgroup>>
    affine.store %0, %out[0, %tx] : memref<7x32xf32>

    // CHECK: is not padded: the memref.reinterpret_cast at line [[@LINE+1]] may depend on its rows being adjacent
    %wide = memref.reinterpret_cast %recast to offset: [0], sizes: [16, 64], strides: [64, 1]
        : !tile to memref<16x64xf32, #gpu.address_space<workgroup>>
    %1 = affine.load %wide[3, %tx] : memref<16x64xf32, #gpu.address_space<workgroup>>
    affine.store %1, %out[1, %tx] : memref<7x32xf32>

    // CHECK: is not padded: the vector.load at line [[@LINE+1]] may run past the end of a row
    %across = vector.load %overrun[%c0, %c30] : !tile, vector<4xf32>
    %2 = vector.extract %across[3] : f32 from vector<4xf32>
    affine.store %2, %out[2, %tx] : memref<7x32xf32>

    // CHECK: is not padded: an access declares an alignment of 16 bytes
    %four = vector.load %aligned[%tx, %c0] {alignment = 16} : !tile, vector<4xf32>
    %3 = vector.extract %four[3] : f32 from vector<4xf32>
    affine.store %3, %out[3, %tx] : memref<7x32xf32>

    // CHECK: is not padded: the scf.for at line [[@LINE+1]] may depend on its rows being adjacent
    %last = scf.for %k = %c0 to %c30 step %c1 iter_args(%current = %carried) -> !tile {
      scf.yield %current : !tile
    }
    %4 = memref.load %last[%tx, %c1] : !tile
    affine.store %4, %out[4, %tx] : memref<7x32xf32>

    // CHECK: is not padded: an arith.select chooses between it and a buffer that cannot be padded with it
    %square = memref.expand_shape %long [[0, 1]] output_shape [32, 32] : memref<1024xf32, #gpu.address_space<workgroup>> into !tile
    %isFirst = arith.cmpi eq, %tx, %c0 : index
    %either = arith.select %isFirst, %square, %chosen : !tile
    %5 = memref.load %either[%tx, %c1] : !tile
    affine.store %5, %out[5, %tx] : memref<7x32xf32>
    gpu.terminator
  }

  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1)
             workgroup(%passed : !tile) {
    affine.for %j = 0 to 32 {
      %x = affine.load %a[%tx, %j] : memref<32x32xf32>
      affine.store %x, %passed[%tx, %j] : !tile
    }
    gpu.barrier
    // CHECK: is not padded: the call at line [[@LINE+1]] may depend on its rows being adjacent
    %6 = func.call @corner(%passed) : (!tile) -> f32
    affine.store %6, %out[6, %tx] : memref<7x32xf32>
    gpu.terminator
  }
  return
}
