// Many arguments that may overlap share one allocation, and those that do still act as one memory.
// RUN: passlight-opt %s --insert-gpu-allocs='client-api=opencl' -o %t.once
// RUN: FileCheck %s < %t.once
// RUN: passlight-opt %t.once --insert-gpu-allocs='client-api=opencl' | diff %t.once -
// RUN: %with-test-driver %tools/same-everywhere %t %s -p 'insert-gpu-allocs{client-api=opencl}'
// RUN: passlight buffers %s -p 'insert-gpu-allocs{client-api=opencl}'
// RUN: passlight run %s -p 'insert-gpu-allocs{client-api=opencl}' --device cpu --sanitize

!row = memref<8xi32, strided<[?], offset: ?>>

// CHECK-LABEL: func.func private @chain
// CHECK: gpu.alloc
// CHECK-NOT: gpu.alloc
// CHECK-LABEL: func.func private @at
func.func private @chain(%a: !row, %b: !row, %c: !row, %d: !row, %e: !row, %f: !row, %g: !row,
                         %h: !row, %k: !row) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    scf.for %i = %c0 to %c8 step %c1 {
      %a0 = memref.load %a[%i] : !row
      %b0 = memref.load %b[%i] : !row
      %sum = arith.addi %a0, %b0 : i32
      memref.store %sum, %c[%i] : !row
      %d0 = memref.load %d[%i] : !row
      %e0 = memref.load %e[%i] : !row
      %f0 = arith.addi %d0, %e0 : i32
      memref.store %f0, %f[%i] : !row
      %g0 = memref.load %g[%i] : !row
      %h0 = memref.load %h[%i] : !row
      %k0 = arith.addi %g0, %h0 : i32
      memref.store %k0, %k[%i] : !row
    }
    gpu.terminator
  }
  return
}

func.func private @at(%bytes: memref<1024xi8>, %shift: index) -> !row {
  %view = memref.view %bytes[%shift][] : memref<1024xi8> to memref<8xi32>
  %any = memref.cast %view : memref<8xi32> to !row
  return %any : !row
}

func.func @main(%m: memref<64xi32>, %other: memref<64xi32>, %bytes: memref<1024xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c100 = arith.constant 100 : index
  %c128 = arith.constant 128 : index
  %c156 = arith.constant 156 : index
  %c900 = arith.constant 900 : index
  %low = memref.subview %m[%c0] [8] [%c1] : memref<64xi32> to !row
  %next = memref.subview %m[%c1] [8] [%c1] : memref<64xi32> to !row
  %wide = memref.subview %m[%c2] [8] [%c2] : memref<64xi32> to !row
  %apart = memref.subview %other[%c0] [8] [%c1] : memref<64xi32> to !row
  %first = call @at(%bytes, %c100) : (memref<1024xi8>, index) -> !row
  %middle = call @at(%bytes, %c128) : (memref<1024xi8>, index) -> !row
  %last = call @at(%bytes, %c156) : (memref<1024xi8>, index) -> !row
  %far = call @at(%bytes, %c900) : (memref<1024xi8>, index) -> !row
  call @chain(%low, %wide, %next, %last, %first, %middle, %next, %far, %apart)
      : (!row, !row, !row, !row, !row, !row, !row, !row, !row) -> ()
  call @chain(%far, %apart, %far, %far, %middle, %first, %wide, %last, %low)
      : (!row, !row, !row, !row, !row, !row, !row, !row, !row) -> ()
  return
}
