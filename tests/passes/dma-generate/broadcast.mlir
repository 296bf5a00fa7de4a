// A copy in fast memory would give each row of the view an element of its own.
// RUN: passlight-opt %s '--dma-generate=min-transfer-bytes=0' --verify-diagnostics=only-expected -o /dev/null
// RUN: %tools/keeps-results %s 'func.func(dma-generate{min-transfer-bytes=0})' | FileCheck %s
// RUN: passlight run %s --preset dma --check --repeat 0

!rows = memref<64x16xi32, strided<[0, 1]>>

// CHECK-COUNT-1: affine.dma_start
// CHECK-NOT: affine.dma_start
func.func @main(%sums: memref<16xi32>, %terms: memref<64x16xi32>) {
  %all = memref.reinterpret_cast %sums to offset: [0], sizes: [64, 16], strides: [0, 1] : memref<16xi32> to !rows
  // expected-remark @+1 {{stays in slow memory: it may map several indices to one element}}
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 16 {
      %sum = affine.load %all[%i, %j] : !rows
      %term = affine.load %terms[%i, %j] : memref<64x16xi32>
      %more = arith.addi %sum, %term : i32
      affine.store %more, %all[%i, %j] : !rows
    }
  }
  return
}
