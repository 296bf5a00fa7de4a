// RUN: passlight-opt %s --lower-kernels --verify-diagnostics | mlir-opt | FileCheck %s --check-prefixes=CHECK,CPU
// RUN: passlight-opt %s --lower-kernels=target=spirv --lower-kernels | mlir-opt | FileCheck %s --check-prefixes=CHECK,SPIRV
// RUN: passlight-opt %s --lower-kernels=target=nvvm | mlir-opt | FileCheck %s --check-prefixes=CHECK,NVVM
// RUN: not passlight-opt %s --lower-kernels=target=z80 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// UNKNOWN: unknown target 'z80': expected cpu, spirv or nvvm
module attributes {gpu.container_module} {
  // CPU: passlight.target = "cpu"
  // SPIRV: passlight.target = "spirv"
  // NVVM: passlight.target = "nvvm"
  gpu.module @kernels {
    // CPU: llvm.func {{.*}}@copy(%arg0: !llvm.ptr, %arg1: !llvm.ptr {llvm.readonly}, {{.*}}%arg6: !llvm.ptr {llvm.writeonly}
    // SPIRV: llvm.func spir_kernelcc @copy(%arg0: !llvm.ptr<1>, %arg1: !llvm.ptr<1> {llvm.readonly}
    // SPIRV: llvm.call spir_funccc @_Z12get_local_idj
    // NVVM: nvvm.read.ptx.sreg.tid.x
    gpu.func @copy(%from: memref<8xf32>, %to: memref<8xf32>) kernel {
      %x = gpu.thread_id x
      %v = affine.load %from[symbol(%x)] : memref<8xf32>
      memref.store %v, %to[%x] : memref<8xf32>
      gpu.return
    }
  }

  // CHECK: func.func @host
  // CHECK: gpu.launch_func {{.*}} args(%arg0 : memref<8xf32>
  func.func @host(%a: memref<8xf32>, %b: memref<8xf32>) {
    %c1 = arith.constant 1 : index
    gpu.launch_func @kernels::@copy blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%a : memref<8xf32>, %b : memref<8xf32>)
    // expected-remark @+1 {{this kernel is not lowered: run gpu-kernel-outlining first}}
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
               threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
      gpu.terminator
    }
    return
  }
}
