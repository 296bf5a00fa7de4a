// In a launch written by hand, an op is the workgroup's work unless it depends on the thread.
// RUN: %tools/keeps-results %s 'func.func(tile-and-promote{subgroup-size=4})' | FileCheck %s
// RUN: %with-test-driver %tools/same-everywhere %t %s -p 'tile-and-promote{subgroup-size=4},register-tiles,insert-gpu-allocs{client-api=opencl}'
// Without the pass, each term is still added once.
// RUN: passlight run %s --device cpu --repeat 0 | FileCheck %s --check-prefix=VALUE
// VALUE: {{^}}50{{$}}

func.func @main(%d: memref<8x8xi32>, %own: memref<16xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %two = arith.constant 2 : i32
  %three = arith.constant 3 : i32
  %a = memref.alloc() : memref<8x8xi32>
  %c = memref.alloc() : memref<8x8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c2, %sz = %c2) {
    // CHECK: linalg.fill {{.*}} memref<1x1xi32,
    // CHECK: linalg.fill {{.*}} memref<1x1xi32,
    linalg.fill ins(%two : i32) outs(%c : memref<8x8xi32>)
    linalg.fill ins(%three : i32) outs(%d : memref<8x8xi32>)
    // CHECK: linalg.fill
    // CHECK: gpu.barrier
    linalg.fill ins(%two : i32) outs(%a : memref<8x8xi32>)
    // CHECK: linalg.matmul {{.*}} outs(%{{.*}} : memref<2x2xi32,
    linalg.matmul ins(%a, %d : memref<8x8xi32>, memref<8x8xi32>) outs(%c : memref<8x8xi32>)

    // CHECK: linalg.fill {{.*}} outs(%alloca : memref<4xi32>)
    %scratch = memref.alloca() : memref<4xi32>
    linalg.fill ins(%three : i32) outs(%scratch : memref<4xi32>)
    // CHECK: gpu.barrier
    // CHECK-NEXT: memref.load
    %x = memref.load %c[%tx, %ty] : memref<8x8xi32>
    %y = memref.load %scratch[%tx] : memref<4xi32>
    %sum = arith.addi %x, %y : i32
    %id = affine.apply affine_map<(x, y, z) -> (x + 4 * y + 8 * z)>(%tx, %ty, %tz)
    memref.store %sum, %own[%id] : memref<16xi32>
    gpu.terminator
  }
  %corner = memref.load %c[%c0, %c0] : memref<8x8xi32>
  vector.print %corner : i32
  return
}

// An op that cannot be shared out is left to the first thread.
// RUN: %tools/keeps-order %t.racy %s 'tile-and-promote{subgroup-size=4}'
// Its race is the input's, and not the pass's.
// RUN: not passlight run %s --entry racy -p tile-and-promote --device cpu --check 2>&1 | grep 'stage 0 has no defined result'
// CHECK: func.func @racy
func.func @racy(%c: memref<8x8xi32>, %d: memref<8x8xi32>) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c4, %sz = %c1) {
    // CHECK: linalg.matmul
    linalg.matmul ins(%d, %d : memref<8x8xi32>, memref<8x8xi32>) outs(%c : memref<8x8xi32>)
    // CHECK: gpu.barrier
    // CHECK: scf.if
    // CHECK-NEXT: linalg.transpose
    linalg.transpose ins(%c : memref<8x8xi32>) outs(%c : memref<8x8xi32>) permutation = [1, 0]
    gpu.terminator
  }
  return
}
