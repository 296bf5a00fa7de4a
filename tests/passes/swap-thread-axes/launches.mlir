// RUN: %tools/keeps-results %s swap-thread-axes | FileCheck %s
// RUN: passlight-opt %s --swap-thread-axes --verify-diagnostics -o /dev/null
// RUN: %with-test-driver %tools/same-everywhere %t %s -p 'swap-thread-axes,insert-gpu-allocs{client-api=opencl}'
// RUN: passlight run %s -p 'swap-thread-axes,insert-gpu-allocs{client-api=opencl}' --sanitize
// RUN: passlight run %s -p 'swap-thread-axes{always}' --device cpu --check --repeat 0
// RUN: passlight-opt %s --swap-thread-axes=always 2>&1 | not grep 'remark: thread x and y are not'
// RUN: %tools/keeps-results %s gpu-kernel-outlining,swap-thread-axes | FileCheck %s --check-prefix=OUTLINED
// RUN: %with-test-driver %tools/same-everywhere %t %s -p 'insert-gpu-allocs{client-api=opencl},gpu-kernel-outlining,swap-thread-axes'
// RUN: passlight-opt %s --attach-target=chip=pvc --swap-thread-axes 2>&1 | grep 'take 129 transactions instead of 1104'

// OUTLINED: gpu.launch_func @add_kernel::@add_kernel {{.*}} threads in (%c8, %c32, %c1)
// OUTLINED: gpu.func @add_kernel({{.*}}known_block_size = array<i32: 8, 32, 1>

// CHECK-LABEL: func private @matmul
// CHECK:      blocks(%[[BX:[^,]*]], {{.*}} threads(%[[X:[^,]*]], %[[Y:[^,]*]],
// CHECK-NEXT: %[[TOP:.*]] = arith.muli %[[BX]],
// CHECK-NEXT: arith.addi %[[TOP]], %[[Y]]
func.func private @matmul(%a: memref<32x64xf32>, %b: memref<64x32xf32>, %c: memref<32x32xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %zero = arith.constant 0.0 : f32
  // expected-remark @below {{thread x and y are exchanged: a subgroup's global accesses take 260 transactions instead of 1104}}
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c2, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c16, %sy = %c16, %sz = %c1) {
    %top = arith.muli %bx, %sx : index
    %i = arith.addi %top, %tx : index
    %left = arith.muli %by, %sy : index
    %j = arith.addi %left, %ty : index
    %sum = scf.for %k = %c0 to %c64 step %c1 iter_args(%partial = %zero) -> f32 {
      %x = memref.load %a[%i, %k] : memref<32x64xf32>
      %y = memref.load %b[%k, %j] : memref<64x32xf32>
      %product = arith.mulf %x, %y : f32
      %next = arith.addf %partial, %product : f32
      scf.yield %next : f32
    }
    memref.store %sum, %c[%i, %j] : memref<32x32xf32>
    gpu.terminator
  }
  return
}

// The block is not square, the sizes are dynamic, and the ids come from ops.
// CHECK-LABEL: func private @add
// CHECK:      threads({{.*}} = %c8, {{.*}} = %c32, {{.*}} = %c1)
// CHECK-NEXT: gpu.block_id x
// CHECK-NEXT: gpu.block_dim y
// CHECK:      gpu.thread_id y
func.func private @add(%a: memref<?x?xi32>, %b: memref<?xi32>, %rows: index, %columns: index) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c32 = arith.constant 32 : index
  %down = arith.ceildivui %rows, %c32 : index
  %across = arith.ceildivui %columns, %c8 : index
  // expected-remark @below {{thread x and y are exchanged: a subgroup's global accesses take 8 transactions instead of 64}}
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %down, %gy = %across, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c8, %sz = %c1) {
    %i = gpu.global_id x
    %height = gpu.block_dim y
    %y = gpu.thread_id y
    %j = affine.apply affine_map<(block, y)[height] -> (block * height + y)>(%by, %y)[%height]
    %hasRow = arith.cmpi ult, %i, %rows : index
    %hasColumn = arith.cmpi ult, %j, %columns : index
    %isInside = arith.andi %hasRow, %hasColumn : i1
    scf.if %isInside {
      %x = memref.load %a[%i, %j] : memref<?x?xi32>
      %start = arith.muli %i, %columns : index
      %at = arith.addi %start, %j : index
      %twice = arith.addi %x, %x : i32
      memref.store %twice, %b[%at] : memref<?xi32>
    }
    gpu.terminator
  }
  return
}

// One access coalesces either way, and the one in the loop decides. A sum of integers has no order.
// CHECK-LABEL: func private @weighted
// CHECK:      threads({{.*}} = %c32, {{.*}} = %c8, {{.*}} = %c1)
func.func private @weighted(%a: memref<16x8x32xi32>, %b: memref<32x8xi32>) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c32 = arith.constant 32 : index
  // expected-remark @below {{thread x and y are not exchanged: a subgroup's global accesses take 96 transactions, and would take 132}}
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c8, %sz = %c1) {
    %sum = affine.for %k = 0 to 16 iter_args(%partial = %c0) -> i32 {
      %x = affine.load %a[%k, %ty, %tx] : memref<16x8x32xi32>
      %next = arith.addi %partial, %x : i32
      affine.yield %next : i32
    }
    %total = gpu.all_reduce add %sum uniform {} : (i32) -> i32
    %rest = arith.subi %total, %sum : i32
    memref.store %rest, %b[%tx, %ty] : memref<32x8xi32>
    gpu.terminator
  }
  return
}

func.func @main(%a: memref<32x64xf32>, %b: memref<64x32xf32>, %c: memref<32x32xf32>, %d: memref<45x21xi32>,
                %e: memref<945xi32>, %f: memref<16x8x32xi32>, %g: memref<32x8xi32>) {
  call @matmul(%a, %b, %c) : (memref<32x64xf32>, memref<64x32xf32>, memref<32x32xf32>) -> ()
  %rows = arith.constant 45 : index
  %columns = arith.constant 21 : index
  %matrix = memref.cast %d : memref<45x21xi32> to memref<?x?xi32>
  %flat = memref.cast %e : memref<945xi32> to memref<?xi32>
  call @add(%matrix, %flat, %rows, %columns) : (memref<?x?xi32>, memref<?xi32>, index, index) -> ()
  call @weighted(%f, %g) : (memref<16x8x32xi32>, memref<32x8xi32>) -> ()
  return
}
