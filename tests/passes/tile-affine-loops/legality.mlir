// RUN: %tools/keeps-results %s 'tile-affine-loops{tile-size=4}' | FileCheck %s
// RUN: passlight-opt %s --tile-affine-loops=tile-size=4 --verify-diagnostics -o /dev/null

func.func @main(%a: memref<10x12xi32>, %b: memref<10x12xi32>) {
  // CHECK: affine.for %{{.*}} = 0 to 10 step 4
  // CHECK-NEXT: affine.for %{{.*}} = 1 to 12 step 4
  // CHECK-NEXT: affine.for {{.*}} to min
  // expected-remark @+1 {{2 loops tiled by 4}}
  affine.for %i = 0 to 10 {
    affine.for %j = 1 to 12 {
      %x = affine.load %a[%i, %j - 1] : memref<10x12xi32>
      %y = affine.load %b[%i, %j] : memref<10x12xi32>
      %sum = arith.addi %x, %y : i32
      affine.store %sum, %a[%i, %j] : memref<10x12xi32>
    }
  }

  // A tile would read its neighbour to the north-east too early.
  // CHECK-NOT: step 4
  // expected-remark @+1 {{loop is not tiled: its iterations may depend on each other}}
  affine.for %i = 1 to 10 {
    // expected-remark @+1 {{loop is not tiled}}
    affine.for %j = 1 to 11 {
      %x = affine.load %b[%i - 1, %j + 1] : memref<10x12xi32>
      %y = affine.load %b[%i, %j - 1] : memref<10x12xi32>
      %sum = arith.addi %x, %y : i32
      affine.store %sum, %b[%i, %j] : memref<10x12xi32>
    }
  }
  return
}
