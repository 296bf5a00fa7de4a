// The shapes of buffers, and of the DMAs that fill and empty them.
// RUN: %tools/keeps-results %s 'func.func(dma-generate{min-transfer-bytes=0})' | FileCheck %s

// CHECK-LABEL: @union
// CHECK: %[[FAST:.*]] = memref.alloc() : memref<34xi32, 1>
// CHECK: affine.dma_start %arg0[9], %[[FAST]][0], %{{.*}}[0], %c34 :
// CHECK-NOT: affine.dma_start
// CHECK: affine.for
// CHECK: affine.load %[[FAST]][%{{.*}} - 10]
// CHECK: affine.load %[[FAST]][%{{.*}} - 8]
// CHECK: affine.dma_start %{{.*}}[0], %arg1[10], %{{.*}}[0], %c32 :
// CHECK-COUNT-4: memref.dealloc
func.func private @union(%in: memref<64xi32>, %out: memref<64xi32>) {
  %c1 = arith.constant 1 : index
  affine.for %i = 10 to 42 {
    %left = affine.load %in[%i - 1] : memref<64xi32>
    %next = arith.addi %i, %c1 : index
    %right = memref.load %in[%next] : memref<64xi32>
    %sum = arith.addi %left, %right : i32
    affine.store %sum, %out[%i] : memref<64xi32>
  }
  return
}

// CHECK-LABEL: @cube
// CHECK: memref<3x4x5xi32, 1>
// CHECK: affine.parallel (%[[PLANE:.*]]) = (1) to (4)
// CHECK-NEXT: affine.dma_start %arg0[%[[PLANE]], 2, 0], %{{.*}}, %c20, %c8, %c5 :
// CHECK-NEXT: affine.dma_wait
func.func private @cube(%m: memref<8x8x8xi32>) {
  affine.for %i = 1 to 4 {
    affine.for %j = 2 to 6 {
      affine.for %k = 0 to 5 {
        %x = affine.load %m[%i, %j, %k] : memref<8x8x8xi32>
        %square = arith.muli %x, %x : i32
        affine.store %square, %m[%i, %j, %k] : memref<8x8x8xi32>
      }
    }
  }
  return
}

// The last tile has 2 elements, not 12.
// CHECK-LABEL: @edge_tile
// CHECK: affine.for {{.*}} step 12
// CHECK: memref<12xi32, 1>
// CHECK: %[[COUNT:.*]] = affine.min
// CHECK: affine.dma_start {{.*}}, %[[COUNT]] :
func.func private @edge_tile(%m: memref<64xi32>) {
  affine.for %t = 0 to 62 step 12 {
    affine.for %i = affine_map<(t) -> (t)>(%t) to min affine_map<(t) -> (t + 12, 62)>(%t) {
      %x = affine.load %m[%i] : memref<64xi32>
      %square = arith.muli %x, %x : i32
      affine.store %square, %m[%i] : memref<64xi32>
    }
  }
  return
}

// A write with gaps, or under a condition, is copied in too.
// CHECK-LABEL: @gaps
// CHECK: affine.dma_start %arg0[0]
// CHECK: affine.dma_start %arg1[0]
// CHECK: affine.for
func.func private @gaps(%strided: memref<64xi32>, %guarded: memref<64xi32>) {
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 20 {
    affine.store %zero, %strided[2 * %i] : memref<64xi32>
    affine.if affine_set<(i) : (i mod 3 == 0)>(%i) {
      affine.store %zero, %guarded[%i] : memref<64xi32>
    }
  }
  return
}

// The box ends with the buffer, though the subscript alone would go past it.
// CHECK-LABEL: @halo
// CHECK: affine.dma_start %arg0[0], {{.*}} memref<64xi32, 1>
func.func private @halo(%in: memref<64xi32>, %out: memref<64xi32>) {
  affine.for %i = 0 to 64 {
    affine.if affine_set<(i) : (i >= 1, 62 - i >= 0)>(%i) {
      %left = affine.load %in[%i - 1] : memref<64xi32>
      %right = affine.load %in[%i + 1] : memref<64xi32>
      %sum = arith.addi %left, %right : i32
      affine.store %sum, %out[%i] : memref<64xi32>
    }
  }
  return
}

// CHECK-LABEL: @unbounded
// CHECK: memref.alloc(%{{.*}}) : memref<?xi32, 1>
func.func private @unbounded(%m: memref<?xi32>, %n: index) {
  affine.for %i = 0 to %n {
    %x = affine.load %m[%i] : memref<?xi32>
    %twice = arith.addi %x, %x : i32
    affine.store %twice, %m[%i] : memref<?xi32>
  }
  return
}

// Projecting these subscripts as polyhedra takes gigabytes.
// CHECK-LABEL: @blocked
// CHECK: affine.dma_start %arg0
func.func private @blocked(%in: memref<8x8x8xi32>, %out: memref<64xi32>) {
  affine.for %r = 0 to 90 {
    affine.for %c = 0 to 25 {
      %x = affine.load %in[(%r * 100 + %c) floordiv 3000, ((((%r * 100 + %c) mod 3000) mod 1500) mod 25) floordiv 5,
                           ((((%r * 100 + %c) mod 3000) mod 1500) floordiv 25) floordiv 8] : memref<8x8x8xi32>
      affine.store %x, %out[(%r + %c) mod 64] : memref<64xi32>
    }
  }
  return
}

func.func @main(%a: memref<64xi32>, %b: memref<64xi32>, %c: memref<64xi32>, %cube: memref<8x8x8xi32>) {
  %c0 = arith.constant 0 : index
  %c50 = arith.constant 50 : index
  %any = memref.cast %a : memref<64xi32> to memref<?xi32>
  func.call @union(%a, %b) : (memref<64xi32>, memref<64xi32>) -> ()
  func.call @cube(%cube) : (memref<8x8x8xi32>) -> ()
  func.call @edge_tile(%b) : (memref<64xi32>) -> ()
  func.call @gaps(%a, %b) : (memref<64xi32>, memref<64xi32>) -> ()
  func.call @halo(%b, %a) : (memref<64xi32>, memref<64xi32>) -> ()
  func.call @unbounded(%any, %c0) : (memref<?xi32>, index) -> ()
  func.call @unbounded(%any, %c50) : (memref<?xi32>, index) -> ()
  func.call @blocked(%cube, %c) : (memref<8x8x8xi32>, memref<64xi32>) -> ()
  return
}
