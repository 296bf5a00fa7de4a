// Regions pass values, nest, launch kernels from their own threads, and outnumber the threads.
// Those that print do so in the order of the text.
// RUN: %with-test-driver %tools/same-everywhere %t %s
// RUN: passlight run %s --device cpu --repeat 5 | FileCheck %s
// RUN: passlight run %s --sanitize 2>&1 | grep 'with 0 findings'
// RUN: %with-test-driver passlight run %s --device level-zero --repeat 5 | FileCheck %s
// RUN: %with-test-driver passlight run %s --device cuda --repeat 5 | FileCheck %s

// CHECK:      1
// CHECK-NEXT: 2
// CHECK-NEXT: 42
// CHECK-NEXT: 8192
func.func private @fillRow(%row: memref<4xi32, strided<[1], offset: ?>>, %first: i32) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %device = gpu.alloc () : memref<4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %id = arith.index_cast %tx : index to i32
    %value = arith.addi %first, %id : i32
    memref.store %value, %device[%tx] : memref<4xi32>
    gpu.terminator
  }
  gpu.memcpy %row, %device : memref<4xi32, strided<[1], offset: ?>>, memref<4xi32>
  gpu.dealloc %device : memref<4xi32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %rows = arith.constant 64 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32

  %printed = async.execute {
    vector.print %one : i32
    async.yield
  }
  vector.print %two : i32
  async.await %printed : !async.token

  %made, %buffer, %factor = async.execute -> (!async.value<memref<i32>>, !async.value<i32>) {
    %cell = memref.alloc() : memref<i32>
    %inner = async.execute {
      %half = arith.constant 21 : i32
      memref.store %half, %cell[] : memref<i32>
      async.yield
    }
    async.await %inner : !async.token
    async.yield %cell, %two : memref<i32>, i32
  }
  %used, %product = async.execute [%made] (%buffer as %cell: !async.value<memref<i32>>, %factor as %by: !async.value<i32>) -> !async.value<i32> {
    %half = memref.load %cell[] : memref<i32>
    %whole = arith.muli %half, %by : i32
    memref.dealloc %cell : memref<i32>
    async.yield %whole : i32
  }
  %answer = async.await %product : !async.value<i32>
  vector.print %answer : i32

  %table = memref.alloc() : memref<64x4xi32>
  %group = async.create_group %rows : !async.group
  scf.for %i = %c0 to %rows step %c1 {
    %token = async.execute {
      %row = memref.subview %table[%i, 0] [1, 4] [1, 1] : memref<64x4xi32> to memref<4xi32, strided<[1], offset: ?>>
      %number = arith.index_cast %i : index to i32
      %first = arith.subi %number, %one : i32
      func.call @fillRow(%row, %first) : (memref<4xi32, strided<[1], offset: ?>>, i32) -> ()
      async.yield
    }
    %rank = async.add_to_group %token, %group : !async.token
  }
  async.await_all %group
  %flat = memref.collapse_shape %table [[0, 1]] : memref<64x4xi32> into memref<256xi32>
  %all = vector.load %flat[%c0] : memref<256xi32>, vector<256xi32>
  %sum = vector.reduction <add>, %all : vector<256xi32> into i32
  vector.print %sum : i32
  memref.dealloc %table : memref<64x4xi32>
  return
}
