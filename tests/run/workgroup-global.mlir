// A global in workgroup memory is another buffer for each workgroup, though they run at the same time.
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset offload
// RUN: passlight run %s --device cpu 2>&1 | FileCheck %s

memref.global "private" @slots : memref<64xi32, 3>

// Each of 64 threads reads its block's number, in 4,096 blocks.
// CHECK: Returned 536739840 : i32
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %c4096 = arith.constant 4096 : index
  %zero = arith.constant 0 : i32
  %sum = memref.alloc() : memref<i32>
  memref.store %zero, %sum[] : memref<i32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c4096, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %slots = memref.get_global @slots : memref<64xi32, 3>
    %block = arith.index_cast %bx : index to i32
    memref.store %block, %slots[%tx] : memref<64xi32, 3>
    gpu.barrier
    %neighbour = arith.xori %tx, %c1 : index
    %seen = memref.load %slots[%neighbour] : memref<64xi32, 3>
    %old = memref.atomic_rmw addi %seen, %sum[] : (i32, memref<i32>) -> i32
    gpu.terminator
  }
  %total = memref.load %sum[] : memref<i32>
  return %total : i32
}
