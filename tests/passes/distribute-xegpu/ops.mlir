// The ops of a subgroup that the generated kernels lack give the same results in its lanes.
// RUN: %with-test-driver %tools/same-everywhere %t %s --chip pvc
// RUN: passlight run %s -p 'gpu.module(distribute-xegpu)' --check 2>&1 | grep 'Check: same'
// RUN: passlight-opt %s --pass-pipeline='builtin.module(gpu.module(distribute-xegpu))' | FileCheck %s

module attributes {gpu.container_module} {
gpu.module @kernels {
gpu.func @kernel(%in: memref<512xf32>, %out: memref<512xf32>, %halves: memref<32x32xf16>, %counts: memref<32xi32>) kernel {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %id = gpu.subgroup_id : index
  %first = arith.muli %id, %c64 : index

  // Each lane gathers two chunks, of which the mask leaves out some.
  // CHECK: xegpu.load {{.*}} vector<2xindex>, vector<2xi1> -> vector<2x4xf32>
  %step = vector.step : vector<32xindex>
  %four = arith.constant dense<4> : vector<32xindex>
  %start = vector.broadcast %first : index to vector<32xindex>
  %spread = arith.muli %step, %four : vector<32xindex>
  %offsets = arith.addi %spread, %start : vector<32xindex>
  %mask = vector.constant_mask [27] : vector<32xi1>
  %chunks = xegpu.load %in[%offsets], %mask <{chunk_size = 4}> : memref<512xf32>, vector<32xindex>, vector<32xi1> -> vector<32x4xf32>
  %tile = vector.shape_cast %chunks : vector<32x4xf32> to vector<8x16xf32>

  // The subgroups swap their tiles through workgroup memory, where each lane has a column.
  // CHECK: xegpu.store_matrix {{.*}} vector<8x1xf32>
  // CHECK: gpu.barrier
  // CHECK: xegpu.load_matrix {{.*}} -> vector<8x1xf32>
  %bytes = memref.alloca() : memref<1024xi8, 3>
  %matrix = xegpu.create_mem_desc %bytes : memref<1024xi8, 3> -> !xegpu.mem_desc<16x16xf32>
  %own = arith.muli %id, %c8 : index
  %other = arith.subi %c8, %own : index
  xegpu.store_matrix %tile, %matrix[%own, 0] : vector<8x16xf32>, !xegpu.mem_desc<16x16xf32>, index
  gpu.barrier
  %swapped = xegpu.load_matrix %matrix[%other, 0] : !xegpu.mem_desc<16x16xf32>, index -> vector<8x16xf32>

  // A right operand is transposed as words, and then taken apart.
  // CHECK: vector.bitcast {{.*}} vector<8xi32> to vector<16xf16>
  %address = memref.extract_aligned_pointer_as_index %halves : memref<32x32xf16> -> index
  %base = arith.index_cast %address : index to i64
  %ofWords = xegpu.create_nd_tdesc %base, shape: [32, 16], strides: [16, 1] : i64 -> !xegpu.tensor_desc<16x8xi32>
  %words = xegpu.load_nd %ofWords[%own, 8] <{transpose = array<i64: 1, 0>}> : !xegpu.tensor_desc<16x8xi32> -> vector<8x16xi32>
  %pairs = vector.bitcast %words : vector<8x16xi32> to vector<8x32xf16>
  %right = vector.shape_cast %pairs : vector<8x32xf16> to vector<8x16x2xf16>
  %left = arith.truncf %swapped : vector<8x16xf32> to vector<8x16xf16>

  // CHECK: scf.if {{.*}} -> (vector<8xf32>)
  // CHECK: xegpu.dpas {{.*}} : vector<8xf16>, vector<16xf16> -> vector<8xf32>
  %isSecond = arith.cmpi eq, %id, %c1 : index
  %result = scf.if %isSecond -> vector<8x16xf32> {
    %product = xegpu.dpas %left, %right : vector<8x16xf16>, vector<8x16x2xf16> -> vector<8x16xf32>
    scf.yield %product : vector<8x16xf32>
  } else {
    scf.yield %swapped : vector<8x16xf32>
  }
  %flat = vector.shape_cast %result : vector<8x16xf32> to vector<128xf32>
  %ofOut = xegpu.create_nd_tdesc %out : memref<512xf32> -> !xegpu.tensor_desc<128xf32>
  %place = arith.muli %own, %c16 : index
  xegpu.store_nd %flat, %ofOut[%place] : vector<128xf32>, !xegpu.tensor_desc<128xf32>

  // An atomic happens once for the subgroup, and all lanes learn its result. The thread is the first lane's.
  // CHECK: scf.if {{.*}} -> (i32)
  // CHECK-NEXT: memref.atomic_rmw
  %thread = gpu.thread_id x
  %amount = arith.constant 5 : i32
  %old = memref.atomic_rmw addi %amount, %counts[%thread] : (i32, memref<32xi32>) -> i32
  %number = arith.sitofp %old : i32 to f32
  %numbers = vector.broadcast %number : f32 to vector<128xf32>
  %c256 = arith.constant 256 : index
  %later = arith.addi %place, %c256 : index
  xegpu.store_nd %numbers, %ofOut[%later] : vector<128xf32>, !xegpu.tensor_desc<128xf32>
  gpu.return
}
}

func.func @main(%in: memref<512xf32> {passlight.usm}, %out: memref<512xf32> {passlight.usm},
                %halves: memref<32x32xf16> {passlight.usm}, %counts: memref<32xi32> {passlight.usm}) {
  %c1 = arith.constant 1 : index
  %threads = arith.constant 32 : index
  gpu.launch_func @kernels::@kernel blocks in (%c1, %c1, %c1) threads in (%threads, %c1, %c1)
      args(%in : memref<512xf32>, %out : memref<512xf32>, %halves : memref<32x32xf16>, %counts : memref<32xi32>)
  return
}
}
