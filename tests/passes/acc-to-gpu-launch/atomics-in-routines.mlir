// RUN: passlight run %s --preset openacc --sanitize | FileCheck %s --match-full-lines
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset openacc
// RUN: passlight-opt %s --acc-implicit-routine --acc-routine-lowering --acc-routine-to-gpu-func --acc-to-gpu-launch \
// RUN:   --verify-diagnostics=only-expected | FileCheck %s --check-prefix=IR
// RUN: passlight-opt %s --acc-to-gpu-launch --verify-diagnostics=only-expected | FileCheck %s --check-prefix=IR

// IR-LABEL: @take_away(
// IR: memref.atomic_rmw addi
func.func private @take_away(%total: memref<i32>, %x: i32) {
  acc.atomic.update %total : memref<i32> {
  ^bb0(%old: i32):
    %new = arith.subi %old, %x : i32
    acc.yield %new : i32
  }
  return
}

// IR-LABEL: @next_ticket(
// IR: memref.generic_atomic_rmw
func.func private @next_ticket(%counter: memref<i32>) -> i32 {
  %one = arith.constant 1 : i32
  %ticket = memref.alloca() : memref<i32>
  acc.atomic.capture {
    acc.atomic.update %counter : memref<i32> {
    ^bb0(%old: i32):
      %more = arith.addi %old, %one : i32
      %new = arith.maxsi %more, %old : i32
      acc.yield %new : i32
    }
    acc.atomic.read %ticket = %counter : memref<i32>, memref<i32>, i32
  }
  %x = memref.load %ticket[] : memref<i32>
  return %x : i32
}

// MLIR cannot lower a compare-and-swap of floats.
func.func private @halve(%cell: memref<f32>) {
  %half = arith.constant 0.5 : f32
  acc.atomic.update %cell : memref<f32> {
  ^bb0(%old: f32):
    %new = arith.mulf %old, %half : f32
    acc.yield %new : f32
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %few = arith.constant 10 : index
  %many = arith.constant 600 : index
  %zero = arith.constant 0 : i32
  %two = arith.constant 2 : i32
  %start = arith.constant 4096.0 : f32
  %total = memref.alloca() : memref<i32>
  %counter = memref.alloca() : memref<i32>
  %share = memref.alloca() : memref<f32>
  %tickets = memref.alloca() : memref<600xi32>
  memref.store %zero, %total[] : memref<i32>
  memref.store %zero, %counter[] : memref<i32>
  memref.store %start, %share[] : memref<f32>
  acc.kernels {
    // expected-remark @+1 {{parallel loop runs on the device}}
    acc.loop control(%i : index) = (%c0 : index) to (%many : index) step (%c1 : index) {
      func.call @take_away(%total, %two) : (memref<i32>, i32) -> ()
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    // expected-remark @+1 {{loop stays sequential: it has an atomic operation}}
    acc.loop control(%i : index) = (%c0 : index) to (%many : index) step (%c1 : index) {
      %ticket = func.call @next_ticket(%counter) : (memref<i32>) -> i32
      memref.store %ticket, %tickets[%i] : memref<600xi32>
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    // expected-remark @+1 {{loop stays sequential: it has an atomic operation}}
    acc.loop control(%i : index) = (%c0 : index) to (%few : index) step (%c1 : index) {
      func.call @halve(%share) : (memref<f32>) -> ()
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    acc.terminator
  }
  // CHECK: -1200
  // CHECK-NEXT: 600
  // CHECK-NEXT: 4
  %x = memref.load %total[] : memref<i32>
  vector.print %x : i32
  %y = affine.load %tickets[599] : memref<600xi32>
  vector.print %y : i32
  %z = memref.load %share[] : memref<f32>
  vector.print %z : f32
  return
}
