// A view may run backwards. Upstream's lowering marks every address `nuw`, which LLVM's optimizer
// takes to mean that the rows below lie after the first, and so cannot be those that are written.
// RUN: passlight run %s --device cpu | FileCheck %s
// RUN: passlight run %s --device cpu --preset offload --check | FileCheck %s
// CHECK: ( 116, 78 )

func.func private @number(%flat: memref<240xi32>) attributes {no_inline} {
  affine.for %i = 0 to 240 {
    %value = arith.index_cast %i : index to i32
    affine.store %value, %flat[%i] : memref<240xi32>
  }
  return
}

func.func @main() {
  %flat = memref.alloc() : memref<240xi32>
  call @number(%flat) : (memref<240xi32>) -> ()
  %rows = memref.reinterpret_cast %flat to offset: [154], sizes: [4, 38], strides: [-38, 1]
      : memref<240xi32> to memref<4x38xi32, strided<[-38, 1], offset: 154>>
  affine.for %j = 0 to 37 {
    affine.for %i = 1 to 3 {
      %value = affine.load %rows[%i, 0] : memref<4x38xi32, strided<[-38, 1], offset: 154>>
      affine.store %value, %flat[%i + %j - (%j floordiv 36) * 36] : memref<240xi32>
    }
  }
  %one = arith.constant 1 : index
  %pair = vector.load %flat[%one] : memref<240xi32>, vector<2xi32>
  vector.print %pair : vector<2xi32>
  memref.dealloc %flat : memref<240xi32>
  return
}
