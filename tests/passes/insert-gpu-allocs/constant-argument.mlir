// A constant may be passed to a function whose kernel looks as if it could write it.
// RUN: %with-test-driver %tools/same-everywhere %t %s -p 'insert-gpu-allocs{client-api=opencl}'

memref.global "private" constant @table : memref<2xi32> = dense<[3, 1]>

func.func private @lookup(%m: memref<2xi32>, %i: index) -> i32 {
  %x = memref.load %m[%i] : memref<2xi32>
  return %x : i32
}

func.func private @copy(%from: memref<2xi32>, %to: memref<2xi32>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %x = func.call @lookup(%from, %tx) : (memref<2xi32>, index) -> i32
    memref.store %x, %to[%tx] : memref<2xi32>
    gpu.terminator
  }
  return
}

func.func @main(%out: memref<2xi32>) {
  %table = memref.get_global @table : memref<2xi32>
  call @copy(%table, %out) : (memref<2xi32>, memref<2xi32>) -> ()
  return
}
