// A kernel reads and writes only what it loads and stores through its descriptors.
// RUN: passlight buffers %s | FileCheck %s
// RUN: passlight buffers %s -p lower-kernels | FileCheck %s
// RUN: passlight buffers %s --dot | grep 'gpu.memset.*on the device'
// CHECK: fill gpu.memset: reads nothing; writes %counts
// CHECK: kernel kernels: reads %block, %gathered, %counts; writes %stored, %scattered, %counts{{$}}
module attributes {gpu.container_module} {
gpu.module @kernels {
gpu.func @kernel(%block: memref<8x16xf32>, %stored: memref<8x16xf32>, %gathered: memref<16xf32>,
                 %scattered: memref<16xf32>, %counts: memref<16xf32>) kernel {
  %offsets = vector.step : vector<16xindex>
  %all = arith.constant dense<true> : vector<16xi1>
  %from = xegpu.create_nd_tdesc %block : memref<8x16xf32> -> !xegpu.tensor_desc<8x16xf32>
  %to = xegpu.create_nd_tdesc %stored : memref<8x16xf32> -> !xegpu.tensor_desc<8x16xf32>
  %tile = xegpu.load_nd %from[0, 0] : !xegpu.tensor_desc<8x16xf32> -> vector<8x16xf32>
  xegpu.store_nd %tile, %to[0, 0] : vector<8x16xf32>, !xegpu.tensor_desc<8x16xf32>
  %row = xegpu.load %gathered[%offsets], %all : memref<16xf32>, vector<16xindex>, vector<16xi1> -> vector<16xf32>
  %each = xegpu.create_tdesc %counts, %offsets : memref<16xf32>, vector<16xindex> -> !xegpu.tensor_desc<16xf32, #xegpu.scatter_tdesc_attr<>>
  %old = xegpu.atomic_rmw addf %each, %all, %row : !xegpu.tensor_desc<16xf32, #xegpu.scatter_tdesc_attr<>>, vector<16xi1>, vector<16xf32> -> vector<16xf32>
  xegpu.store %old, %scattered[%offsets], %all : vector<16xf32>, memref<16xf32>, vector<16xindex>, vector<16xi1>
  gpu.return
}
}
func.func private @f(%block: memref<8x16xf32>, %stored: memref<8x16xf32>, %gathered: memref<16xf32>,
                     %scattered: memref<16xf32>, %counts: memref<16xf32>) {
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %zero = arith.constant 0.0 : f32
  gpu.memset %counts, %zero : memref<16xf32>, f32
  gpu.launch_func @kernels::@kernel blocks in (%c1, %c1, %c1) threads in (%c16, %c1, %c1)
      args(%block : memref<8x16xf32>, %stored : memref<8x16xf32>, %gathered : memref<16xf32>,
           %scattered : memref<16xf32>, %counts : memref<16xf32>)
  return
}
}
