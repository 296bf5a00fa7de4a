// RUN: passlight-opt %s --transform-script=file=%S/Inputs/tile.mlir | FileCheck %s
// RUN: passlight run %s -p 'transform-script{file=%S/Inputs/tile.mlir}' --device cpu --check 2>&1 | FileCheck %s --check-prefix=RESULT
// RESULT: Check: same
// RUN: %tools/status 1 passlight trace %s -p 'transform-script{file=%t.missing}' | FileCheck %s --check-prefix=MISSING
// MISSING: cannot read {{.*}}.missing: No such file
// RUN: sed s/transform.yield/transform.yeld/ %S/Inputs/tile.mlir > %t.typo
// RUN: %tools/status 1 passlight trace %s -p 'transform-script{file=%t.typo}' | FileCheck %s --check-prefix=TYPO
// TYPO: .typo:6:5: custom op 'transform.yeld' is unknown
// RUN: %tools/status 1 passlight trace %s -p 'transform-script{file=%S/Inputs/stale.mlir}' | FileCheck %s --check-prefix=STALE
// STALE: uses a handle invalidated by a previously executed transform op
// RUN: passlight run %s -p 'transform-script{file=%S/Inputs/stale.mlir disable-expensive-checks}' --device cpu --check 2>&1 | FileCheck %s --check-prefix=RESULT

// CHECK: scf.for
// CHECK:   linalg.matmul ins(%{{.*}} : tensor<2x6xf32>, tensor<6x6xf32>)
func.func @f(%a: tensor<6x6xf32>, %b: tensor<6x6xf32>, %c: tensor<6x6xf32>) -> tensor<6x6xf32> {
  %product = linalg.matmul ins(%a, %b : tensor<6x6xf32>, tensor<6x6xf32>) outs(%c : tensor<6x6xf32>) -> tensor<6x6xf32>
  return %product : tensor<6x6xf32>
}
