// Two layers share one fill, and each is still one kernel with its bias and activation.
// RUN: %tools/keeps-results %s convert-elementwise-to-linalg,fuse-elementwise,fuse-epilogues | FileCheck %s
// RUN: %tools/launches 2 %s --preset tiled
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset tiled
// RUN: sed s/f32/f16/g %s > %t.f16.mlir && %with-test-driver %tools/same-everywhere %t %t.f16.mlir --preset tiled
// RUN: sed s/f32/bf16/g %s > %t.bf16.mlir && %with-test-driver %tools/same-everywhere %t %t.bf16.mlir --preset tiled
// CHECK: %[[FIRST_START:.*]] = linalg.fill
// CHECK: %[[FIRST:.*]] = linalg.matmul {{.*}} outs(%[[FIRST_START]]
// CHECK: linalg.generic {{.*}} outs(%[[FIRST]]
// CHECK: %[[SECOND_START:.*]] = linalg.fill
// CHECK: %[[SECOND:.*]] = linalg.matmul {{.*}} outs(%[[SECOND_START]]
// CHECK: linalg.generic {{.*}} outs(%[[SECOND]]
!rows = tensor<19x24xf32>
!square = tensor<24x24xf32>

func.func @layers(%x: !rows, %w: !square, %bias: tensor<24xf32>) -> !rows {
  %zero = arith.constant 0.0 : f32
  %floor = arith.constant dense<0.0> : !rows
  %empty = tensor.empty() : !rows
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !rows) -> !rows
  %wide = linalg.broadcast ins(%bias : tensor<24xf32>) outs(%empty : !rows) dimensions = [0]
  %a = linalg.matmul ins(%x, %w : !rows, !square) outs(%zeros : !rows) -> !rows
  %b = arith.addf %a, %wide : !rows
  %c = arith.maximumf %b, %floor : !rows
  %d = linalg.matmul ins(%c, %w : !rows, !square) outs(%zeros : !rows) -> !rows
  %e = arith.subf %d, %wide : !rows
  return %e : !rows
}
