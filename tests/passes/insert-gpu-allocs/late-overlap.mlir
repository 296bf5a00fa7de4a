// An argument may overlap two globals, one of which is named only after the first kernel.
// RUN: %with-test-driver %tools/same-everywhere %t %s -p 'insert-gpu-allocs{client-api=opencl}'

memref.global "private" @g : memref<8xi32> = dense<1>
memref.global "private" @h : memref<8xi32> = dense<2>

func.func @main(%argument: memref<8xi32>) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %g = memref.get_global @g : memref<8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %x = memref.load %g[%tx] : memref<8xi32>
    %y = arith.addi %x, %x : i32
    memref.store %y, %g[%tx] : memref<8xi32>
    gpu.terminator
  }
  %h = memref.get_global @h : memref<8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %x = memref.load %h[%tx] : memref<8xi32>
    %y = arith.addi %x, %x : i32
    memref.store %y, %h[%tx] : memref<8xi32>
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %x = memref.load %h[%tx] : memref<8xi32>
    %y = arith.addi %x, %x : i32
    memref.store %y, %argument[%tx] : memref<8xi32>
    gpu.terminator
  }
  return
}
