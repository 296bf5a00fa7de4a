// A copy of the box around the reads would race with the iteration that writes between them.
// RUN: passlight-opt %s --dma-generate='capacity-bytes=256 min-transfer-bytes=0' 2>&1 | FileCheck %s
// RUN: passlight run %s -p 'dma-generate{capacity-bytes=256 min-transfer-bytes=0}' --sanitize
// RUN: passlight run %s --preset dma --device cpu --check
// CHECK: stays in slow memory: it is read with gaps, which other iterations of a parallel loop may be writing

func.func @main(%a: memref<64xi32>, %sums: memref<30x8xi32>) {
  affine.parallel (%i) = (0) to (30) {
    affine.for %j = 0 to 8 {
      %even = affine.load %a[2 * %j] : memref<64xi32>
      affine.store %even, %sums[%i, %j] : memref<30x8xi32>
    }
    %last = affine.load %sums[%i, 7] : memref<30x8xi32>
    affine.store %last, %a[2 * %i + 1] : memref<64xi32>
  }
  return
}
