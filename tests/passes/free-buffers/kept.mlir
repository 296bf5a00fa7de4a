// Buffers that outlive the function, or that it frees itself, get no second free.
// RUN: %tools/keeps-results %s free-buffers | FileCheck %s --implicit-check-not=memref.dealloc
!row = memref<8xf32>

// CHECK: memref.dealloc
func.func @main(%x: !row, %which: i1) -> !row {
  %a = memref.alloc() : !row
  %own = memref.alloc() : !row
  memref.copy %x, %own : !row to !row
  linalg.add ins(%x, %own : !row, !row) outs(%a : !row)
  memref.dealloc %own : !row
  %either = arith.select %which, %a, %x : !row
  return %either : !row
}
