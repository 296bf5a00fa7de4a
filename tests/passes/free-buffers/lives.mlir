// RUN: %tools/keeps-results %s free-buffers | FileCheck %s --implicit-check-not=memref.dealloc
// RUN: passlight run %s -p free-buffers --sanitize --json | grep '"findings": \[\]'
!row = memref<8xf32>

// CHECK-LABEL: @twice
func.func private @twice(%x: !row) -> !row {
  %sum = memref.alloc() : !row
  linalg.add ins(%x, %x : !row, !row) outs(%sum : !row)
  return %sum : !row
}

// CHECK-LABEL: @main
// CHECK:      %[[EARLY:.*]] = call @twice
// CHECK:      %[[VIEW:.*]] = memref.cast %[[EARLY]]
// CHECK:      %[[LATE:.*]] = memref.alloc
// CHECK-NEXT: memref.copy %[[VIEW]], %[[LATE]]
// CHECK-NEXT: memref.dealloc %[[EARLY]]
// CHECK:      scf.for
// CHECK:        %[[INNER:.*]] = func.call @twice
// CHECK:        memref.dealloc %[[INNER]]
// CHECK:      %[[RESULT:.*]] = call @twice
// CHECK-NEXT: memref.dealloc %[[LATE]]
// CHECK-NEXT: return %[[RESULT]]
func.func @main(%x: !row) -> !row {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %late = memref.alloc() : !row
  %early = call @twice(%x) : (!row) -> !row
  %view = memref.cast %early : !row to memref<?xf32>
  memref.copy %view, %late : memref<?xf32> to !row
  scf.for %i = %c0 to %c3 step %c1 {
    %inner = func.call @twice(%late) : (!row) -> !row
    memref.copy %inner, %late : !row to !row
  }
  %result = call @twice(%late) : (!row) -> !row
  return %result : !row
}
