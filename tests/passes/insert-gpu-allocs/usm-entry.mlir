// The runner gives such an entry arguments that the device can reach.
// RUN: %tools/keeps-results %s 'func.func(insert-gpu-allocs{client-api=opencl is-usm-args})' | not grep gpu.alloc
// RUN: %with-test-driver %tools/same-everywhere %t %s -p 'insert-gpu-allocs{client-api=opencl is-usm-args}'

func.func @main(%m: memref<8xi32>) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %x = memref.load %m[%tx] : memref<8xi32>
    memref.store %x, %m[%c1] : memref<8xi32>
    gpu.terminator
  }
  return
}
