// A kernel calls the bound function and the specialized copy, and the host calls the originals.
// RUN: passlight run %s --preset openacc --device cpu --repeat 0 | FileCheck %s
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset openacc
// RUN: not passlight-opt %s --acc-to-gpu-launch 2>&1 | grep 'run acc-routine-to-gpu-func first'
// CHECK: {{^}}220{{$}}
// CHECK-NEXT: {{^}}101{{$}}

acc.routine @bound func(@base) bind("device_base") seq
acc.routine @special func(@extra) seq
func.func private @base() -> i32 attributes {acc.routine_info = #acc.routine_info<[@bound]>} {
  %x = arith.constant 100 : i32
  return %x : i32
}
func.func private @device_base() -> i32 {
  %x = arith.constant 200 : i32
  return %x : i32
}
func.func private @extra() -> i32 attributes {acc.routine_info = #acc.routine_info<[@special]>} {
  %x = arith.constant 1 : i32
  return %x : i32
}
func.func private @extra_copy() -> i32 attributes {acc.specialized_routine = #acc.specialized_routine<@special, <seq>, "extra">} {
  %x = arith.constant 20 : i32
  return %x : i32
}

func.func @main() {
  %cell = memref.alloca() : memref<i32>
  acc.kernels {
    %a = func.call @base() : () -> i32
    %b = func.call @extra() : () -> i32
    %sum = arith.addi %a, %b : i32
    memref.store %sum, %cell[] : memref<i32>
    acc.terminator
  }
  %device = memref.load %cell[] : memref<i32>
  vector.print %device : i32
  %a = func.call @base() : () -> i32
  %b = func.call @extra() : () -> i32
  %host = arith.addi %a, %b : i32
  vector.print %host : i32
  return
}
