// The fragment that lane 5 gets of each kind of block, as SPV_INTEL_2d_block_io defines it.
// RUN: passlight run %s --sanitize | FileCheck %s
// RUN: %with-test-driver %tools/same-everywhere %t %s --chip dg2
// RUN: %with-test-driver %tools/same-everywhere %t %s --chip pvc

// CHECK: ( -94, -77, -60, -43, -26, -9, 8, 25 )
// CHECK-NEXT: ( -89, -88, -72, -71, -55, -54, -38, -37 )
// CHECK-NEXT: ( -94, -60, -26, 8, 42, 76, -89, -55 )
// CHECK-NEXT: ( -14, -13, -12, -11, -10, -9, -8, -7 )
// CHECK-NEXT: ( -94, -77, -26, -9, 42, 59, -89, -72 )
// CHECK-NEXT: ( -94, -77, -60, -43, -78, -61, -44, -27 )
// CHECK-NEXT: ( -77, -61, -60, -44, -43, -27, -26, -10 )
module attributes {gpu.container_module} {
gpu.module @kernels {
gpu.func @kernel(%in: memref<16x32xf16>, %out: memref<7x8xf16>) kernel {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  // Rows as wide as the subgroup.
  %d0 = xegpu.create_nd_tdesc %in : memref<16x32xf16> -> !xegpu.tensor_desc<8x16xf16>
  %r0 = xegpu.load_nd %d0[0, 0] : !xegpu.tensor_desc<8x16xf16> -> vector<8xf16>
  // Wider rows.
  %d1 = xegpu.create_nd_tdesc %in : memref<16x32xf16> -> !xegpu.tensor_desc<4x32xf16>
  %r1 = xegpu.load_nd %d1[0, 0] : !xegpu.tensor_desc<4x32xf16> -> vector<8xf16>
  // Narrower rows.
  %d2 = xegpu.create_nd_tdesc %in : memref<16x32xf16> -> !xegpu.tensor_desc<16x8xf16>
  %r2 = xegpu.load_nd %d2[0, 0] : !xegpu.tensor_desc<16x8xf16> -> vector<8xf16>
  // A transposed block.
  %d3 = xegpu.create_nd_tdesc %in : memref<16x32xf16> -> !xegpu.tensor_desc<16x8xf16>
  %r3 = xegpu.load_nd %d3[0, 0] <{transpose = array<i64: 1, 0>}> : !xegpu.tensor_desc<16x8xf16> -> vector<8xf16>
  // Narrower rows, packed.
  %d4 = xegpu.create_nd_tdesc %in : memref<16x32xf16> -> !xegpu.tensor_desc<16x8xf16>
  %r4 = xegpu.load_nd %d4[0, 0] <{packed}> : !xegpu.tensor_desc<16x8xf16> -> vector<8xf16>
  // Two blocks.
  %d5 = xegpu.create_nd_tdesc %in : memref<16x32xf16> -> !xegpu.tensor_desc<4x16xf16, #xegpu.block_tdesc_attr<array_length = 2>>
  %r5 = xegpu.load_nd %d5[0, 0] : !xegpu.tensor_desc<4x16xf16, #xegpu.block_tdesc_attr<array_length = 2>> -> vector<8xf16>
  // A one-dimensional block.
  %flat = memref.collapse_shape %in [[0, 1]] : memref<16x32xf16> into memref<512xf16>
  %d6 = xegpu.create_nd_tdesc %flat : memref<512xf16> -> !xegpu.tensor_desc<128xf16>
  %r6 = xegpu.load_nd %d6[32] : !xegpu.tensor_desc<128xf16> -> vector<8xf16>
  %lane = gpu.lane_id
  %isChosen = arith.cmpi eq, %lane, %c5 : index
  scf.if %isChosen {
    vector.store %r0, %out[%c0, %c0] : memref<7x8xf16>, vector<8xf16>
    vector.store %r1, %out[%c1, %c0] : memref<7x8xf16>, vector<8xf16>
    vector.store %r2, %out[%c2, %c0] : memref<7x8xf16>, vector<8xf16>
    vector.store %r3, %out[%c3, %c0] : memref<7x8xf16>, vector<8xf16>
    vector.store %r4, %out[%c4, %c0] : memref<7x8xf16>, vector<8xf16>
    vector.store %r5, %out[%c5, %c0] : memref<7x8xf16>, vector<8xf16>
    vector.store %r6, %out[%c6, %c0] : memref<7x8xf16>, vector<8xf16>
  }
  gpu.return
}
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %threads = arith.constant 16 : index
  %in = gpu.alloc host_shared () : memref<16x32xf16>
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%in : memref<16x32xf16>) {
  ^bb0(%old: f16):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %n = affine.apply affine_map<(i, j) -> ((i * 17 + j * 1) mod 199 - 99)>(%i, %j)
    %w = arith.index_cast %n : index to i32
    %v = arith.sitofp %w : i32 to f16
    linalg.yield %v : f16
  }
  %out = gpu.alloc host_shared () : memref<7x8xf16>
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%out : memref<7x8xf16>) {
  ^bb0(%old: f16):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %n = affine.apply affine_map<(i, j) -> ((i * 0 + j * 0) mod 1 - 0)>(%i, %j)
    %w = arith.index_cast %n : index to i32
    %v = arith.sitofp %w : i32 to f16
    linalg.yield %v : f16
  }
  gpu.launch_func @kernels::@kernel blocks in (%c1, %c1, %c1) threads in (%threads, %c1, %c1)
      args(%in : memref<16x32xf16>, %out : memref<7x8xf16>)
  %rows = arith.constant 7 : index
  scf.for %row = %c0 to %rows step %c1 {
    %line = vector.load %out[%row, %c0] : memref<7x8xf16>, vector<8xf16>
    vector.print %line : vector<8xf16>
  }
  gpu.dealloc %in : memref<16x32xf16>
  gpu.dealloc %out : memref<7x8xf16>
  return
}
}
