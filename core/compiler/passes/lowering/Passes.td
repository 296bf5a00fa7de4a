def PropagateAbiKnowledge : Pass<"propagate-abi-knowledge", "::mlir::ModuleOp"> {
  let summary = "Tell kernels what the host knows of their buffers: alignment, aliasing and layout";
  let description = [{
    A lowered kernel sees bare pointers, and must assume the worst. The host knows which are aligned
    and distinct, and passes that on. Runs after `lower-kernels`.

    ```mlir
    // Before
    %m = gpu.alloc (%n) : memref<?xf32>
    gpu.launch_func @k args(%m)
    llvm.func @k(%base, %data, %offset, %size, %stride)
    ```

    ```mlir
    // After
    llvm.func @k(%base, %data {llvm.align = 16, llvm.noalias}, ...) {
      uses %data for %base, 0 for %offset and 1 for %stride
    }
    ```

    Facts come from allocations, and from the arguments of a function with the `tf_entry` attribute.
    Those are aligned, but may overlap, and have the layout that their types say. An `alloca` or a global
    is aligned as far as its own attribute says. Facts flow through casts, views, `select` and loops.

    A pointer is `noalias` only if no other operand of the launch may reach its allocation, and a kernel
    keeps only what holds at every launch. A bare-pointer kernel gets the attributes alone. External
    kernels, and those that other device code uses, are left as they are.

    A kernel with a barrier is compiled without `noalias` on what it writes, since LLVM would carry those
    values past the barrier.
  }];
  let options = [
    Option<"alignment", "alignment", "unsigned", "16",
           "What the runtime guarantees for its allocations and for entry arguments; Passlight's "
           "gives 256">,
    Option<"checkAtLaunch", "check-at-launch", "bool", "false",
           "Where alignment is not known, let the cuda device compile the kernel with it and without, and choose at each launch">
  ];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

def LowerKernels : Pass<"lower-kernels", "::mlir::ModuleOp"> {
  let summary = "Turn outlined kernels into llvm.func ops for a device";
  let description = [{
    Lowers all that is in each `gpu.module`, from linalg down, and leaves the host code as it is.
    Each memref argument becomes 3 + 2·rank arguments, and its aligned pointer says whether the
    kernel reads or writes it. For `cpu` and `spirv`, thread ids and barriers become calls to
    OpenCL's built-ins, and workgroup buffers become trailing arguments.

    A linalg op that does not depend on thread ids is the work of the whole workgroup, as for
    `tile-and-promote`, and is run once, by the first thread. A DMA is a copy by the thread that starts it.

    The pass only runs other passes, which can be listed in its place. After `link-device-routines`, each `gpu.module` gets:

    | Passes | For |
    | --- | --- |
    | `annotate-kernel-accesses`, `run-workgroup-ops-once`, `convert-dma-to-copies` | all |
    | `distribute-xegpu` | spirv, nvvm |
    | `emulate-xegpu`, `expand-kernel-ops`, `expand-subgroup-ops` | all |
    | `lower-dynamic-workgroup-memory` | `cpu`, `spirv` |
    | `widen-short-fmas`, and upstream's passes that compute 16-bit floats in f32 | `spirv`, `nvvm` |
    | `expand-math-and-vector-ops`, and upstream's passes from `convert-linalg-to-loops` to `convert-scf-to-cf` | all |
    | `convert-kernels-to-llvm-spv` | `cpu`, `spirv` |
    | `convert-kernels-to-nvvm`, `convert-math-to-llvm` | `nvvm` |
    | `finalize-kernels` | all |
    | `set-simd-width`, `limit-kernel-registers` | their options |

    Kernels may also be lowered with upstream's passes. Those of `convert-gpu-to-llvm-spv` run on `level-zero` and
    `cpu`, and those of `convert-gpu-to-nvvm` on `cuda`. A run finishes whatever lowering is left.
  }];
  let options = [
    Option<"target", "target", "std::string", [{""}],
           "cpu, spirv or nvvm. If not given: the format of the module's target">,
    Option<"maxRegisters", "most-registers", "unsigned", "0",
           "For nvvm: the registers that a thread may use, so that more workgroups run at once; 0 leaves it to the driver">,
    Option<"simdWidth", "simd-width", "unsigned", "0",
           "For spirv: the threads that run as one in a kernel with workgroup memory; fewer have more registers each. 0 leaves it to the driver">
  ];
}

def LinkDeviceRoutines : Pass<"link-device-routines", "::mlir::ModuleOp"> {
  let summary = "Copy device routines into the kernel modules that call them";
  let description = [{
    A step of `lower-kernels`. Outlining gives a kernel the host's version of each function that it calls. This
    replaces it by the one that `acc-routine-to-gpu-func` made.
  }];
  let dependentDialects = ["::mlir::func::FuncDialect"];
}

def AnnotateKernelAccesses : Pass<"annotate-kernel-accesses", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Record which buffers each kernel only reads or only writes";
  let description = [{
    A step of `lower-kernels`. The result waits in `passlight.arg_attrs` until `finalize-kernels` puts it on the
    pointers.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

def RunWorkgroupOpsOnce : Pass<"run-workgroup-ops-once", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Leave each linalg op of a whole workgroup to its first thread";
  let description = [{
    A step of `lower-kernels`. A linalg op that does not depend on thread ids goes into an `scf.if`, with the
    barriers that it needs.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::scf::SCFDialect"];
}

def ConvertDmaToCopies : Pass<"convert-dma-to-copies", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Turn each DMA of a kernel into a memref.copy";
  let description = [{
    A step of `lower-kernels`. The thread that starts a DMA does the copy, so the wait is removed.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::memref::MemRefDialect"];
}

def ExpandKernelOps : Pass<"expand-kernel-ops", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Expand a kernel's copies, workgroup allocations and collective ops";
  let description = [{
    A step of `lower-kernels`. A `memref.copy` becomes loops, a workgroup allocation becomes an attribution,
    `gpu.all_reduce` goes through workgroup memory, and `gpu.global_id` becomes arithmetic.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
                           "::mlir::vector::VectorDialect"];
}

def LowerDynamicWorkgroupMemory : Pass<"lower-dynamic-workgroup-memory", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Turn gpu.dynamic_shared_memory into a workgroup attribution";
  let description = [{
    A step of `lower-kernels`. The attribution has no elements, and the runtime gives it the launch's dynamic size.
  }];
  let dependentDialects = ["::mlir::memref::MemRefDialect"];
}

def WidenShortFmas : Pass<"widen-short-fmas", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Compute fused multiply-adds of 16-bit floats in f32";
  let description = [{
    A step of `lower-kernels`, for the ops that upstream's `math-extend-to-supported-types` skips.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def ExpandMathAndVectorOps : Pass<"expand-math-and-vector-ops"> {
  let summary = "Expand the math and vector ops that upstream's conversions leave";
  let description = [{
    A step of `lower-kernels`, for `math.ipowi`, `math.isinf`, `math.clampf`, `vector.multi_reduction` and
    `vector.mask`.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect"];
}

def ConvertKernelsToLlvmSpv : Pass<"convert-kernels-to-llvm-spv", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Convert kernels to the LLVM dialect, with OpenCL's built-ins";
  let description = [{
    A step of `lower-kernels`. It numbers the address spaces, and applies the patterns of `convert-gpu-to-llvm-spv`
    and of the other conversions to LLVM, with 64-bit indices.
  }];
  let options = [
    Option<"onHost", "on-host", "bool", "false",
           "For the CPU: global memory is address space 0, and printing and assertions use the C library">
  ];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect", "::mlir::func::FuncDialect", "::mlir::memref::MemRefDialect"];
}

def ConvertKernelsToNvvm : Pass<"convert-kernels-to-nvvm", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Convert kernels to the LLVM and NVVM dialects";
  let description = [{
    A step of `lower-kernels`. It numbers the address spaces, and runs `convert-vector-to-llvm` and
    `convert-gpu-to-nvvm`.
  }];
}

def FinalizeKernels : Pass<"finalize-kernels", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Clean up converted kernels, and report any op that is left";
  let description = [{
    A step of `lower-kernels`. It removes conversion casts, lets addresses have negative strides, marks the pointers
    that are only read or only written, and records the format in `passlight.target`.
  }];
  let options = [
    Option<"target", "target", "std::string", [{""}],
           "The format that the kernels were converted for. If not given: that of the module's target">
  ];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

def SetSimdWidth : Pass<"set-simd-width", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Fix the subgroup size of SPIR-V kernels with workgroup memory";
  let description = [{
    A step of `lower-kernels{simd-width}`. A smaller subgroup leaves each thread more registers. A kernel with
    subgroup ops keeps the size that they were expanded for.
  }];
  let options = [
    Option<"width", "width", "unsigned", "16", "The subgroup size: 8, 16 or 32">
  ];
}

def LimitKernelRegisters : Pass<"limit-kernel-registers", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Limit the registers of NVVM kernels with a known block size";
  let description = [{
    A step of `lower-kernels{most-registers}`. A kernel is left alone if its block size already implies a lower
    limit.
  }];
  let options = [
    Option<"maxRegisters", "most-registers", "unsigned", "128", "The registers that a thread may use">
  ];
}

def NameKernels : Pass<"name-kernels", "::mlir::ModuleOp"> {
  let summary = "Name each launch after what it computes and its line";
  let description = [{
    `gpu-kernel-outlining` then calls a kernel `conv_3x3_relu_l412`, and not `main_kernel_17`. The part before the
    line is the kernel's *kind*, by which times can be grouped. A launch that has a name keeps it.
  }];
}

def AttachTarget : Pass<"attach-target", "::mlir::ModuleOp"> {
  let summary = "Record in the module which chip it is compiled for";
  let description = [{
    Later passes take their limits from the attribute `passlight.chip`, and `lower-kernels` takes its
    format from it. `passlight` attaches the chosen target by itself, so this pass is for `passlight-opt`.
  }];
  let options = [
    Option<"chip", "chip", "std::string", [{"cpu"}], "A chip that `passlight devices --chips` lists">,
    Option<"format", "format", "std::string", [{""}],
           "The format of the kernels: cpu, spirv or nvvm. If not given: that of the chip">,
    Option<"subgroupSize", "subgroup-size", "int", "0",
           "The subgroup size of kernels that require none; 0 takes the chip's usual one">,
    Option<"maxThreads", "max-threads", "int64_t", "0",
           "The most threads in a workgroup; 0 takes the chip's limit">,
    Option<"workgroupBytes", "workgroup-bytes", "int64_t", "0",
           "The workgroup memory of one workgroup; 0 takes the chip's limit">
  ];
}
