// A padded convolution is one kernel with tiles in workgroup memory. It has no buffer but its operands.
// RUN: %tools/launches 1 %s --preset tiled
// RUN: passlight buffers %s --preset tiled | grep -c 'buffer .*, device$' | grep -x 3
// RUN: passlight trace %s --preset tiled --dump %t.stages > /dev/null
// RUN: cat %t.stages/*-name-kernels.mlir | FileCheck %s
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset tiled
// CHECK: gpu.launch {{.*}}@conv_3x3_relu_l{{[0-9]+}}
// CHECK-SAME: workgroup(
// CHECK: vector.outerproduct
!image = tensor<1x7x7x8xf32>
!padded = tensor<1x9x9x8xf32>
!filter = tensor<3x3x8x8xf32>

func.func @layer(%image: !image, %filter: !filter) -> !image {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %image low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%n: index, %h: index, %w: index, %c: index):
    tensor.yield %zero : f32
  } : !image to !padded
  %zeros = arith.constant dense<0.0> : !image
  %sums = linalg.conv_2d_nhwc_hwcf ins(%padded, %filter : !padded, !filter) outs(%zeros : !image) -> !image
  %result = arith.maximumf %sums, %zeros : !image
  return %result : !image
}
