// A slice is printed from a copy of its own, as after upstream's bufferization.
// RUN: passlight run %s --device cpu | FileCheck %s
// RUN: passlight run %s --device cpu --preset offload | FileCheck %s
// CHECK: sizes = [2, 2] strides = [2, 1]

func.func private @printMemrefF32(tensor<*xf32>)
func.func @main() {
  %numbers = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %left = tensor.extract_slice %numbers[0, 0] [2, 2] [1, 1] : tensor<2x3xf32> to tensor<2x2xf32>
  %any = tensor.cast %left : tensor<2x2xf32> to tensor<*xf32>
  call @printMemrefF32(%any) : (tensor<*xf32>) -> ()
  return
}
