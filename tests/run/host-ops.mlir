// Hand-written host code: tokens, memset, strided copies and an outlined kernel.
// RUN: %with-test-driver %tools/same-everywhere %t %s
// RUN: passlight run %s --device cpu | FileCheck %s

// CHECK: ( 1, 5, 1, 6, 1, 7, 1, 8 )
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @add_id(%m: memref<4xi32>) kernel {
      %x = gpu.thread_id x
      %id = arith.index_cast %x : index to i32
      %old = memref.load %m[%x] : memref<4xi32>
      %new = arith.addi %old, %id : i32
      memref.store %new, %m[%x] : memref<4xi32>
      gpu.return
    }
  }
  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %one = arith.constant 1 : i32
    %five = arith.constant 5 : i32
    %host = memref.alloc() : memref<8xi32>
    linalg.fill ins(%one : i32) outs(%host : memref<8xi32>)
    %odd = memref.subview %host[1] [4] [2] : memref<8xi32> to memref<4xi32, strided<[2], offset: 1>>
    %t0 = gpu.wait async
    %device, %t1 = gpu.alloc async [%t0] () : memref<4xi32>
    %t2 = gpu.memset async [%t1] %device, %five : memref<4xi32>, i32
    %t3 = gpu.launch_func async [%t2] @kernels::@add_id blocks in (%c1, %c1, %c1) threads in (%c4, %c1, %c1) args(%device : memref<4xi32>)
    %t4 = gpu.memcpy async [%t3] %odd, %device : memref<4xi32, strided<[2], offset: 1>>, memref<4xi32>
    %t5 = gpu.dealloc async [%t4] %device : memref<4xi32>
    gpu.wait [%t5]
    %all = vector.load %host[%c0] : memref<8xi32>, vector<8xi32>
    vector.print %all : vector<8xi32>
    return
  }
}
