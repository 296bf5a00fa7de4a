// Each op depends on the fewest others, and the host waits only for what it touches.
// RUN: %tools/keeps-results %s overlap-copies | FileCheck %s
// RUN: passlight-opt %s --overlap-copies -o /dev/null 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %with-test-driver %tools/same-everywhere %t %s
// RUN: %with-test-driver %tools/same-everywhere %t %s -p overlap-copies
// RUN: %with-test-driver %tools/same-everywhere %t %s -p gpu-kernel-outlining,lower-kernels,overlap-copies
// RUN: passlight run %s -p overlap-copies --sanitize 2>&1 | grep 'with 0 findings'

!row = memref<64xi32>
func.func @main(%a: !row, %b: !row, %out: !row) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %x = gpu.alloc () : !row
  %y = gpu.alloc () : !row
  // CHECK: %[[X:.*]] = gpu.memcpy async %
  gpu.memcpy %x, %a : !row, !row
  // CHECK-NEXT: %[[SQUARE:.*]] = gpu.launch async [%[[X]]]
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %old = memref.load %x[%tx] : !row
    %new = arith.muli %old, %old : i32
    memref.store %new, %x[%tx] : !row
    gpu.terminator
  }
  // CHECK: %[[Y:.*]] = gpu.memcpy async %
  gpu.memcpy %y, %b : !row, !row
  // CHECK-NEXT: %[[ADD:.*]] = gpu.launch async [%[[SQUARE]], %[[Y]]]
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %left = memref.load %x[%tx] : !row
    %right = memref.load %y[%tx] : !row
    %sum = arith.addi %left, %right : i32
    memref.store %sum, %x[%tx] : !row
    gpu.terminator
  }
  // CHECK: %[[FREE:.*]] = gpu.dealloc async [%[[ADD]]]
  gpu.dealloc %y : !row
  // The host may read what a copy reads, and has to wait before it writes that.
  // CHECK-NEXT: memref.load
  // CHECK-NEXT: gpu.wait [%[[X]]]
  // CHECK-NEXT: memref.store
  %first = memref.load %b[%c1] : !row
  // REMARK: chain.mlir:[[@LINE+1]]:3: remark: the host waits here: this op needs a buffer that the device uses
  memref.store %first, %a[%c0] : !row
  // CHECK-NEXT: %[[OUT:.*]] = gpu.memcpy async [%[[ADD]]]
  // CHECK-NEXT: %[[LAST:.*]] = gpu.dealloc async [%[[OUT]]]
  // CHECK-NEXT: gpu.wait [%[[FREE]], %[[LAST]]]
  gpu.memcpy %out, %x : !row, !row
  gpu.dealloc %x : !row
  return
}
// REMARK: chain.mlir:17:3: remark: this copy overlaps no kernel
// REMARK: chain.mlir:26:3: remark: this copy can overlap the gpu.launch at line 19
