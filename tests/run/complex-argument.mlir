// Intel's compiler drops a kernel that takes a struct, and reports success.
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset offload

func.func @f(%values: memref<8xcomplex<f32>>, %re: f32, %im: f32) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %factor = complex.create %re, %im : complex<f32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%x, %y, %z) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %value = memref.load %values[%x] : memref<8xcomplex<f32>>
    %product = complex.mul %value, %factor : complex<f32>
    memref.store %product, %values[%x] : memref<8xcomplex<f32>>
    gpu.terminator
  }
  return
}
