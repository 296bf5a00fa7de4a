// The facts of one launch would be wrong at the other.
// RUN: %tools/keeps-results %s lower-kernels,propagate-abi-knowledge | FileCheck %s --implicit-check-not=noalias
// RUN: %with-test-driver %tools/same-everywhere %t %s -p lower-kernels,propagate-abi-knowledge
// RUN: passlight-opt %s --propagate-abi-knowledge 2>&1 | grep 'run lower-kernels first'
// CHECK: llvm.align = 16

!any = memref<?xi32, strided<[?], offset: ?>>

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @feed(%in: !any, %out: !any) kernel {
      %c1 = arith.constant 1 : index
      %x = memref.load %in[%c1] : !any
      %y = arith.addi %x, %x : i32
      memref.store %y, %out[%c1] : !any
      %again = memref.load %in[%c1] : !any
      %z = arith.addi %again, %y : i32
      memref.store %z, %out[%c1] : !any
      gpu.return
    }
  }

  func.func @main(%m: memref<8xi32>) {
    %c1 = arith.constant 1 : index
    %a = gpu.alloc () : memref<8xi32>
    %b = gpu.alloc () : memref<8xi32>
    gpu.memcpy %a, %m : memref<8xi32>, memref<8xi32>
    gpu.memcpy %b, %m : memref<8xi32>, memref<8xi32>
    %x = memref.cast %a : memref<8xi32> to !any
    %y = memref.cast %b : memref<8xi32> to !any
    %odd = memref.subview %b[1] [4] [2] : memref<8xi32> to memref<4xi32, strided<[2], offset: 1>>
    %z = memref.cast %odd : memref<4xi32, strided<[2], offset: 1>> to !any
    gpu.launch_func @kernels::@feed blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%x : !any, %y : !any)
    gpu.launch_func @kernels::@feed blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%z : !any, %z : !any)
    gpu.memcpy %m, %b : memref<8xi32>, memref<8xi32>
    return
  }
}
