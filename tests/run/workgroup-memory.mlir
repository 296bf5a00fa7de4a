// Workgroup memory that is sized at launch, or allocated inside the kernel, is one for all threads.
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset offload
// RUN: passlight run %s --device cpu | FileCheck %s

!shared = memref<4xi32, #gpu.address_space<workgroup>>

// Thread t adds 3-t and the square of its neighbour.
// CHECK: ( 4, 2, 10, 4 )
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c16 = arith.constant 16 : index
  %bytes = arith.constant 32 : i32
  %out = memref.alloc() : memref<4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1)
             dynamic_shared_memory_size %bytes {
    %raw = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    %ids = memref.view %raw[%c16][] : memref<?xi8, #gpu.address_space<workgroup>> to !shared
    %squares = memref.alloc() : !shared
    %id = arith.index_cast %tx : index to i32
    %square = arith.muli %id, %id : i32
    memref.store %id, %ids[%tx] : !shared
    memref.store %square, %squares[%tx] : !shared
    gpu.barrier
    %mirror = arith.subi %c3, %tx : index
    %neighbour = arith.xori %tx, %c1 : index
    %a = memref.load %ids[%mirror] : !shared
    %b = memref.load %squares[%neighbour] : !shared
    %sum = arith.addi %a, %b : i32
    memref.store %sum, %out[%tx] : memref<4xi32>
    memref.dealloc %squares : !shared
    gpu.terminator
  }
  %all = vector.load %out[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %all : vector<4xi32>
  return
}
