// RUN: passlight-opt %s --lower-kernels --allow-unregistered-dialect --verify-diagnostics

gpu.module @kernels {
  gpu.func @kernel(%m: memref<8xf32>) kernel {
    // expected-error @+1 {{there is no lowering for 'other.op' in a kernel for cpu}}
    "other.op"(%m) : (memref<8xf32>) -> ()
    gpu.return
  }
}
