// RUN: passlight-opt %s --find-parallel-loops --verify-diagnostics | FileCheck %s
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset offload

// CHECK-LABEL: @apart(
func.func private @apart(%from: memref<4096xi32>, %to: memref<4096xi32>) {
  // CHECK-NEXT: affine.parallel
  affine.for %i = 1 to 4096 {
    %x = affine.load %from[%i - 1] : memref<4096xi32>
    affine.store %x, %to[%i] : memref<4096xi32>
  }
  return
}

// CHECK-LABEL: @together(
func.func private @together(%from: memref<4096xi32>, %to: memref<4096xi32>) {
  // CHECK-NEXT: affine.for
  // expected-remark @+1 {{may overlap another one}}
  affine.for %i = 1 to 4096 {
    %x = affine.load %from[%i - 1] : memref<4096xi32>
    affine.store %x, %to[%i] : memref<4096xi32>
  }
  return
}

func.func private @relay(%a: memref<4096xi32>, %b: memref<4096xi32>) {
  call @together(%a, %b) : (memref<4096xi32>, memref<4096xi32>) -> ()
  return
}

// CHECK-LABEL: @main(
func.func @main(%a: memref<4096xi32>, %b: memref<4096xi32>, %c: memref<4096xi32>) {
  call @apart(%a, %b) : (memref<4096xi32>, memref<4096xi32>) -> ()
  call @apart(%b, %a) : (memref<4096xi32>, memref<4096xi32>) -> ()
  call @relay(%c, %c) : (memref<4096xi32>, memref<4096xi32>) -> ()

  %view = memref.expand_shape %a [[0, 1]] output_shape [1, 4096] : memref<4096xi32> into memref<1x4096xi32>
  // CHECK: affine.for
  // expected-remark @+1 {{may overlap another one}}
  affine.for %i = 1 to 4096 {
    %x = affine.load %view[0, %i - 1] : memref<1x4096xi32>
    affine.store %x, %a[%i] : memref<4096xi32>
  }
  // CHECK: affine.for
  // expected-remark @+1 {{vector accesses may overlap}}
  affine.for %i = 0 to 1000 {
    %x = affine.vector_load %b[%i * 4] : memref<4096xi32>, vector<4xi32>
    affine.vector_store %x, %b[%i * 4 + 5] : memref<4096xi32>, vector<4xi32>
  }
  // CHECK: scf.parallel
  scf.forall (%i) in (8) {
    %x = arith.index_cast %i : index to i32
    memref.store %x, %b[%i] : memref<4096xi32>
  }
  return
}
