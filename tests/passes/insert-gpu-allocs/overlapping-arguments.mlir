// Arguments that overlap, even only through a third or as views of bytes, still act as one memory.
// RUN: passlight-opt %s --insert-gpu-allocs='client-api=opencl' -o %t.once
// RUN: FileCheck %s < %t.once
// RUN: passlight-opt %t.once --insert-gpu-allocs='client-api=opencl' | diff %t.once -
// RUN: %with-test-driver %tools/same-everywhere %t %s -p 'insert-gpu-allocs{client-api=opencl}'

// CHECK-LABEL: func.func private @chain
// CHECK-COUNT-3: memref.extract_aligned_pointer_as_index
func.func private @chain(%a: memref<8xi32, strided<[?], offset: ?>>, %b: memref<8xi32, strided<[?], offset: ?>>,
                         %c: memref<8xi32, strided<[?], offset: ?>>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    scf.for %i = %c0 to %c8 step %c1 {
      %x = memref.load %a[%i] : memref<8xi32, strided<[?], offset: ?>>
      %y = memref.load %b[%i] : memref<8xi32, strided<[?], offset: ?>>
      %sum = arith.addi %x, %y : i32
      memref.store %sum, %c[%i] : memref<8xi32, strided<[?], offset: ?>>
      memref.store %x, %b[%i] : memref<8xi32, strided<[?], offset: ?>>
    }
    gpu.terminator
  }
  return
}

func.func private @at(%bytes: memref<1024xi8>, %shift: index) -> memref<8xi32, strided<[?], offset: ?>> {
  %view = memref.view %bytes[%shift][] : memref<1024xi8> to memref<8xi32>
  %any = memref.cast %view : memref<8xi32> to memref<8xi32, strided<[?], offset: ?>>
  return %any : memref<8xi32, strided<[?], offset: ?>>
}

func.func @main(%m: memref<64xi32>, %other: memref<64xi32>, %bytes: memref<1024xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c100 = arith.constant 100 : index
  %c128 = arith.constant 128 : index
  %c156 = arith.constant 156 : index
  %low = memref.subview %m[%c0] [8] [%c1] : memref<64xi32> to memref<8xi32, strided<[?], offset: ?>>
  %next = memref.subview %m[%c1] [8] [%c1] : memref<64xi32> to memref<8xi32, strided<[?], offset: ?>>
  %wide = memref.subview %m[%c2] [8] [%c2] : memref<64xi32> to memref<8xi32, strided<[?], offset: ?>>
  %apart = memref.subview %other[%c0] [8] [%c1] : memref<64xi32> to memref<8xi32, strided<[?], offset: ?>>
  call @chain(%low, %wide, %next) : (memref<8xi32, strided<[?], offset: ?>>, memref<8xi32, strided<[?], offset: ?>>, memref<8xi32, strided<[?], offset: ?>>) -> ()
  call @chain(%low, %apart, %low) : (memref<8xi32, strided<[?], offset: ?>>, memref<8xi32, strided<[?], offset: ?>>, memref<8xi32, strided<[?], offset: ?>>) -> ()

  %first = call @at(%bytes, %c100) : (memref<1024xi8>, index) -> memref<8xi32, strided<[?], offset: ?>>
  %middle = call @at(%bytes, %c128) : (memref<1024xi8>, index) -> memref<8xi32, strided<[?], offset: ?>>
  %last = call @at(%bytes, %c156) : (memref<1024xi8>, index) -> memref<8xi32, strided<[?], offset: ?>>
  call @chain(%first, %last, %middle) : (memref<8xi32, strided<[?], offset: ?>>, memref<8xi32, strided<[?], offset: ?>>, memref<8xi32, strided<[?], offset: ?>>) -> ()
  return
}
