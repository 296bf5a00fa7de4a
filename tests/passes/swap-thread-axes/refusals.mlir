// Each kernel would gain from the exchange, but would compute something else.
// RUN: passlight-opt %s --swap-thread-axes=always 2>&1 >/dev/null | FileCheck %s --implicit-check-not='are exchanged'
// RUN: %tools/keeps-results %s 'swap-thread-axes{always}'

module attributes {gpu.container_module} {
  gpu.module @kernels {
    func.func @row() -> index {
      %x = gpu.thread_id x
      return %x : index
    }
    // CHECK: not exchanged: the gpu.thread_id at line [[@LINE-3]] is in a function that other kernels may call too
    gpu.func @calls(%a: memref<32x8xi32>) kernel {
      %i = func.call @row() : () -> index
      %j = gpu.thread_id y
      %row = arith.index_cast %i : index to i32
      memref.store %row, %a[%i, %j] : memref<32x8xi32>
      gpu.return
    }
    // CHECK: not exchanged: nothing in the module launches the kernel
    gpu.func @unused() kernel {
      gpu.return
    }
  }

  func.func @main(%a: memref<32x8xi32>, %b: memref<32x8xi32>, %c: memref<32x8xi32>, %d: memref<32x8xf32>, %e: memref<32x8xi32>,
                  %counter: memref<i32>) {
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %c32 = arith.constant 32 : index
    %one = arith.constant 1 : i32
    %width = arith.constant 32 : i32
    gpu.launch_func @kernels::@calls blocks in (%c1, %c1, %c1) threads in (%c32, %c8, %c1) args(%a : memref<32x8xi32>)

    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c8, %sz = %c1) {
      %x = memref.load %b[%tx, %ty] : memref<32x8xi32>
      // CHECK: not exchanged: the gpu.shuffle at line [[@LINE+1]] depends on which threads share a subgroup
      %other, %valid = gpu.shuffle xor %x, %one, %width : i32
      memref.store %other, %b[%tx, %ty] : memref<32x8xi32>
      gpu.terminator
    }
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c8, %sz = %c1) {
      // CHECK: not exchanged: the gpu.lane_id at line [[@LINE+1]] depends on which threads share a subgroup
      %lane = gpu.lane_id
      %number = arith.index_cast %lane : index to i32
      memref.store %number, %c[%tx, %ty] : memref<32x8xi32>
      gpu.terminator
    }
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c8, %sz = %c1) {
      %x = memref.load %d[%tx, %ty] : memref<32x8xf32>
      // CHECK: not exchanged: the gpu.all_reduce at line [[@LINE+1]] depends on the order of the threads
      %sum = gpu.all_reduce add %x uniform {} : (f32) -> f32
      memref.store %sum, %d[%tx, %ty] : memref<32x8xf32>
      gpu.terminator
    }
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c8, %sz = %c1) {
      // CHECK: not exchanged: the memref.atomic_rmw at line [[@LINE+1]] depends on the order of the threads
      %ticket = memref.atomic_rmw addi %one, %counter[] : (i32, memref<i32>) -> i32
      memref.store %ticket, %e[%tx, %ty] : memref<32x8xi32>
      gpu.terminator
    }
    return
  }
}
