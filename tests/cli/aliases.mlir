// RUN: passlight buffers %s | FileCheck %s
// RUN: passlight buffers %s --json | FileCheck %s --check-prefix=JSON

// CHECK-LABEL: Aliases in @views
// CHECK-NEXT: %low and %high are disjoint: one has bytes 0 to 31, and the other bytes 32 to 63
// CHECK-NEXT: %low and %odd must alias: both have byte 4
// CHECK-NEXT: %low and %even must alias: they meet within bytes 0 to 31
// CHECK-NEXT: %low and %some may alias: they are views of one buffer, at places known only at run time
// CHECK:      %odd and %even are disjoint: each lies in the other's gaps
// CHECK:      %a and %b may alias: both come from outside the function
// JSON:      "name": "%high",
// JSON:      "byte_offset": 32,
// JSON-NEXT: "byte_span": 32
func.func @views(%a: memref<16xf32>, %b: memref<16xf32>, %i: index) {
  %low = memref.subview %a[0] [8] [1] : memref<16xf32> to memref<8xf32, strided<[1]>>
  %high = memref.subview %a[8] [8] [1] : memref<16xf32> to memref<8xf32, strided<[1], offset: 8>>
  %odd = memref.subview %a[1] [8] [2] : memref<16xf32> to memref<8xf32, strided<[2], offset: 1>>
  %even = memref.subview %a[0] [8] [2] : memref<16xf32> to memref<8xf32, strided<[2]>>
  %some = memref.subview %a[%i] [2] [1] : memref<16xf32> to memref<2xf32, strided<[1], offset: ?>>
  memref.copy %low, %high : memref<8xf32, strided<[1]>> to memref<8xf32, strided<[1], offset: 8>>
  return
}

// CHECK-LABEL: What one-shot-bufferize will do
func.func @tensors(%t: tensor<4xf32>, %x: f32, %i: index) -> (tensor<4xf32>, f32) {
  // CHECK-NEXT: [[@LINE+1]] tensor.insert copies %t: tensor.extract still reads the old contents (line [[@LINE+4]])
  %first = tensor.insert %x into %t[%i] : tensor<4xf32>
  // CHECK-NEXT: [[@LINE+1]] tensor.insert writes %first in place
  %second = tensor.insert %x into %first[%i] : tensor<4xf32>
  %old = tensor.extract %t[%i] : tensor<4xf32>
  return %second, %old : tensor<4xf32>, f32
}
