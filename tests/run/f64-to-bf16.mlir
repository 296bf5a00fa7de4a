// An f64 is rounded to the nearest bf16, and to the even one at a tie, though SPIR-V has no bf16.
// RUN: passlight run %s | FileCheck %s
// RUN: %with-test-driver passlight run %s --device level-zero | FileCheck %s
// CHECK: ( 1.00781, 1, -1.01562, inf )

memref.global constant @numbers : memref<4xf64> = dense<[1.004, 1.00390625, -1.01171875, 1.0e300]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %numbers = memref.get_global @numbers : memref<4xf64>
  %shared = gpu.alloc host_shared () : memref<4xf64>
  memref.copy %numbers, %shared : memref<4xf64> to memref<4xf64>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%x, %y, %z) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %wide = memref.load %shared[%x] : memref<4xf64>
    %short = arith.truncf %wide : f64 to bf16
    %back = arith.extf %short : bf16 to f64
    memref.store %back, %shared[%x] : memref<4xf64>
    gpu.terminator
  }
  %all = vector.load %shared[%c0] : memref<4xf64>, vector<4xf64>
  vector.print %all : vector<4xf64>
  gpu.dealloc %shared : memref<4xf64>
  return
}
