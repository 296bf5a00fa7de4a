// RUN: passlight-opt %s --acc-to-gpu-launch --split-input-file 2>%t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t

// The wait comes before the data clauses, and the ops of a construct form one chain.
// CHECK-LABEL: @chain
// CHECK:      %[[AWAITED:.*]] = call @passlight_queue_tail(%c2_i64
// CHECK:      %[[OWN:.*]] = call @passlight_queue_tail(%c1_i64
// CHECK-NEXT: %[[BOTH:.*]] = gpu.wait async [%[[AWAITED]], %[[OWN]]]
// CHECK-NOT:  call
// CHECK:      %[[IN:.*]] = gpu.memcpy async [%[[BOTH]]]
// CHECK:      %[[KERNEL:.*]] = gpu.launch async [%[[IN]]]
// CHECK:      %[[OUT:.*]] = gpu.memcpy async [%[[KERNEL]]]
// CHECK-NEXT: %[[FREE:.*]] = gpu.dealloc async [%[[OUT]]]
// CHECK-NEXT: call @passlight_set_queue_tail(%c1_i64{{.*}}, %[[FREE]])
// CHECK-NEXT: return
func.func @chain(%a: memref<i32>) {
  %d = acc.copyin varPtr(%a : memref<i32>) -> memref<i32>
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  acc.serial async(%one : i32) wait({%two : i32}) dataOperands(%d : memref<i32>) {
    memref.store %one, %d[] : memref<i32>
    acc.yield
  }
  acc.copyout accPtr(%d : memref<i32>) to varPtr(%a : memref<i32>)
  return
}

// A negative number may mean that the construct is synchronous.
// CHECK-LABEL: @unknown
// CHECK: gpu.launch async
// CHECK: arith.cmpi slt
// CHECK: gpu.wait [
func.func @unknown(%a: memref<4xi32>, %queue: i32, %i: index) {
  acc.serial async(%queue : i32) {
    memref.store %queue, %a[%i] : memref<4xi32>
    acc.yield
  }
  return
}

// -----

// CHECK-LABEL: @changed
// CHECK-NOT: async
// REMARK: async clauses are ignored, and everything is synchronous: the acc.set at line {{.*}} changes the default queue
func.func @changed(%a: memref<4xi32>, %queue: i32, %i: index) {
  acc.set default_async(%queue : i32)
  acc.serial async {
    memref.store %queue, %a[%i] : memref<4xi32>
    acc.yield
  }
  acc.wait(%queue : i32)
  return
}
