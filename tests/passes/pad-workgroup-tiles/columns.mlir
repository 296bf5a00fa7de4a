// RUN: %tools/keeps-results %s pad-workgroup-tiles | FileCheck %s
// RUN: %tools/keeps-results %s gpu-kernel-outlining,pad-workgroup-tiles | grep 'gpu.func.*memref<32x33xf32'
// RUN: %tools/keeps-results %s 'pad-workgroup-tiles{elements=3}' | FileCheck %s --check-prefix=FORCED
// RUN: %with-test-driver %tools/same-everywhere %t %s -p 'pad-workgroup-tiles,insert-gpu-allocs{client-api=opencl}'
// RUN: %with-test-driver %tools/same-everywhere %t %s -p 'pad-workgroup-tiles{elements=3},insert-gpu-allocs{client-api=opencl}'
// RUN: passlight run %s -p 'pad-workgroup-tiles,insert-gpu-allocs{client-api=opencl}' --sanitize
// RUN: passlight buffers %s -p 'pad-workgroup-tiles,insert-gpu-allocs{client-api=opencl}'
// RUN: passlight-opt %s --pad-workgroup-tiles --verify-diagnostics -o /dev/null
// RUN: passlight-opt %s --attach-target=chip=pvc --pad-workgroup-tiles 2>&1 | grep '32x33: .* take 2 passes over the banks instead of 17'
// RUN: passlight-opt %s --attach-target=workgroup-bytes=8256 --pad-workgroup-tiles 2>&1 | FileCheck %s --check-prefix=FULL

// FORCED: workgroup(%{{.*}} : memref<32x35xf32, {{.*}} : memref<32x35xf32,
// FULL: is not padded: the padding takes 128 B{{.*}}, and the budget has 64 B{{.*}} left

!tile = memref<32x32xf32, #gpu.address_space<workgroup>>

func.func @main(%a: memref<32x32xf32>, %b: memref<32x32xf32>, %c: memref<32x32xf32>, %d: memref<32x32xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c32 = arith.constant 32 : index

  // CHECK:      workgroup(%[[PADDED:.*]] : memref<32x33xf32, {{.*}} : memref<32x32xf32,
  // CHECK-NEXT: %[[TILE:.*]] = memref.subview %[[PADDED]][0, 0] [32, 32] [1, 1]
  // CHECK:      memref.load %[[TILE]]
  // expected-remark @below {{is padded to 32x33: a subgroup's accesses take 2 passes over the banks instead of 33}}
  // expected-remark @below {{is not padded: no padding gives it fewer bank conflicts}}
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c32, %sz = %c1)
             workgroup(%byColumns : !tile, %byRows : !tile) {
    %x = memref.load %a[%ty, %tx] : memref<32x32xf32>
    memref.store %x, %byColumns[%ty, %tx] : !tile
    memref.store %x, %byRows[%ty, %tx] : !tile
    gpu.barrier
    %y = memref.load %byColumns[%tx, %ty] : !tile
    %z = memref.load %byRows[%c0, %tx] : !tile
    %sum = arith.addf %y, %z : f32
    memref.store %sum, %b[%ty, %tx] : memref<32x32xf32>
    gpu.terminator
  }

  // Vectors of 16 bytes stay aligned.
  // CHECK: memref<32x36xf32,
  // expected-remark @below {{is padded to 32x36}}
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1)
             workgroup(%tile : !tile) {
    scf.for %j = %c0 to %c32 step %c4 {
      %x = vector.load %a[%tx, %j] : memref<32x32xf32>, vector<4xf32>
      vector.store %x, %tile[%tx, %j] : !tile, vector<4xf32>
    }
    gpu.barrier
    affine.for %j = 0 to 32 {
      %x = affine.load %tile[31 - %tx, %j] : !tile
      affine.store %x, %c[%tx, %j] : memref<32x32xf32>
    }
    gpu.terminator
  }

  // The views of an allocation get its new strides, for copies and linalg ops.
  // CHECK: memref.alloc() : memref<32x33xf32,
  // CHECK: memref.subview {{.*}} to memref<32xf32, strided<[1], offset: ?>
  // CHECK: memref.transpose {{.*}} to memref<32x32xf32, strided<[1, 33]>
  // CHECK: memref.cast {{.*}} to memref<?xf32, strided<[33], offset: ?>
  // CHECK: memref.expand_shape {{.*}} into memref<32x4x8xf32, strided<[33, 8, 1]>
  // expected-remark @below {{is padded to 32x33}}
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %tile = memref.alloc() : !tile
    %source = memref.subview %a[%tx, 0] [1, 32] [1, 1] : memref<32x32xf32> to memref<32xf32, strided<[1], offset: ?>>
    %row = memref.subview %tile[%tx, 0] [1, 32] [1, 1] : !tile to memref<32xf32, strided<[1], offset: ?>, #gpu.address_space<workgroup>>
    memref.copy %source, %row : memref<32xf32, strided<[1], offset: ?>> to memref<32xf32, strided<[1], offset: ?>, #gpu.address_space<workgroup>>
    gpu.barrier
    %turned = memref.transpose %tile (i, j) -> (j, i) : !tile to memref<32x32xf32, strided<[1, 32]>, #gpu.address_space<workgroup>>
    %column = memref.subview %turned[%tx, 0] [1, 32] [1, 1] : memref<32x32xf32, strided<[1, 32]>, #gpu.address_space<workgroup>>
        to memref<32xf32, strided<[32], offset: ?>, #gpu.address_space<workgroup>>
    %any = memref.cast %column : memref<32xf32, strided<[32], offset: ?>, #gpu.address_space<workgroup>>
        to memref<?xf32, strided<[32], offset: ?>, #gpu.address_space<workgroup>>
    %target = memref.subview %d[%tx, 0] [1, 32] [1, 1] : memref<32x32xf32> to memref<32xf32, strided<[1], offset: ?>>
    linalg.copy ins(%any : memref<?xf32, strided<[32], offset: ?>, #gpu.address_space<workgroup>>)
                outs(%target : memref<32xf32, strided<[1], offset: ?>>)
    %split = memref.expand_shape %tile [[0], [1, 2]] output_shape [32, 4, 8] : !tile into memref<32x4x8xf32, #gpu.address_space<workgroup>>
    %x = memref.load %split[%tx, %c1, %c4] : memref<32x4x8xf32, #gpu.address_space<workgroup>>
    memref.store %x, %d[%tx, %c0] : memref<32x32xf32>
    gpu.terminator
  }
  return
}
