// Every launch of a kernel gets the new block size, and so do the attributes that state it.
// RUN: %tools/keeps-results %s swap-thread-axes | FileCheck %s

// CHECK: workgroup_size = [8, 32, 1]
// CHECK: gpu.thread_id y
// CHECK: gpu.thread_id x
// CHECK-COUNT-2: threads in (%c8, %c32, %c1)
module attributes {gpu.container_module} {
  gpu.module @kernels {
    func.func @square(%x: f32) -> f32 {
      %square = arith.mulf %x, %x : f32
      return %square : f32
    }
    gpu.func @squares(%a: memref<256xf32>, %pitch: index) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 8, 1]>} {
      %i = gpu.thread_id x
      %j = gpu.thread_id y
      %start = arith.muli %i, %pitch : index
      %at = arith.addi %start, %j : index
      %x = memref.load %a[%at] : memref<256xf32>
      %square = func.call @square(%x) : (f32) -> f32
      memref.store %square, %a[%at] : memref<256xf32>
      gpu.return
    }
  }
  func.func @main(%a: memref<256xf32>, %b: memref<256xf32>) {
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %c32 = arith.constant 32 : index
    gpu.launch_func @kernels::@squares blocks in (%c1, %c1, %c1) threads in (%c32, %c8, %c1) args(%a : memref<256xf32>, %c8 : index)
    gpu.launch_func @kernels::@squares blocks in (%c1, %c1, %c1) threads in (%c32, %c8, %c1) args(%b : memref<256xf32>, %c8 : index)
    return
  }
}
