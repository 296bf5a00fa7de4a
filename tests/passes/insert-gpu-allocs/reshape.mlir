// A reshape keeps the shape that it was made with, whatever is stored in its shape operand later.
// RUN: %with-test-driver %tools/same-everywhere %t %s -p 'insert-gpu-allocs{client-api=opencl}'

func.func @main(%m: memref<16xi32>) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %seven = arith.constant 7 : i32
  %shape = memref.alloca() : memref<2xindex>
  memref.store %c2, %shape[%c0] : memref<2xindex>
  memref.store %c8, %shape[%c1] : memref<2xindex>
  %rows = memref.reshape %m(%shape) : (memref<16xi32>, memref<2xindex>) -> memref<?x?xi32>
  memref.store %c2, %shape[%c1] : memref<2xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    memref.store %seven, %rows[%c1, %tx] : memref<?x?xi32>
    gpu.terminator
  }
  return
}
