// A constant can be printed as an unranked tensor, also after a partial bufferization.
// RUN: passlight run %s --device cpu | FileCheck %s
// RUN: passlight run %s --device cpu --preset offload | FileCheck %s
// RUN: passlight bisect %s -p canonicalize,one-shot-bufferize
// CHECK: [1, 2]

func.func private @printMemrefF32(tensor<*xf32>)
func.func @main() {
  %numbers = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %any = tensor.cast %numbers : tensor<2xf32> to tensor<*xf32>
  call @printMemrefF32(%any) : (tensor<*xf32>) -> ()
  call @printMemrefF32(%any) : (tensor<*xf32>) -> ()
  return
}
