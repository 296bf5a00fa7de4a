// The first step writes a view, and the second reads the same elements through their allocation.
// RUN: passlight-opt %s --map-dma-to-workgroups 2> /dev/null | FileCheck %s
// RUN: passlight run %s -p map-dma-to-workgroups --check --repeat 0

// CHECK: gpu.launch
// CHECK: memref.store {{.*}} %cast[
// CHECK: gpu.barrier
// CHECK: memref.load %alloc[
func.func @main() -> memref<2x64xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c63 = arith.constant 63 : index
  %c64 = arith.constant 64 : index
  %between = memref.alloc() : memref<2x64xi32>
  %out = memref.alloc() : memref<2x64xi32>
  %view = memref.cast %between : memref<2x64xi32> to memref<?x64xi32>
  scf.parallel (%row) = (%c0) to (%c2) step (%c1) {
    %fast = memref.alloc() : memref<64xi32, 1>
    %tag = memref.alloc() : memref<1xi32>
    scf.parallel (%i) = (%c0) to (%c64) step (%c1) {
      %x = arith.index_cast %i : index to i32
      memref.store %x, %view[%row, %i] : memref<?x64xi32>
    }
    scf.parallel (%i) = (%c0) to (%c64) step (%c1) {
      %mirrored = arith.subi %c63, %i : index
      %x = memref.load %between[%row, %mirrored] : memref<2x64xi32>
      memref.store %x, %fast[%i] : memref<64xi32, 1>
    }
    memref.dma_start %fast[%c0], %out[%row, %c0], %c64, %tag[%c0] : memref<64xi32, 1>, memref<2x64xi32>, memref<1xi32>
    memref.dma_wait %tag[%c0], %c64 : memref<1xi32>
    memref.dealloc %tag : memref<1xi32>
    memref.dealloc %fast : memref<64xi32, 1>
  }
  memref.dealloc %between : memref<2x64xi32>
  return %out : memref<2x64xi32>
}
