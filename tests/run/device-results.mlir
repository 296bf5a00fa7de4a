// A result may be left on the device. A memset of more than its first piece fills all of it.
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset offload
// RUN: %with-test-driver passlight run %s --device cuda --repeat 0 --save %t.saved
// RUN: od -An -v -td4 -j128 -w4 %t.saved/result-0.npy | uniq -c | FileCheck %s

// CHECK:      1 5
// CHECK-NEXT: 50000 7
func.func @main() -> memref<50001xi32> {
  %c1 = arith.constant 1 : index
  %five = arith.constant 5 : i32
  %seven = arith.constant 7 : i32
  %buffer = gpu.alloc () : memref<50001xi32>
  gpu.memset %buffer, %seven : memref<50001xi32>, i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%x, %y, %z) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    memref.store %five, %buffer[%x] : memref<50001xi32>
    gpu.terminator
  }
  return %buffer : memref<50001xi32>
}
