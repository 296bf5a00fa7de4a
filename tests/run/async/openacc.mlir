// Two queues, a wait of one for the other, a queue whose number is computed, a firstprivate variable
// that the host changes at once, a reduction, and a construct whose data has no clause.
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset openacc
// RUN: passlight run %s --device cpu | FileCheck %s
// RUN: %with-test-driver passlight run %s --preset openacc --device level-zero --timeline %t.csv | FileCheck %s
// RUN: grep ',copy in' %t.csv && grep ',copy out' %t.csv && grep ',kernel 2' %t.csv
// RUN: passlight run %s --sanitize 2>&1 | grep 'with 0 findings'
// RUN: passlight run %s --preset openacc --sanitize 2>&1 | grep 'with 0 findings'
// RUN: passlight buffers %s --preset openacc --all-stages | not grep missing-wait

// Without the last wait, the input and the lowered stage have the finding, and the device shows why.
// RUN: sed '/^  acc.wait$/d' %s > %t.mlir
// RUN: %tools/status 1 passlight buffers %t.mlir | grep missing-wait
// RUN: %tools/status 1 passlight run %t.mlir --sanitize | grep missing-wait
// RUN: %tools/status 1 passlight run %t.mlir --preset openacc --sanitize | grep missing-wait
// RUN: %with-test-driver passlight run %t.mlir --preset openacc --device level-zero | not FileCheck %s

// CHECK:      ( 3, 3, 3, 3, 3, 3, 3, 3 )
// CHECK-NEXT: ( 20, 20, 20, 20, 20, 20, 20, 20 )
// CHECK-NEXT: 161
!row = memref<8xi32>

acc.reduction.recipe @add : i32 reduction_operator <add> init {
^bb0(%original: i32):
  %zero = arith.constant 0 : i32
  acc.yield %zero : i32
} combiner {
^bb0(%left: i32, %right: i32):
  %sum = arith.addi %left, %right : i32
  acc.yield %sum : i32
}

func.func private @print(%row: !row) {
  %c0 = arith.constant 0 : index
  %all = vector.load %row[%c0] : !row, vector<8xi32>
  vector.print %all : vector<8xi32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %hundred = arith.constant 100 : i32
  %a = memref.alloc() : !row
  %b = memref.alloc() : !row
  %plain = memref.alloc() : !row
  %step = memref.alloca() : memref<i32>
  %total = memref.alloca() : memref<i32>
  linalg.fill ins(%one : i32) outs(%a : !row)
  linalg.fill ins(%two : i32) outs(%b : !row)
  memref.store %two, %step[] : memref<i32>
  memref.store %one, %total[] : memref<i32>

  acc.parallel async {
    acc.loop gang vector control(%i : index) = (%c0 : index) to (%c8 : index) step (%c1 : index) {
      memref.store %one, %plain[%i] : !row
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    acc.yield
  }

  %da = acc.copyin varPtr(%a : !row) -> !row
  acc.enter_data async(%one : i32) dataOperands(%da : !row)
  %db = acc.copyin varPtr(%b : !row) async(%two : i32) -> !row
  acc.enter_data async(%two : i32) dataOperands(%db : !row)
  acc.parallel async(%one : i32) {
    acc.loop gang vector control(%i : index) = (%c0 : index) to (%c8 : index) step (%c1 : index) {
      %old = memref.load %a[%i] : !row
      %by = memref.load %step[] : memref<i32>
      %new = arith.addi %old, %by : i32
      memref.store %new, %a[%i] : !row
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    acc.yield
  }
  memref.store %hundred, %step[] : memref<i32>
  acc.parallel async(%two : i32) {
    acc.loop gang vector control(%i : index) = (%c0 : index) to (%c8 : index) step (%c1 : index) {
      %old = memref.load %b[%i] : !row
      %new = arith.muli %old, %old : i32
      %more = arith.muli %new, %two : i32
      memref.store %more, %b[%i] : !row
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    acc.yield
  }

  acc.wait(%one : i32) async(%two : i32)
  scf.for %queue = %c3 to %c8 step %c1 {
    %before = arith.subi %queue, %c1 : index
    %isFirst = arith.cmpi eq, %queue, %c3 : index
    acc.kernels async(%queue : index) wait({%before : index}) {
      acc.loop control(%i : index) = (%c0 : index) to (%c8 : index) step (%c1 : index) {
        %x = memref.load %a[%i] : !row
        %y = memref.load %b[%i] : !row
        %sum = arith.addi %x, %y : i32
        %new = arith.select %isFirst, %y, %sum : i32
        memref.store %new, %b[%i] : !row
        acc.yield
      } attributes {independent = [#acc.device_type<none>]}
      acc.terminator
    }
  }

  %dt = acc.copyin varPtr(%total : memref<i32>) -> memref<i32> {dataClause = #acc<data_clause acc_copy>}
  %rt = acc.reduction varPtr(%dt : memref<i32>) recipe(@add) -> memref<i32>
  acc.parallel async(%one : i32) wait dataOperands(%dt : memref<i32>) reduction(%rt : memref<i32>) {
    acc.loop gang vector control(%i : index) = (%c0 : index) to (%c8 : index) step (%c1 : index) {
      %x = memref.load %b[%i] : !row
      %old = memref.load %rt[] : memref<i32>
      %new = arith.addi %old, %x : i32
      memref.store %new, %rt[] : memref<i32>
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    acc.yield
  }
  acc.copyout accPtr(%dt : memref<i32>) to varPtr(%total : memref<i32>) {dataClause = #acc<data_clause acc_copy>}

  %pa = acc.getdeviceptr varPtr(%a : !row) -> !row {dataClause = #acc<data_clause acc_copyout>, structured = false}
  %pb = acc.getdeviceptr varPtr(%b : !row) -> !row {dataClause = #acc<data_clause acc_copyout>, structured = false}
  acc.exit_data async(%one : i32) dataOperands(%pa, %pb : !row, !row)
  acc.copyout accPtr(%pa : !row) to varPtr(%a : !row) {structured = false}
  acc.copyout accPtr(%pb : !row) to varPtr(%b : !row) {structured = false}
  acc.wait
  func.call @print(%a) : (!row) -> ()
  func.call @print(%b) : (!row) -> ()
  %sum = memref.load %total[] : memref<i32>
  vector.print %sum : i32
  memref.dealloc %a : !row
  memref.dealloc %b : !row
  memref.dealloc %plain : !row
  return
}
