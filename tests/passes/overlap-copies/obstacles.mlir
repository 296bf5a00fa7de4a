// RUN: passlight-opt %s --overlap-copies --verify-diagnostics | FileCheck %s

!row = memref<4xi32>
func.func private @unknown()

// CHECK-LABEL: @host
// CHECK:      gpu.memcpy async
// CHECK-NEXT: gpu.wait
// CHECK-NEXT: call @unknown
// CHECK-NEXT: gpu.launch blocks
func.func @host(%a: !row, %x: !row) {
  %c1 = arith.constant 1 : index
  // expected-remark @below {{this copy overlaps no kernel}}
  gpu.memcpy %x, %a : !row, !row
  // expected-remark @below {{the host waits here: this op may reach any memory}}
  func.call @unknown() : () -> ()
  // expected-remark @below {{the host waits for this op: it prints}}
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    gpu.printf "here\n"
    gpu.terminator
  }
  return
}

// The host must not even read a host-shared buffer while a kernel does.
// CHECK-LABEL: @shared
// CHECK:      %[[KERNEL:.*]] = gpu.launch async
// CHECK:      gpu.wait [%[[KERNEL]]]
// CHECK-NEXT: memref.load
func.func @shared(%a: !row, %x: !row) -> i32 {
  %c1 = arith.constant 1 : index
  %both = gpu.alloc host_shared () : !row
  // expected-remark @below {{this copy can overlap the gpu.launch}}
  gpu.memcpy %x, %a : !row, !row
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %own = memref.load %both[%tx] : !row
    gpu.terminator
  }
  // expected-remark @below {{the host waits here}}
  %value = memref.load %both[%c1] : !row
  return %value : i32
}

// An alloca ends with its iteration, so the host waits there.
// CHECK-LABEL: @stack
// CHECK-NOT:  iter_args
// CHECK:      gpu.wait
// CHECK-NEXT: }
func.func @stack(%x: !row, %n: index) {
  %c1 = arith.constant 1 : index
  scf.for %i = %c1 to %n step %c1 {
    %own = memref.alloca() : !row
    // expected-remark @below {{this copy can overlap the gpu.launch}}
    gpu.memcpy %own, %x : !row, !row
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
      gpu.terminator
    }
  }
  return
}

// CHECK-LABEL: @tokens
// CHECK: gpu.launch blocks
func.func @tokens(%a: !row, %x: !row) {
  %c1 = arith.constant 1 : index
  // expected-remark @below {{@tokens stays as it is: it has asynchronous ops already}}
  %copied = gpu.memcpy async %x, %a : !row, !row
  gpu.wait [%copied]
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    gpu.terminator
  }
  return
}
