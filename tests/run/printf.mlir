// A kernel prints.
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset offload
// RUN: passlight run %s --device cpu | FileCheck %s

// CHECK: 42 and -3
func.func @main() {
  %c1 = arith.constant 1 : index
  %answer = arith.constant 42 : i32
  %small = arith.constant -3 : i8
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    gpu.printf "%d and %d\n", %answer, %small : i32, i8
    gpu.terminator
  }
  return
}
