// A product of bytes at lane level, where each lane has two columns of the left operand.
// RUN: passlight run %s --sanitize | FileCheck %s
// RUN: %with-test-driver %tools/same-everywhere %t %s --chip dg2
// RUN: %with-test-driver %tools/same-everywhere %t %s --chip pvc

// CHECK: ( -6, 17, -26, 19, -13, 43, -44, 23, -9, -8, 4, -6, 17, -26, 19, -13 )
// CHECK-NEXT: ( 17, -46, 56, -18, 18, -12, 13, -6, -3, -11, -8, 17, -46, 56, -18, 18 )
// CHECK-NEXT: ( -44, 66, -44, 22, 0, -11, 0, 0, -11, 0, 22, -44, 66, -44, 22, 0 )
// CHECK-NEXT: ( 56, -46, 17, -8, -11, -3, -6, 13, -12, 18, -18, 56, -46, 17, -8, -11 )
// CHECK-NEXT: ( -26, 17, -6, 4, -8, -9, 23, -44, 43, -13, 19, -26, 17, -6, 4, -8 )
// CHECK-NEXT: ( 11, -4, -8, -12, -5, 13, -46, 60, -21, 19, -7, 11, -4, -8, -12, -5 )
// CHECK-NEXT: ( -8, -4, 11, -7, 19, -21, 60, -46, 13, -5, -12, -8, -4, 11, -7, 19 )
// CHECK-NEXT: ( -6, 17, -26, 19, -13, 43, -44, 23, -9, -8, 4, -6, 17, -26, 19, -13 )
module attributes {gpu.container_module} {
gpu.module @kernels {
gpu.func @kernel(%a: memref<8x64xi8>, %b: memref<32x64xi8>, %c: memref<8x16xi32>) kernel {
  %ta = xegpu.create_nd_tdesc %a : memref<8x64xi8> -> !xegpu.tensor_desc<8x32xi8>
  %tb = xegpu.create_nd_tdesc %b : memref<32x64xi8> -> !xegpu.tensor_desc<32x16xi8>
  %tc = xegpu.create_nd_tdesc %c : memref<8x16xi32> -> !xegpu.tensor_desc<8x16xi32>
  %va = xegpu.load_nd %ta[0, 0] : !xegpu.tensor_desc<8x32xi8> -> vector<16xi8>
  %vb = xegpu.load_nd %tb[0, 0] <{packed}> : !xegpu.tensor_desc<32x16xi8> -> vector<32xi8>
  %product = xegpu.dpas %va, %vb : vector<16xi8>, vector<32xi8> -> vector<8xi32>
  xegpu.store_nd %product, %tc[0, 0] : vector<8xi32>, !xegpu.tensor_desc<8x16xi32>
  gpu.return
}
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %threads = arith.constant 16 : index
  %a = gpu.alloc host_shared () : memref<8x64xi8>
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%a : memref<8x64xi8>) {
  ^bb0(%old: i8):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %n = affine.apply affine_map<(i, j) -> ((i * 3 + j * 5) mod 7 - 3)>(%i, %j)
    %w = arith.index_cast %n : index to i32
    %v = arith.trunci %w : i32 to i8
    linalg.yield %v : i8
  }
  %b = gpu.alloc host_shared () : memref<32x64xi8>
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%b : memref<32x64xi8>) {
  ^bb0(%old: i8):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %n = affine.apply affine_map<(i, j) -> ((i * 2 + j * 7) mod 11 - 5)>(%i, %j)
    %w = arith.index_cast %n : index to i32
    %v = arith.trunci %w : i32 to i8
    linalg.yield %v : i8
  }
  %c = gpu.alloc host_shared () : memref<8x16xi32>
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%c : memref<8x16xi32>) {
  ^bb0(%old: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %n = affine.apply affine_map<(i, j) -> ((i * 0 + j * 0) mod 1 - 0)>(%i, %j)
    %w = arith.index_cast %n : index to i32
    %v = arith.addi %w, %w : i32
    linalg.yield %v : i32
  }
  gpu.launch_func @kernels::@kernel blocks in (%c1, %c1, %c1) threads in (%threads, %c1, %c1)
      args(%a : memref<8x64xi8>, %b : memref<32x64xi8>, %c : memref<8x16xi32>)
  %rows = arith.constant 8 : index
  scf.for %row = %c0 to %rows step %c1 {
    %line = vector.load %c[%row, %c0] : memref<8x16xi32>, vector<16xi32>
    vector.print %line : vector<16xi32>
  }
  gpu.dealloc %a : memref<8x64xi8>
  gpu.dealloc %b : memref<32x64xi8>
  gpu.dealloc %c : memref<8x16xi32>
  return
}
}
