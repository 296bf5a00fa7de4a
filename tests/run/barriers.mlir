// The threads of a block meet at barriers, share workgroup memory and reduce; blocks meet in atomics.
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset offload
// RUN: passlight run %s --device cpu | FileCheck %s

// Block b reverses 64b..64b+63, so its first thread gets 64b+63. It adds up to 4096b+2016.
// CHECK: ( 63, 127, 191, 255 )
// CHECK-NEXT: ( 2016, 6112, 10208, 14304 )
// CHECK-NEXT: 32640
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c63 = arith.constant 63 : index
  %c64 = arith.constant 64 : index
  %zero = arith.constant 0.0 : f32
  %firsts = memref.alloc() : memref<4xi32>
  %sums = memref.alloc() : memref<4xi32>
  %total = memref.alloc() : memref<1xf32>
  memref.store %zero, %total[%c0] : memref<1xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c4, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1)
             workgroup(%tile : memref<64xi32, #gpu.address_space<workgroup>>) {
    %id = gpu.global_id x
    %value = arith.index_cast %id : index to i32
    memref.store %value, %tile[%tx] : memref<64xi32, #gpu.address_space<workgroup>>
    gpu.barrier
    %mirror = arith.subi %c63, %tx : index
    %reversed = memref.load %tile[%mirror] : memref<64xi32, #gpu.address_space<workgroup>>
    %sum = gpu.all_reduce add %reversed uniform {} : (i32) -> i32
    %float = arith.sitofp %value : i32 to f32
    %old = memref.atomic_rmw addf %float, %total[%c0] : (f32, memref<1xf32>) -> f32
    %leads = arith.cmpi eq, %tx, %c0 : index
    scf.if %leads {
      memref.store %reversed, %firsts[%bx] : memref<4xi32>
      memref.store %sum, %sums[%bx] : memref<4xi32>
    }
    gpu.terminator
  }
  %allFirsts = vector.load %firsts[%c0] : memref<4xi32>, vector<4xi32>
  %allSums = vector.load %sums[%c0] : memref<4xi32>, vector<4xi32>
  %grandTotal = memref.load %total[%c0] : memref<1xf32>
  vector.print %allFirsts : vector<4xi32>
  vector.print %allSums : vector<4xi32>
  vector.print %grandTotal : f32
  return
}
