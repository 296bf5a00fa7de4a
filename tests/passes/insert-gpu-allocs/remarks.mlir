// RUN: passlight-opt %s --insert-gpu-allocs=client-api=opencl --verify-diagnostics -o /dev/null

#tiled = affine_map<(i) -> (i floordiv 4, i mod 4)>

module attributes {gpu.container_module} {
  // expected-remark @+2 {{%arg0 is staged on the device: copied in, not copied back}}
  // expected-remark @+1 {{%arg1 stays in host memory: its layout is not strided}}
  func.func @decisions(%in: memref<8xi32>, %odd: memref<8xi32, #tiled>) {
    %c1 = arith.constant 1 : index
    // expected-remark @+1 {{%alloc moves to device memory: only kernels touch it}}
    %local = memref.alloc() : memref<8xi32>
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
               threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
      %x = memref.load %in[%tx] : memref<8xi32>
      %y = memref.load %odd[%tx] : memref<8xi32, #tiled>
      memref.store %x, %local[%tx] : memref<8xi32>
      gpu.terminator
    }
    return
  }

  gpu.module @kernels {
    gpu.func @kernel(%m: memref<8xi32>) kernel {
      gpu.return
    }
  }

  func.func @too_late(%m: memref<8xi32>) {
    %c1 = arith.constant 1 : index
    // expected-remark @+1 {{run insert-gpu-allocs before gpu-kernel-outlining}}
    gpu.launch_func @kernels::@kernel blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%m : memref<8xi32>)
    return
  }
}
