def DistributeXeGpu : Pass<"distribute-xegpu", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Divide the tiles of XeGPU kernels among subgroups and lanes";
  let description = [{
    A step of `lower-kernels` for GPUs. It takes a kernel at workgroup or subgroup level to lane level, and needs no
    `lane_layout`. For the first of those steps it runs upstream's `xegpu-wg-to-sg-distribute`. See [Subgroups and XeGPU](subgroups.md#xegpu-on-a-gpu).

    ```mlir
    // Before
    %a = xegpu.load_nd %desc[%m, %k] : !xegpu.tensor_desc<8x16xf16> -> vector<8x16xf16>
    %d = xegpu.dpas %a, %b : vector<8x16xf16>, vector<16x16xf16> -> vector<8x16xf32>
    ```

    ```mlir
    // After
    %a = xegpu.load_nd %desc[%m, %k] : !xegpu.tensor_desc<8x16xf16> -> vector<8xf16>
    %d = xegpu.dpas %a, %b : vector<8xf16>, vector<16xf16> -> vector<8xf32>
    ```
  }];
  let options = [
    Option<"stopsAtSubgroups", "subgroups-only", "bool", "false", "Only divide a workgroup's tiles among its subgroups">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
                           "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect"];
}

def EmulateXeGpu : Pass<"emulate-xegpu", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Express XeGPU and XeVM ops with plain loads, shuffles and multiply-adds";
  let description = [{
    A step of `lower-kernels`. It gives each op the meaning that it has at the kernel's own level, without
    upstream's distribution passes, so that those can be checked. See [Subgroups and XeGPU](subgroups.md).
  }];
  let options = [
    Option<"onHost", "on-host", "bool", "false",
           "For the CPU, which also has named barriers, and room for tiles of any size">,
    Option<"native", "native", "bool", "false", "For SPIR-V: use dpas and block loads if the target chip has them">,
    Option<"checksBlocks", "check-blocks", "bool", "false", "Tell the sanitizer of each 2D block access">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect", "::mlir::LLVM::LLVMDialect",
                           "::mlir::math::MathDialect", "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
                           "::mlir::vector::VectorDialect"];
}

def MatmulToXeGpu : Pass<"matmul-to-xegpu", "::mlir::ModuleOp"> {
  let summary = "Turn matmuls of f16 and bf16 into XeGPU kernels for Intel's matrix units";
  let description = [{
    Takes a `linalg.matmul` or `linalg.batch_matmul` on memrefs, whose result is `f32` or of its inputs' type. Shapes may
    be dynamic, and need not divide. The kernel is at workgroup level, with a layout on each tile, and sums in `f32`.

    ```mlir
    // Before
    linalg.matmul ins(%A, %B) outs(%C)
    ```

    ```mlir
    // After
    gpu.launch ... {
      %c = xegpu.load_nd %C[%m, %n]
      %sum = scf.for %k = 0 to K step 32 iter_args(%acc = %c) {
        %a = xegpu.load_nd %A[%m, %k]
        %b = xegpu.load_nd %B[%k, %n]
        scf.yield xegpu.dpas %a, %b, %acc
      }
      xegpu.store_nd %sum, %C[%m, %n]
    }
    ```

    A 2D block access needs rows of at least 64 bytes, which begin at multiples of 16. With `pad`, any other matrix is
    copied to a buffer with such rows, and so is one whose rows have a dynamic length. Without it, the matmul is left alone.
    The pass does nothing for a target without subgroups of 16.
  }];
  let options = [
    ListOption<"tile", "tile", "int64_t", "The rows and columns of a workgroup's tile; 128,128 if not given">,
    ListOption<"subgroupTile", "subgroup-tile", "int64_t",
               "The rows and columns of a subgroup's tile, in multiples of 8 and 16; 32,32 if not given">,
    Option<"reductionTile", "reduction-tile", "int64_t", "32", "The tile size along K, a multiple of 16">,
    Option<"fuse", "fuse", "bool", "false", "Compute the fill before a matmul and the elementwise ops after it in its kernel">,
    Option<"pad", "pad", "bool", "false", "Copy a matrix that block accesses cannot take to a padded buffer">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::gpu::GPUDialect", "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect", "::mlir::xegpu::XeGPUDialect"];
}
