// A tensor is a value, so no iteration sees what another has inserted into it.
// RUN: passlight run %s --device cpu | FileCheck %s
// RUN: passlight run %s --device cpu --preset offload --check | FileCheck %s
// RUN: passlight run %s --device cpu --sanitize | FileCheck %s
// RUN: passlight bisect %s -p lower-affine,convert-scf-to-cf
// RUN: passlight-opt %s --decompose-tensor-ops --decompose-tensor-ops | grep -c alloc_tensor | grep -x 2
// CHECK-COUNT-2: ( 9, 1, 1, 1 )

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %one = arith.constant 1 : i32
  %nine = arith.constant 9 : i32
  %empty = tensor.empty() : tensor<4xi32>
  %out = memref.alloca() : memref<4xi32>

  %ones = linalg.fill ins(%one : i32) outs(%empty : tensor<4xi32>) -> tensor<4xi32>
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    %own = tensor.insert %nine into %ones[%i] : tensor<4xi32>
    %first = tensor.extract %own[%c0] : tensor<4xi32>
    memref.store %first, %out[%i] : memref<4xi32>
  }
  %parallel = vector.load %out[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %parallel : vector<4xi32>

  %more = tensor.splat %one : tensor<8xi32>
  affine.for %i = 0 to 4 {
    %half = tensor.extract_slice %more[0] [4] [1] : tensor<8xi32> to tensor<4xi32>
    %own = tensor.insert %nine into %half[%i] : tensor<4xi32>
    %first = tensor.extract %own[%c0] : tensor<4xi32>
    affine.store %first, %out[%i] : memref<4xi32>
  }
  %affine = vector.load %out[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %affine : vector<4xi32>
  return
}
