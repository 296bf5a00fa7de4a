// RUN: passlight-opt %s --split-input-file --acc-routine-to-gpu-func=device-type=nvidia --verify-diagnostics -o %t.once
// RUN: FileCheck %s < %t.once
// RUN: mlir-opt %t.once --split-input-file -o /dev/null
// RUN: passlight-opt %t.once --split-input-file --acc-routine-to-gpu-func=device-type=nvidia | diff %t.once -
// RUN: not passlight-opt %s --split-input-file --acc-routine-to-gpu-func=device-type=intel 2>&1 | grep "unknown device-type 'intel'"

// What a routine uses comes along, and what is called stays a func.func.
// CHECK-NOT: acc.routine @outer
// CHECK: acc.routine @bound
// CHECK: func.func @outer
// CHECK: gpu.module
// CHECK-DAG: gpu.func @outer
// CHECK-DAG: func.func @helper
// CHECK-DAG: func.func @helpers_helper
// CHECK-DAG: memref.global constant @table
// CHECK-DAG: func.func private @vendor_log
// CHECK-DAG: call @vendor_log
// CHECK-DAG: func.func private @elsewhere
memref.global constant @table : memref<2xi32> = dense<[1, 2]>
// expected-remark @+1 {{Generating implicit acc routine seq}}
acc.routine @outer_seq func(@outer) seq implicit
// expected-remark @+1 {{Generating acc routine}}
acc.routine @elsewhere_vector func(@elsewhere) vector
// expected-remark @+1 {{@log is not moved: device code calls @vendor_log}}
acc.routine @bound func(@log) bind("vendor_log" [#acc.device_type<nvidia>]) seq
func.func private @log(i32) attributes {acc.routine_info = #acc.routine_info<[@bound]>}
func.func private @elsewhere() attributes {acc.routine_info = #acc.routine_info<[@elsewhere_vector]>}
func.func @helpers_helper() -> i32 attributes {acc.declare = #acc.declare<dataClause = acc_create>} {
  %table = memref.get_global @table : memref<2xi32>
  %x = affine.load %table[1] : memref<2xi32>
  return %x : i32
}
func.func @helper() -> i32 attributes {acc.declare = #acc.declare<dataClause = acc_create>} {
  %x = func.call @helpers_helper() : () -> i32
  return %x : i32
}
func.func @outer() attributes {acc.routine_info = #acc.routine_info<[@outer_seq]>} {
  %x = func.call @helper() : () -> i32
  func.call @log(%x) : (i32) -> ()
  func.call @elsewhere() : () -> ()
  return
}

// -----

// Two copies of one function get two names, and a nohost routine leaves a declaration.
// CHECK-LABEL: func.func private @f() attributes
// CHECK-NOT: @f_gang(
// CHECK: acc.serial
// CHECK-NEXT: call @f()
// CHECK-NEXT: call @f_1()
// CHECK: gpu.module @existing
// CHECK-NEXT: gpu.func @f() attributes {acc.specialized_routine = #acc.specialized_routine<@by_gang
// CHECK: gpu.func @f_1() attributes {acc.specialized_routine = #acc.specialized_routine<@by_vector
// expected-remark @+1 {{Generating acc routine}}
acc.routine @by_gang func(@f) gang nohost
// expected-remark @+1 {{Generating acc routine}}
acc.routine @by_vector func(@f) vector nohost
func.func @f() attributes {acc.routine_info = #acc.routine_info<[@by_gang, @by_vector]>} {
  return
}
func.func @f_gang() attributes {acc.specialized_routine = #acc.specialized_routine<@by_gang, <gang_dim1>, "f">} {
  return
}
func.func @f_vector() attributes {acc.specialized_routine = #acc.specialized_routine<@by_vector, <vector>, "f">} {
  return
}
func.func @host() {
  acc.serial {
    func.call @f() : () -> ()
    func.call @f_vector() : () -> ()
    acc.yield
  }
  return
}
gpu.module @existing {
}
