include "mlir/Pass/PassBase.td"

def InsertGpuAllocs : Pass<"insert-gpu-allocs", "::mlir::func::FuncOp"> {
  let summary = "Make every buffer that a gpu.launch touches reachable from the device";
  let description = [{
    Runs before kernel outlining.

    A local `memref.alloc` becomes a `gpu.alloc`, which is `host_shared` if the host touches it too.

    Any other buffer is staged: arguments, globals, call results, stack buffers, and allocations
    that are returned or handed on. It gets a device buffer, a copy in if it has contents, and a
    copy back if a kernel may write it. The device buffer lives across consecutive launches, and
    across loops of launches, until the host needs the data.

    Arguments may overlap. Where a kernel writes one of several that might, the pass emits code
    that compares their addresses and gives those that do overlap one device buffer.

    A call inside a kernel is taken to read and write all the buffers passed to it. An argument
    that a kernel may write is copied back, even if the write never happens. Passlight's runtime keeps
    constants in writable memory for that; another runtime has to as well.
  }];
  let options = [
    Option<"clientApi", "client-api", "std::string", [{"vulkan"}],
           "opencl: use gpu.alloc and gpu.memcpy, as Level Zero needs. vulkan: leave local "
           "allocations, and stage with memref.alloc and memref.copy">,
    Option<"hostShared", "host-shared", "bool", "true",
           "Put a local buffer that the host touches too in shared memory, instead of copying it">,
    Option<"isUsmArgs", "is-usm-args", "bool", "false",
           "Function arguments are already reachable from the device">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::gpu::GPUDialect",
                           "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect"];
}

def DecomposeTensorOps : Pass<"decompose-tensor-ops"> {
  let summary = "Rewrite softmax, pack, unpack and affine loops on tensors so that they bufferize";
  let description = [{
    `linalg.softmax`, `linalg.pack` and `linalg.unpack` become simpler linalg and tensor ops. An
    `affine.for` or `affine.if` that yields tensors becomes its `scf` counterpart.
  }];
  let dependentDialects = ["::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
                           "::mlir::math::MathDialect", "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect",
                           "::mlir::vector::VectorDialect"];
}

def FindParallelLoops : Pass<"find-parallel-loops", "::mlir::ModuleOp"> {
  let summary = "Mark the affine loops whose iterations are independent as parallel";
  let description = [{
    An `affine.for` without dependences becomes an `affine.parallel`, and an `scf.forall` on memrefs
    an `scf.parallel`. Unlike `affine-parallelize`, it leaves a loop alone, with a remark, if it writes
    a buffer that has vector accesses or that may overlap another one in it. Distinct arguments are
    taken not to overlap, unless a call in the module shows that they may.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::scf::SCFDialect"];
}

def MapToThreads : Pass<"map-to-threads", "::mlir::ModuleOp"> {
  let summary = "Turn parallel loops into gpu.launch ops, with one thread per iteration";
  let description = [{
    Takes each outermost `scf.parallel` that a device can run. Its last dimension goes along
    thread x, so that neighbouring threads touch neighbouring elements, the one before along
    thread y, and the rest along block z. Threads past the loop's bounds do nothing.

    A dimension that some store does not depend on is kept as a loop inside the thread, since its
    iterations would race. A loop with a reduction, or with an op that only the host can run, stays
    on the host, with a remark that says why.
  }];
  let options = [
    Option<"threads", "threads", "unsigned", "256", "Most threads in a block: a power of two">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::gpu::GPUDialect"];
}

def LowerKernels : Pass<"lower-kernels", "::mlir::ModuleOp"> {
  let summary = "Turn outlined kernels into llvm.func ops for a device";
  let description = [{
    Lowers all that is in each `gpu.module`, from linalg down, and leaves the host code as it is.
    Each memref argument becomes 3 + 2·rank arguments, and its aligned pointer says whether the
    kernel reads or writes it. For `cpu` and `spirv`, thread ids and barriers become calls to
    OpenCL's built-ins, and workgroup buffers become trailing arguments.
  }];
  let options = [
    Option<"target", "target", "std::string", [{""}],
           "cpu, spirv or nvvm. If not given: that of the chosen device, or else cpu">
  ];
}
