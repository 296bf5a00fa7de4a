// The values are those that OpenACC prescribes, since the reference of a check has the same lowering.
// RUN: passlight run %s --preset openacc --device cpu --repeat 0 | FileCheck %s --match-full-lines
// RUN: passlight run %s --device cpu --repeat 0 | FileCheck %s --match-full-lines
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset openacc

!cell = memref<i32>

acc.reduction.recipe @add : i32 reduction_operator <add> init {
^bb0(%original: i32):
  %zero = arith.constant 0 : i32
  acc.yield %zero : i32
} combiner {
^bb0(%left: i32, %right: i32):
  %sum = arith.addi %left, %right : i32
  acc.yield %sum : i32
}
acc.private.recipe @forty : !cell init {
^bb0(%original: !cell):
  %forty = arith.constant 40 : i32
  %own = memref.alloc() : !cell
  memref.store %forty, %own[] : !cell
  acc.yield %own : !cell
} destroy {
^bb0(%original: !cell, %own: !cell):
  memref.dealloc %own : !cell
  acc.terminator
}
acc.firstprivate.recipe @doubled : !cell init {
^bb0(%original: !cell):
  %own = memref.alloca() : !cell
  acc.yield %own : !cell
} copy {
^bb0(%original: !cell, %own: !cell):
  linalg.add ins(%original, %original : !cell, !cell) outs(%own : !cell)
  acc.terminator
}

func.func private @show(%cell: !cell) {
  %x = memref.load %cell[] : !cell
  vector.print %x : i32
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 100 : index
  %five = arith.constant 5 : i32
  %nine = arith.constant 9 : i32
  %out = memref.alloca() : memref<100xi32>
  %s = memref.alloca() : !cell
  memref.store %five, %s[] : !cell

  // A scalar with no clause is firstprivate.
  // CHECK: 5
  acc.parallel {
    memref.store %nine, %s[] : !cell
    acc.yield
  }
  func.call @show(%s) : (!cell) -> ()

  // That holds even while it is on the device, so the construct reads the host's 9.
  // CHECK-NEXT: 9
  %entered = acc.copyin varPtr(%s : !cell) -> !cell {structured = false}
  acc.enter_data dataOperands(%entered : !cell)
  memref.store %nine, %s[] : !cell
  acc.serial {
    %x = memref.load %s[] : !cell
    memref.store %x, %out[%c0] : memref<100xi32>
    acc.yield
  }
  %leaving = acc.getdeviceptr varPtr(%s : !cell) -> !cell
  acc.exit_data dataOperands(%leaving : !cell)
  acc.delete accPtr(%leaving : !cell) {structured = false}
  %first = memref.load %out[%c0] : memref<100xi32>
  vector.print %first : i32

  // In acc.kernels it is shared.
  // CHECK-NEXT: 5
  acc.kernels {
    memref.store %five, %s[] : !cell
    acc.terminator
  }
  func.call @show(%s) : (!cell) -> ()

  // The reduction's clause stands before its construct, and adds to the device's copy.
  // CHECK-NEXT: 905
  %device = acc.copyin varPtr(%s : !cell) -> !cell {dataClause = #acc<data_clause acc_copy>}
  acc.data dataOperands(%device : !cell) {
    %sum = acc.reduction varPtr(%s : !cell) recipe(@add) -> !cell
    acc.parallel {
      acc.loop gang vector reduction(%sum : !cell) control(%i : index) = (%c0 : index) to (%n : index) step (%c1 : index) {
        %old = memref.load %sum[] : !cell
        %new = arith.addi %old, %nine : i32
        memref.store %new, %sum[] : !cell
        acc.yield
      } attributes {independent = [#acc.device_type<none>]}
      acc.yield
    }
    acc.terminator
  }
  acc.copyout accPtr(%device : !cell) to varPtr(%s : !cell) {dataClause = #acc<data_clause acc_copy>}
  func.call @show(%s) : (!cell) -> ()

  // The recipes give 40, and twice 905.
  // CHECK-NEXT: 1850
  %t = memref.alloca() : !cell
  %twice = acc.firstprivate varPtr(%s : !cell) recipe(@doubled) -> !cell
  acc.parallel firstprivate(%twice : !cell) {
    %own = acc.private varPtr(%t : !cell) recipe(@forty) -> !cell
    acc.loop gang vector private(%own : !cell) control(%i : index) = (%c0 : index) to (%n : index) step (%c1 : index) {
      %x = memref.load %own[] : !cell
      %y = memref.load %twice[] : !cell
      %z = arith.addi %x, %y : i32
      memref.store %z, %out[%i] : memref<100xi32>
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    acc.yield
  }
  %last = affine.load %out[99] : memref<100xi32>
  vector.print %last : i32
  return
}
