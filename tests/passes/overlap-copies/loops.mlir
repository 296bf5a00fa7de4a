// A loop carries a token for each op, and only iterations that may share memory wait for each other.
// RUN: %tools/keeps-results %s overlap-copies | FileCheck %s
// RUN: %with-test-driver %tools/same-everywhere %t %s
// RUN: %with-test-driver %tools/same-everywhere %t %s -p overlap-copies
// RUN: passlight run %s -p overlap-copies --sanitize 2>&1 | not grep missing-wait
// RUN: passlight buffers %s -p overlap-copies | not grep missing-wait

!all = memref<128xi32>

// CHECK-LABEL: @chunks
// CHECK: iter_args(%[[IN:.*]] = %{{.*}}, %[[KERNEL:.*]] = %{{.*}}, %[[OUT:.*]] = %{{.*}}) ->
// CHECK: %[[NEW_IN:.*]] = gpu.memcpy async [%[[IN]]] %
// CHECK: %[[NEW_KERNEL:.*]] = gpu.launch async [%[[KERNEL]], %[[NEW_IN]]]
// CHECK: gpu.memcpy async [%[[OUT]], %[[NEW_KERNEL]]]
// CHECK-NOT: gpu.wait
// CHECK: scf.yield
func.func private @chunks(%a: !all, %end: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %device = gpu.alloc () : !all
  scf.for %i = %c0 to %end step %c16 {
    %from = memref.subview %a[%i] [16] [1] : !all to memref<16xi32, strided<[1], offset: ?>>
    %chunk = memref.subview %device[%i] [16] [1] : !all to memref<16xi32, strided<[1], offset: ?>>
    gpu.memcpy %chunk, %from : memref<16xi32, strided<[1], offset: ?>>, memref<16xi32, strided<[1], offset: ?>>
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c16, %sy = %c1, %sz = %c1) {
      %old = memref.load %chunk[%tx] : memref<16xi32, strided<[1], offset: ?>>
      %new = arith.addi %old, %old : i32
      memref.store %new, %chunk[%tx] : memref<16xi32, strided<[1], offset: ?>>
      gpu.terminator
    }
    gpu.memcpy %from, %chunk : memref<16xi32, strided<[1], offset: ?>>, memref<16xi32, strided<[1], offset: ?>>
  }
  gpu.dealloc %device : !all
  return
}

// These windows overlap, so a copy in waits for the last copy out.
// CHECK-LABEL: @windows
// CHECK: iter_args(%[[IN:.*]] = %{{.*}}, %[[KERNEL:.*]] = %{{.*}}, %[[OUT:.*]] = %{{.*}}) ->
// CHECK: gpu.memcpy async [%[[IN]], %[[KERNEL]], %[[OUT]]]
func.func private @windows(%a: !all, %end: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  %device = gpu.alloc () : !all
  scf.for %i = %c0 to %end step %c16 {
    %from = memref.subview %a[%i] [32] [1] : !all to memref<32xi32, strided<[1], offset: ?>>
    %chunk = memref.subview %device[%i] [32] [1] : !all to memref<32xi32, strided<[1], offset: ?>>
    gpu.memcpy %chunk, %from : memref<32xi32, strided<[1], offset: ?>>, memref<32xi32, strided<[1], offset: ?>>
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
      %old = memref.load %chunk[%tx] : memref<32xi32, strided<[1], offset: ?>>
      %new = arith.addi %old, %old : i32
      memref.store %new, %chunk[%tx] : memref<32xi32, strided<[1], offset: ?>>
      gpu.terminator
    }
    gpu.memcpy %from, %chunk : memref<32xi32, strided<[1], offset: ?>>, memref<32xi32, strided<[1], offset: ?>>
  }
  gpu.dealloc %device : !all
  return
}

// The chunks of the inner loop are apart, but each sweep uses the same ones again.
func.func private @sweeps(%a: !all, %end: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c3 = arith.constant 3 : index
  %device = gpu.alloc () : !all
  scf.for %sweep = %c0 to %c3 step %c1 {
    scf.for %i = %c0 to %end step %c16 {
      %from = memref.subview %a[%i] [16] [1] : !all to memref<16xi32, strided<[1], offset: ?>>
      %chunk = memref.subview %device[%i] [16] [1] : !all to memref<16xi32, strided<[1], offset: ?>>
      gpu.memcpy %chunk, %from : memref<16xi32, strided<[1], offset: ?>>, memref<16xi32, strided<[1], offset: ?>>
      gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c16, %sy = %c1, %sz = %c1) {
        %old = memref.load %chunk[%tx] : memref<16xi32, strided<[1], offset: ?>>
        %new = arith.addi %old, %old : i32
        memref.store %new, %chunk[%tx] : memref<16xi32, strided<[1], offset: ?>>
        gpu.terminator
      }
      gpu.memcpy %from, %chunk : memref<16xi32, strided<[1], offset: ?>>, memref<16xi32, strided<[1], offset: ?>>
    }
  }
  gpu.dealloc %device : !all
  return
}

// Each iteration has a buffer of its own.
// CHECK-LABEL: @temporaries
// CHECK: iter_args(%[[IN:[a-z0-9]*]] =
// CHECK: gpu.memcpy async [%[[IN]]] %
func.func private @temporaries(%a: !all, %end: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  scf.for %i = %c0 to %end step %c16 {
    %from = memref.subview %a[%i] [16] [1] : !all to memref<16xi32, strided<[1], offset: ?>>
    %own = gpu.alloc () : memref<16xi32>
    gpu.memcpy %own, %from : memref<16xi32>, memref<16xi32, strided<[1], offset: ?>>
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c16, %sy = %c1, %sz = %c1) {
      %old = memref.load %own[%tx] : memref<16xi32>
      %id = arith.index_cast %tx : index to i32
      %new = arith.addi %old, %id : i32
      memref.store %new, %own[%tx] : memref<16xi32>
      gpu.terminator
    }
    gpu.memcpy %from, %own : memref<16xi32, strided<[1], offset: ?>>, memref<16xi32>
    gpu.dealloc %own : memref<16xi32>
  }
  return
}

func.func @main(%a: !all) {
  %none = arith.constant 0 : index
  %end = arith.constant 96 : index
  func.call @chunks(%a, %end) : (!all, index) -> ()
  func.call @chunks(%a, %none) : (!all, index) -> ()
  func.call @windows(%a, %end) : (!all, index) -> ()
  func.call @sweeps(%a, %end) : (!all, index) -> ()
  func.call @temporaries(%a, %end) : (!all, index) -> ()
  return
}
