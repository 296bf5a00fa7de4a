// RUN: %tools/keeps-results %s 'func.func(dma-generate{capacity-bytes=6000})' | FileCheck %s --check-prefix=ROWS
// ROWS: affine.for
// ROWS-COUNT-2: memref.alloc() : memref<1x256xi32, 1>

// RUN: %tools/keeps-results %s 'func.func(dma-generate{capacity-bytes=1500})' | FileCheck %s --check-prefix=ONE
// RUN: passlight-opt %s --dma-generate=capacity-bytes=1500 2>&1 | FileCheck %s --check-prefix=WHY
// ONE: memref.alloc() : memref<1x256xi32, 1>
// ONE-NOT: memref.alloc() : memref<1x256xi32, 1>
// WHY: going deeper
// WHY: %arg1 stays in slow memory: it takes 1 KiB, and the budget has 476 B left

// RUN: passlight-opt %s --dma-generate=min-transfer-bytes=4097 2>&1 | FileCheck %s --check-prefix=SMALL
// SMALL: %arg0 stays in slow memory: 4 KiB is under the minimum
// SMALL-NOT: dma_start

// RUN: passlight-opt %s --dma-generate='slow-space=2 fast-space=3' | not grep dma_start
// RUN: passlight-opt %s --dma-generate='fast-space=5' | grep 'memref<4x256xi32, 5>'
// RUN: not passlight-opt %s --dma-generate='slow-space=1' 2>&1 | grep 'fast-space must be higher'
// RUN: passlight-opt %s --lower-affine --dma-generate 2>&1 | grep 'runs before lower-affine'

func.func @main(%in: memref<4x256xi32>, %out: memref<4x256xi32>) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 256 {
      %x = affine.load %in[%i, %j] : memref<4x256xi32>
      affine.store %x, %out[%i, 255 - %j] : memref<4x256xi32>
    }
  }
  return
}
