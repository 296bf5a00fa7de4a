// The accesses of a subgroup-level kernel, which its 16 lanes run once.
// RUN: passlight run %s --sanitize | FileCheck %s
// RUN: passlight buffers %s
// RUN: sed 's/gpu.return/%%lane = gpu.lane_id gpu.printf "%%d", %%lane : index gpu.return/' %s >%t.mlir
// RUN: not passlight run %t.mlir 2>&1 | grep "'gpu.lane_id' is for a single lane"
// RUN: %with-test-driver %tools/same-everywhere %t %s --chip dg2
// RUN: %with-test-driver %tools/same-everywhere %t %s --chip pvc

// CHECK: ( -81, -80, 0, 0, 0, 0, 0, 0 )
// CHECK-NEXT: ( 0, 0, -82, -81, -80, -79, -78, -77 )
// CHECK-NEXT: ( -56, -39, -22, -5, 12, 29, 46, 63 )
// CHECK-NEXT: ( 21, 38, 22, 39, 23, 40, 24, 41 )
// CHECK-NEXT: ( -99, -98, -49, -48, 0, 0, 11, 12 )
// CHECK-NEXT: ( -95, -78, -61, -44, -27, -10, 7, 24 )
module attributes {gpu.container_module} {
gpu.module @kernels {
gpu.func @kernel(%in: memref<12x32xf16>, %out: memref<6x8xf16>) kernel {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  // A block that hangs over the bottom right corner.
  %d0 = xegpu.create_nd_tdesc %in[8, 20] : memref<12x32xf16> -> !xegpu.tensor_desc<8x16xf16>
  %b0 = xegpu.load_nd %d0 : !xegpu.tensor_desc<8x16xf16> -> vector<8x16xf16>
  %s0 = vector.extract_strided_slice %b0 {offsets = [3, 10], sizes = [2, 4], strides = [1, 1]} : vector<8x16xf16> to vector<2x4xf16>
  %r0 = vector.shape_cast %s0 : vector<2x4xf16> to vector<8xf16>
  vector.store %r0, %out[%c0, %c0] : memref<6x8xf16>, vector<8xf16>
  // One that a loop moves over the top left corner.
  %d1 = scf.for %i = %c0 to %c2 step %c1 iter_args(%d = %d0) -> !xegpu.tensor_desc<8x16xf16> {
    %moved = xegpu.update_nd_offset %d, [-4, -11] : !xegpu.tensor_desc<8x16xf16>
    scf.yield %moved : !xegpu.tensor_desc<8x16xf16>
  }
  %b1 = xegpu.load_nd %d1 : !xegpu.tensor_desc<8x16xf16> -> vector<8x16xf16>
  %s1 = vector.extract %b1[1] : vector<16xf16> from vector<8x16xf16>
  %r1 = vector.extract_strided_slice %s1 {offsets = [0], sizes = [8], strides = [1]} : vector<16xf16> to vector<8xf16>
  vector.store %r1, %out[%c1, %c0] : memref<6x8xf16>, vector<8xf16>
  // A transposed block.
  %d2 = xegpu.create_nd_tdesc %in : memref<12x32xf16> -> !xegpu.tensor_desc<8x16xf16>
  %b2 = xegpu.load_nd %d2[2, 4] <{transpose = array<i64: 1, 0>}> : !xegpu.tensor_desc<8x16xf16> -> vector<16x8xf16>
  %r2 = vector.extract %b2[5] : vector<8xf16> from vector<16x8xf16>
  vector.store %r2, %out[%c2, %c0] : memref<6x8xf16>, vector<8xf16>
  // The second of two packed blocks.
  %d3 = xegpu.create_nd_tdesc %in : memref<12x32xf16> -> !xegpu.tensor_desc<8x16xf16, #xegpu.block_tdesc_attr<array_length = 2>>
  %b3 = xegpu.load_nd %d3[0, 0] <{packed}> : !xegpu.tensor_desc<8x16xf16, #xegpu.block_tdesc_attr<array_length = 2>> -> vector<2x4x16x2xf16>
  %s3 = vector.extract_strided_slice %b3 {offsets = [1, 3, 2], sizes = [1, 1, 4], strides = [1, 1, 1]} : vector<2x4x16x2xf16> to vector<1x1x4x2xf16>
  %r3 = vector.shape_cast %s3 : vector<1x1x4x2xf16> to vector<8xf16>
  vector.store %r3, %out[%c3, %c0] : memref<6x8xf16>, vector<8xf16>
  // Chunks of two from a descriptor that has moved, of which the third is masked.
  %flat = memref.collapse_shape %in [[0, 1]] : memref<12x32xf16> into memref<384xf16>
  %offsets = arith.constant dense<[0, 40, 9000, 100]> : vector<4xindex>
  %mask = arith.constant dense<[true, true, false, true]> : vector<4xi1>
  %d4 = xegpu.create_tdesc %flat, %offsets : memref<384xf16>, vector<4xindex> -> !xegpu.tensor_desc<4x2xf16, #xegpu.scatter_tdesc_attr<chunk_size = 2>>
  %e4 = xegpu.update_offset %d4, %offsets : !xegpu.tensor_desc<4x2xf16, #xegpu.scatter_tdesc_attr<chunk_size = 2>>, vector<4xindex>
  %b4 = xegpu.load %e4, %mask : !xegpu.tensor_desc<4x2xf16, #xegpu.scatter_tdesc_attr<chunk_size = 2>>, vector<4xi1> -> vector<4x2xf16>
  %r4 = vector.shape_cast %b4 : vector<4x2xf16> to vector<8xf16>
  vector.store %r4, %out[%c4, %c0] : memref<6x8xf16>, vector<8xf16>
  // A block through a column-major matrix in workgroup memory, read back as row-major.
  %raw = memref.alloc() : memref<256xi8, 3>
  %columns = xegpu.create_mem_desc %raw : memref<256xi8, 3> -> !xegpu.mem_desc<8x16xf16, #xegpu.mem_layout<stride = [1, 8]>>
  xegpu.store_matrix %b1, %columns[0, 0] : vector<8x16xf16>, !xegpu.mem_desc<8x16xf16, #xegpu.mem_layout<stride = [1, 8]>>
  xegpu.fence memory_kind = slm, fence_scope = workgroup
  %rowMajor = xegpu.create_mem_desc %raw : memref<256xi8, 3> -> !xegpu.mem_desc<16x8xf16>
  %b5 = xegpu.load_matrix %rowMajor[6, 0] : !xegpu.mem_desc<16x8xf16> -> vector<1x8xf16>
  %r5 = vector.shape_cast %b5 : vector<1x8xf16> to vector<8xf16>
  vector.store %r5, %out[%c5, %c0] : memref<6x8xf16>, vector<8xf16>
  gpu.return
}
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %threads = arith.constant 16 : index
  %in = gpu.alloc host_shared () : memref<12x32xf16>
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%in : memref<12x32xf16>) {
  ^bb0(%old: f16):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %n = affine.apply affine_map<(i, j) -> ((i * 17 + j * 1) mod 199 - 99)>(%i, %j)
    %w = arith.index_cast %n : index to i32
    %v = arith.sitofp %w : i32 to f16
    linalg.yield %v : f16
  }
  %out = gpu.alloc host_shared () : memref<6x8xf16>
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%out : memref<6x8xf16>) {
  ^bb0(%old: f16):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %n = affine.apply affine_map<(i, j) -> ((i * 0 + j * 0) mod 1 - 0)>(%i, %j)
    %w = arith.index_cast %n : index to i32
    %v = arith.sitofp %w : i32 to f16
    linalg.yield %v : f16
  }
  gpu.launch_func @kernels::@kernel blocks in (%c1, %c1, %c1) threads in (%threads, %c1, %c1)
      args(%in : memref<12x32xf16>, %out : memref<6x8xf16>)
  %rows = arith.constant 6 : index
  scf.for %row = %c0 to %rows step %c1 {
    %line = vector.load %out[%row, %c0] : memref<6x8xf16>, vector<8xf16>
    vector.print %line : vector<8xf16>
  }
  gpu.dealloc %in : memref<12x32xf16>
  gpu.dealloc %out : memref<6x8xf16>
  return
}
}
