// Only the running program knows that the callee's variable is present, so no clause makes a copy.
// RUN: passlight run %s --preset openacc --device cpu --repeat 0 | FileCheck %s
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset openacc
// RUN: passlight-opt %s --acc-to-gpu-launch --verify-diagnostics=only-expected | not grep gpu.memcpy
// CHECK: {{^}}12{{$}}

func.func private @twice(%m: memref<i32>) {
  %device = acc.copyin varPtr(%m : memref<i32>) -> memref<i32>
  acc.kernels dataOperands(%device : memref<i32>) {
    %x = memref.load %device[] : memref<i32>
    %y = arith.addi %x, %x : i32
    memref.store %y, %device[] : memref<i32>
    acc.terminator
  }
  acc.delete accPtr(%device : memref<i32>) {dataClause = #acc<data_clause acc_copyin>}
  return
}

func.func @main() {
  %three = arith.constant 3 : i32
  %m = memref.alloc() : memref<i32>
  memref.store %three, %m[] : memref<i32>
  %device = acc.copyin varPtr(%m : memref<i32>) -> memref<i32>
  acc.data dataOperands(%device : memref<i32>) {
    // expected-remark @+1 {{data clauses make no copies, and insert-gpu-allocs will}}
    func.call @twice(%m) : (memref<i32>) -> ()
    func.call @twice(%m) : (memref<i32>) -> ()
    acc.terminator
  }
  acc.copyout accPtr(%device : memref<i32>) to varPtr(%m : memref<i32>)
  %x = memref.load %m[] : memref<i32>
  vector.print %x : i32
  return
}
