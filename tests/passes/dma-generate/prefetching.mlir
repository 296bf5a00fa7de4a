// Upstream's double buffering would fetch the next round's tile before this round's store.
// RUN: passlight run %s -p 'dma-generate{min-transfer-bytes=0},affine-pipeline-data-transfer' --device cpu --check --repeat 0 2>&1 | grep 'Check: same'
// RUN: passlight-opt %s --dma-generate=min-transfer-bytes=0 --affine-pipeline-data-transfer | FileCheck %s
// CHECK-NOT: memref<2x8xi32, 1>
// CHECK: memref.alloc() : memref<2x8xi16, 1>
// CHECK-NOT: memref<2x8xi32, 1>

func.func @main(%state: memref<40xi32>, %steady: memref<32xi16>, %out: memref<32xi32>) {
  affine.for %t = 0 to 32 step 8 {
    affine.for %i = 0 to 8 {
      %x = affine.load %state[%t + %i] : memref<40xi32>
      %short = affine.load %steady[%t + %i] : memref<32xi16>
      %y = arith.extsi %short : i16 to i32
      %sum = arith.addi %x, %y : i32
      affine.store %sum, %out[%t + %i] : memref<32xi32>
    }
    %last = affine.load %out[%t + 7] : memref<32xi32>
    affine.store %last, %state[%t + 8] : memref<40xi32>
  }
  return
}
