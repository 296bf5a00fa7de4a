// In vector-compute mode each thread is a subgroup. Two of them swap rows through workgroup memory
// at a named barrier, and then add them to one row atomically.
// RUN: passlight run %s --sanitize | FileCheck %s
// RUN: %with-test-driver %tools/same-everywhere %t %s --chip dg2

// RUN: sed '/nbarrier_wait/d' %s >%t.mlir
// RUN: not passlight run %t.mlir --sanitize 2>&1 | grep missing-barrier
// RUN: sed 's/participants = arith.constant 2/participants = arith.constant 3/' %s >%t.mlir
// RUN: not passlight run %t.mlir --sanitize 2>&1 | grep 'divergent-barrier.*too few subgroups arrive'
// RUN: not passlight trace %t.mlir --chip pvc -p lower-kernels 2>&1 | grep "init_nbarrier' on pvc, unless all subgroups"

// CHECK: ( -82, -81, -80, -79, -78, -77, -76, -75, -74, -73, -72, -71, -70, -69, -68, -67 )
// CHECK-NEXT: ( -99, -98, -97, -96, -95, -94, -93, -92, -91, -90, -89, -88, -87, -86, -85, -84 )
// CHECK-NEXT: ( -181, -179, -177, -175, -173, -171, -169, -167, -165, -163, -161, -159, -157, -155, -153, -151 )
module attributes {gpu.container_module} {
gpu.module @kernels {
gpu.func @kernel(%in: memref<2x16xf32>, %out: memref<3x16xf32>) kernel attributes {VectorComputeFunctionINTEL} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %own = gpu.thread_id x
  %other = arith.xori %own, %c1 : index
  %shared = memref.alloc() : memref<2x16xf32, 3>
  %id = arith.constant 1 : i8
  %participants = arith.constant 2 : i8
  xegpu.alloc_nbarrier 2
  %barrier = xegpu.init_nbarrier %id, %participants : i8, i8 -> !xegpu.nbarrier
  %from = xegpu.create_nd_tdesc %in : memref<2x16xf32> -> !xegpu.tensor_desc<1x16xf32>
  %row = xegpu.load_nd %from[%own, 0] : !xegpu.tensor_desc<1x16xf32> -> vector<1x16xf32>
  %mine = xegpu.create_nd_tdesc %shared[%own, 0] : memref<2x16xf32, 3> -> !xegpu.tensor_desc<16xf32, #xegpu.block_tdesc_attr<memory_space = slm>>
  %flatRow = vector.shape_cast %row : vector<1x16xf32> to vector<16xf32>
  xegpu.store_nd %flatRow, %mine : vector<16xf32>, !xegpu.tensor_desc<16xf32, #xegpu.block_tdesc_attr<memory_space = slm>>
  xegpu.nbarrier_arrive %barrier : !xegpu.nbarrier
  xegpu.nbarrier_wait %barrier : !xegpu.nbarrier
  %theirs = xegpu.create_nd_tdesc %shared[%other, 0] : memref<2x16xf32, 3> -> !xegpu.tensor_desc<16xf32, #xegpu.block_tdesc_attr<memory_space = slm>>
  %swapped = xegpu.load_nd %theirs : !xegpu.tensor_desc<16xf32, #xegpu.block_tdesc_attr<memory_space = slm>> -> vector<16xf32>
  vector.store %swapped, %out[%own, %c0] : memref<3x16xf32>, vector<16xf32>
  %flat = memref.collapse_shape %out [[0, 1]] : memref<3x16xf32> into memref<48xf32>
  %offsets = arith.constant dense<[32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47]> : vector<16xindex>
  %all = arith.constant dense<true> : vector<16xi1>
  %sums = xegpu.create_tdesc %flat, %offsets : memref<48xf32>, vector<16xindex> -> !xegpu.tensor_desc<16xf32, #xegpu.scatter_tdesc_attr<>>
  %old = xegpu.atomic_rmw addf %sums, %all, %swapped : !xegpu.tensor_desc<16xf32, #xegpu.scatter_tdesc_attr<>>, vector<16xi1>, vector<16xf32> -> vector<16xf32>
  gpu.return
}
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %threads = arith.constant 2 : index
  %in = gpu.alloc host_shared () : memref<2x16xf32>
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%in : memref<2x16xf32>) {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %n = affine.apply affine_map<(i, j) -> ((i * 17 + j * 1) mod 199 - 99)>(%i, %j)
    %w = arith.index_cast %n : index to i32
    %v = arith.sitofp %w : i32 to f32
    linalg.yield %v : f32
  }
  %out = gpu.alloc host_shared () : memref<3x16xf32>
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%out : memref<3x16xf32>) {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %n = affine.apply affine_map<(i, j) -> ((i * 0 + j * 0) mod 1 - 0)>(%i, %j)
    %w = arith.index_cast %n : index to i32
    %v = arith.sitofp %w : i32 to f32
    linalg.yield %v : f32
  }
  gpu.launch_func @kernels::@kernel blocks in (%c1, %c1, %c1) threads in (%threads, %c1, %c1)
      args(%in : memref<2x16xf32>, %out : memref<3x16xf32>)
  %rows = arith.constant 3 : index
  scf.for %row = %c0 to %rows step %c1 {
    %line = vector.load %out[%row, %c0] : memref<3x16xf32>, vector<16xf32>
    vector.print %line : vector<16xf32>
  }
  gpu.dealloc %in : memref<2x16xf32>
  gpu.dealloc %out : memref<3x16xf32>
  return
}
}
