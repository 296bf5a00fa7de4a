// docs/passes.md is made from this file, and the pass picker shows that page's sections.

include "mlir/Pass/PassBase.td"

def InsertGpuAllocs : Pass<"insert-gpu-allocs", "::mlir::func::FuncOp"> {
  let summary = "Make every buffer that a gpu.launch touches reachable from the device";
  let description = [{
    A kernel cannot reach the host's memory. Local buffers become device allocations, and all others
    get a device copy for as long as kernels use them. Runs before `gpu-kernel-outlining`.

    ```mlir
    // Before
    %tmp = memref.alloc() : memref<8xf32>
    gpu.launch ... { reads %in, writes %tmp }
    ```

    ```mlir
    // After
    %tmp = gpu.alloc () : memref<8xf32>
    %copy = gpu.alloc () : memref<8xf32>
    gpu.memcpy %copy, %in
    gpu.launch ... { reads %copy, writes %tmp }
    gpu.dealloc %copy
    ```

    A local `memref.alloc` becomes a `gpu.alloc`, which is `host_shared` if the host touches it too.
    Any other buffer is staged: arguments, globals, call results, stack buffers, and allocations
    that are returned or handed on. It is copied in unless it holds nothing yet or the first kernel
    overwrites all of it, and again after the host writes it. It is copied back when the host may
    read what a kernel wrote. The device's copy lives across launches, loops and the host's reads.

    Arguments may overlap. Where a kernel writes one of several that might, the pass emits code
    that compares their addresses and gives those that do overlap one device buffer. More than eight
    such buffers are all packed into one, which keeps that code short. An allocation is staged too if a
    staged buffer, such as a call's result, may be another name for it. A `memref.realloc` becomes an
    allocation and a copy, since `canonicalize` would erase a `gpu.memcpy` to its source.

    Accesses are followed through views, `select`, loops, branches and calls, and through XeGPU and
    XeTile descriptors. An op of an unknown dialect reads and writes its memref operands. An argument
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
           "Function arguments are already reachable from the device">,
    Option<"inRegions", "in-regions", "bool", "false",
           "Only turn the allocations inside a region.env_region with a #region.gpu_env into shared "
           "ones. Needs client-api=opencl">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::gpu::GPUDialect",
                           "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect"];
}

def DmaGenerate : Pass<"dma-generate", "::mlir::func::FuncOp"> {
  let summary = "Move the data that an affine loop nest touches into fast memory, by DMA";
  let description = [{
    Works out which part of each slow buffer a loop nest touches, and gives it a fast buffer that is
    filled before the nest and emptied after it. Runs after tiling, and before `lower-affine`.

    ```mlir
    // Before
    affine.for %i = 100 to 612 {
      %v = affine.load %a[%i]
    }
    ```

    ```mlir
    // After
    %fast = memref.alloc() : memref<512xf32, 1>
    affine.dma_start %a[100], %fast[0], %tag[0], %c512
    affine.dma_wait %tag[0], %c512
    affine.for %i = 100 to 612 {
      %v = affine.load %fast[%i - 100]
    }
    memref.dealloc %fast
    ```

    It works at the outermost loop with a step of 1, which in a tiled nest is the top of the tile. If
    the buffers there exceed the capacity it goes deeper, and in an innermost loop moves those that fit.
    A buffer is the box around all accesses, cut off at edge tiles. One that is written with gaps or under
    a condition is copied in as well as out, and inside a parallel loop does not move. Nor does one that is read
    with gaps, inside a parallel loop that writes it. A box that one
    strided DMA cannot cover is a loop of them. `affine-pipeline-data-transfer` can double-buffer the rest.

    A buffer stays in slow memory if a view, a call or an access without affine subscripts might see
    stale data, or if it is written and may map several indices to one element. Distinct arguments are taken not to overlap, unless a call in the module shows that they may.
  }];
  let options = [
    Option<"slowSpace", "slow-space", "unsigned", "0", "The memory space to copy from">,
    Option<"fastSpace", "fast-space", "unsigned", "1",
           "The memory space of the new buffers: higher than slow-space">,
    Option<"minTransferBytes", "min-transfer-bytes", "unsigned", "1024",
           "A smaller region stays where it is">,
    Option<"capacityBytes", "capacity-bytes", "int64_t", "-1",
           "The fast buffers that are live together fit in this; -1 for no limit. With a limit, a "
           "region whose size has no constant bound does not move">
  ];
  let dependentDialects = ["::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
                           "::mlir::memref::MemRefDialect"];
}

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

def TileAndPromote : Pass<"tile-and-promote", "::mlir::func::FuncOp"> {
  let summary = "Share a workgroup's linalg ops among its threads, through workgroup memory";
  let description = [{
    The threads of a workgroup copy a slice of a matmul's inputs to workgroup memory together, and
    each then computes its own tile from there. Runs after `map-to-workgroups`, and before outlining.

    ```mlir
    // Before
    gpu.launch ... {
      linalg.matmul ins(%A, %B) outs(%C)
    }
    ```

    ```mlir
    // After
    gpu.launch ... workgroup(%a, %b) {
      scf.for %k = 0 to K step 16 {
        gpu.barrier
        all threads copy slices of %A and %B to %a and %b
        gpu.barrier
        linalg.matmul on this thread's part of %a, %b and %C
      }
    }
    ```

    It takes each linalg op on memrefs in a `gpu.launch` that does not depend on thread ids, as the
    work of the whole workgroup. It tiles the reduction of `linalg.matmul` and `linalg.batch_matmul`, and
    promotes each input whose tile fits the budget and can be copied in whole vectors, equally many for
    each thread. It then deals every op out to the threads cyclically, with x along the last parallel loop.
    A fill before a matmul, and elementwise ops after it, get the matmul's tiles, so that each thread keeps its
    elements. Other ops that touch the same memory get a barrier between them. An op that cannot be tiled is left to the
    first thread. Shapes may be dynamic, and need not divide.

    With `cyclic-group=4`, a thread's 8×8 tile becomes four ops of 4×4, half a workgroup's tile apart, so that
    neighbouring threads read neighbouring vectors. It needs both inputs promoted, and one tile for each thread.

    A dictionary on the op comes before the options, as in
    `{passlight.tiling = {reduction_tile = 8, thread_tile = [4, 4]}}`. After the options, a
    `spirv.target_env` in scope gives the subgroup size and the budget.
  }];
  let options = [
    Option<"reductionTile", "reduction-tile", "int64_t", "0",
           "The tile size along K; 0 chooses among 16, 8 and 4: the largest that promotes most, but 8 for 64 sums in a thread">,
    ListOption<"threadTile", "thread-tile", "int64_t",
               "The rows and columns that one thread computes at a time, such as 8,8; chosen if not given">,
    Option<"subgroupSize", "subgroup-size", "int64_t", "32",
           "Promote only when the workgroup has more threads than this">,
    Option<"vectorWidth", "vector-width", "int64_t", "0",
           "Elements for each load in the copies; 0 chooses 16 bytes' worth where the shape allows">,
    Option<"sharedMemoryBytes", "shared-memory-bytes", "int64_t", "49152",
           "The budget of workgroup memory">,
    Option<"transposeLeft", "transpose-left", "bool", "false",
           "Store a tile that has K innermost, as the left one mostly has, transposed, so that threads read it in vectors">,
    Option<"pad", "pad", "bool", "false",
           "Round a small tile up to what the threads cover, so that any shape is promoted">,
    Option<"cyclicGroup", "cyclic-group", "int64_t", "0",
           "Deal a thread's rows and columns of a matmul out in groups of this many; 0 keeps them together">
  ];
  let dependentDialects = ["::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
                           "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
                           "::mlir::vector::VectorDialect"];
}

def AccRoutineToGpuFunc : Pass<"acc-routine-to-gpu-func", "::mlir::ModuleOp"> {
  let summary = "Make OpenACC routines available to device code";
  let description = [{
    A function that a kernel calls has to be compiled for the device too. Each `acc.routine` is cloned
    into a GPU module, with all that it needs. Runs before `acc-to-gpu-launch`.

    ```mlir
    // Before
    acc.routine @r func(@square) seq
    func.func @square(%x: f32) -> f32 { ... }
    ```

    ```mlir
    // After
    func.func @square(%x: f32) -> f32 { ... }
    gpu.module @acc_routines {
      gpu.func @square(%x: f32) -> f32 { ... }
    }
    ```

    A routine with a bind name is not moved, and device code calls that name instead. Other routines and
    globals that a routine uses come along; a call to any other function is an error. A specialized copy
    takes its function's name, and a second one gets a suffix. Those copies and `nohost` routines leave the
    host, apart from a declaration while a compute construct calls them. It is an error if host code does.

    A `func.call` cannot name a `gpu.func`, so a routine that another one calls is a `func.func`.
    `lower-kernels` links the routines into the kernels that call them.
  }];
  let options = [
    Option<"deviceType", "device-type", "std::string", [{"none"}],
           "Whose device_type clauses apply: none, default, host, multicore, nvidia, radeon or star">
  ];
  let dependentDialects = ["::mlir::func::FuncDialect", "::mlir::gpu::GPUDialect"];
}

def AccRoutineLowering : Pass<"acc-routine-lowering", "::mlir::ModuleOp"> {
  let summary = "Make a copy of each OpenACC routine that is specialized for the device";
  let description = [{
    The copy has the attribute `acc.specialized_routine`, and is for `acc-routine-to-gpu-func` to move.
    One thread runs a whole call, so its `acc.loop` ops become sequential loops, whatever the routine's level.
    Other threads may call it meanwhile, so its atomics become those of the `memref` dialect.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect"];
}

def AccToGpuLaunch : Pass<"acc-to-gpu-launch", "::mlir::ModuleOp"> {
  let summary = "Turn OpenACC constructs into launches, and data clauses into copies";
  let description = [{
    In `acc.parallel` and `acc.kernels`, each outermost `independent` loop becomes a launch with a thread
    for each iteration, and the code between such loops a launch of one thread, as does `acc.serial`. A
    reduction gathers up to 1,024 partial results with its recipe, and combines them in a fixed order.
    Everything is synchronous. Variables must be ranked memrefs, and a routine cannot use a global that
    the program writes.

    Private variables are made by their recipes' `init` and `copy` regions. In `acc.parallel` and `acc.serial`,
    a scalar (a memref of rank 0) with no clause is firstprivate, unless only a loop's reduction names it.

    A loop stays sequential if it writes a private variable that is read after it, or if it has an `acc.atomic`
    op. A routine's atomics become `memref.atomic_rmw`. A loop that calls them is parallel if their order
    cannot show: all are updates of one commutative kind, and none captures a value.

    Data clauses become `gpu.alloc` and `gpu.memcpy`, with nothing copied for a variable that is present
    already. Where that is only known at run time, as across calls or under an `if` clause, no variable in
    the module gets a copy of its own, as on a device with shared memory. `insert-gpu-allocs` then does the
    copying, as it does for arrays without a clause.

    A `present` clause, `default(present)` or an `update` for data that is not on the device is a warning, and
    stops the program when it gets there. An argument of the entry is taken to be present, with a warning. So is,
    without one, data whose presence depends on a branch, a loop or an indirect call.
  }];
  let options = [
    Option<"oneThread", "one-thread", "bool", "false", "Run every construct in one thread">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
                           "::mlir::gpu::GPUDialect", "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect"];
}

def MapToWorkgroups : Pass<"map-to-workgroups", "::mlir::func::FuncOp"> {
  let summary = "Cut linalg ops on memrefs into a tile for each workgroup of a gpu.launch";
  let description = [{
    The last two parallel loops are cut by `tile`, and any before them, such as a batch, by 1. Neighbouring
    ops share a launch if each workgroup then needs only its own results, as with a fill, a matmul and an
    activation on one buffer. The first thread does all of a tile until `tile-and-promote` shares it out.

    A chosen tile gives each thread 8×8 results if that makes at least 64 workgroups, and else 4×4. For `spirv`
    it is always 4×4, since a lane of an Intel GPU has 64 registers.
  }];
  let options = [
    ListOption<"tile", "tile", "int64_t", "The rows and columns of a tile; 128,128 if not given. 0,0 has them chosen">,
    ListOption<"workgroupSize", "workgroup-size", "int64_t",
               "Threads along x and y; 16,16 if not given">,
    Option<"matmulsOnly", "matmuls-only", "bool", "false",
           "Leave the ops that share no launch with a matmul; and with tile=0,0, a matmul of one row or column">,
    Option<"target", "target", "std::string", [{""}],
           "What a chosen tile is for: cpu, spirv or nvvm. If not given: that of the chosen device">
  ];
  let dependentDialects = ["::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
                           "::mlir::gpu::GPUDialect", "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect"];
}

def RegisterTiles : Pass<"register-tiles", "::mlir::func::FuncOp"> {
  let summary = "Keep the sums of each thread's matmul in registers";
  let description = [{
    After `tile-and-promote`, a thread's `linalg.matmul` loads and stores its sums at every step. This makes
    them a vector that is read once, grows by `vector.outerproduct`, and is written once. Floats are then
    multiplied and added with one rounding, where the device can. Sums of `f16` or `bf16` are kept as `f32`.

    A fill or a bias before the matmul gives the vector its start value, and elementwise ops after it work on the
    vector before it is written. That takes ops without loads, `linalg.index` or an integer division in their bodies.
  }];
  let options = [
    Option<"mostSums", "most-sums", "int64_t", "128", "A larger tile stays in memory">,
    Option<"unroll", "unroll", "bool", "false", "Unroll the loop along K, if it has a constant 32 steps or fewer">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect"];
}

def PrefetchTiles : Pass<"prefetch-tiles", "::mlir::func::FuncOp"> {
  let summary = "Load a workgroup's next tiles while it computes with the present ones";
  let description = [{
    Each promoted tile gets a second buffer. A thread loads its part of the next tiles into registers, computes,
    and only then stores them, so the wait for global memory is hidden, and one barrier in each step is enough.
    Runs after `tile-and-promote` and `register-tiles`.

    ```mlir
    // Before
    scf.for %k {
      gpu.barrier
      copy tile %k to %a
      gpu.barrier
      compute with %a
    }
    ```

    ```mlir
    // After
    copy tile 0 to %a
    gpu.barrier
    scf.for %k {
      %next = load tile %k + 1
      compute with %a or %a2, in turn
      store %next to the other
      gpu.barrier
    }
    ```
  }];
  let options = [
    Option<"sharedMemoryBytes", "shared-memory-bytes", "int64_t", "49152",
           "The budget of workgroup memory">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::scf::SCFDialect"];
}

def TileAffineLoops : Pass<"tile-affine-loops", "::mlir::ModuleOp"> {
  let summary = "Tile the affine loops where that keeps their meaning";
  let description = [{
    Tiles each outermost loop whose iterations are independent, together with the loops nested perfectly in it,
    up to and including the first that is not. `affine-loop-tile` also tiles nests whose results that changes.
  }];
  let options = [Option<"tileSize", "tile-size", "unsigned", "32", "Iterations in a tile, for each loop">];
}

def MapDmaToWorkgroups : Pass<"map-dma-to-workgroups", "::mlir::ModuleOp"> {
  let summary = "Run a parallel loop with DMAs on the device, with fast memory as workgroup memory";
  let description = [{
    Runs after `lower-affine`. Each iteration of an `scf.parallel` that has DMAs becomes a workgroup, and its
    buffers become workgroup memory. The threads share each DMA and each inner parallel loop, with barriers
    between them. Any other nest stays on the host, where its DMAs run as copies.
  }];
  let options = [
    ListOption<"workgroupSize", "workgroup-size", "int64_t",
               "Threads along x and y; 16,16 if not given">,
    Option<"sharedMemoryBytes", "shared-memory-bytes", "int64_t", "49152",
           "The budget of workgroup memory">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::gpu::GPUDialect"];
}

def DecomposeTensorOps : Pass<"decompose-tensor-ops"> {
  let summary = "Rewrite softmax, pack, unpack and affine loops on tensors so that they bufferize";
  let description = [{
    `linalg.softmax`, `linalg.pack` and `linalg.unpack` become simpler linalg and tensor ops. An
    `affine.for` or `affine.if` that yields tensors becomes its `scf` counterpart. Where there is a `gpu.memcpy`,
    a `memref.realloc` becomes an allocation and a copy, since `canonicalize` takes it for a mere free.

    An op in an `scf.parallel`, an affine loop or a launch that writes to a tensor from outside gets a copy of that
    tensor. `one-shot-bufferize` does not know that these repeat, and would let all iterations share one buffer.
    The unranked tensor that a `printMemref` function takes is marked as only read where it would need a copy.
  }];
  let options = [
    Option<"loopsInPlace", "loops-in-place", "bool", "false",
           "Copy the new tensors of an scf.for's iteration into those that it carries, so that no buffer outlives an iteration">,
    Option<"requireBufferizable", "require-bufferizable", "bool", "false",
           "Fail on an op that cannot be bufferized, and name the pass that lowers it">
  ];
  let dependentDialects = ["::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
                           "::mlir::bufferization::BufferizationDialect",
                           "::mlir::linalg::LinalgDialect",
                           "::mlir::math::MathDialect", "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect",
                           "::mlir::vector::VectorDialect"];
}

def FindParallelLoops : Pass<"find-parallel-loops", "::mlir::ModuleOp"> {
  let summary = "Mark the affine loops whose iterations are independent as parallel";
  let description = [{
    An `affine.for` without dependences becomes an `affine.parallel`, and an `scf.forall` on memrefs
    an `scf.parallel`. Every other `affine.for` stays sequential, with a remark that says why.

    Unlike `affine-parallelize`, it takes whatever it does not understand for a dependence: an op other than an
    affine load or store, and a write to a buffer that has vector accesses, may overlap another one in the loop, may
    differ between iterations, or may map several indices to one element. Distinct arguments are taken not to
    overlap, unless a direct or indirect call in the module shows that they may, or the function's address escapes.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::scf::SCFDialect"];
}

def MapToThreads : Pass<"map-to-threads", "::mlir::ModuleOp"> {
  let summary = "Turn parallel loops into gpu.launch ops, with one thread per iteration";
  let description = [{
    Takes each outermost `scf.parallel` that a device can run. Its last dimension goes along
    thread x, so that neighbouring threads touch neighbouring elements, the one before along
    thread y, and the rest along block z. Threads past the loop's bounds do nothing.

    A thread with one load in flight cannot keep a GPU's memory busy. With `per-thread`, it does several
    iterations, a block's width apart, and starts all their loads first. The body must be straight code.

    A dimension that some store does not depend on is kept as a loop inside the thread, since its
    iterations would race. A loop stays on the host, with a remark that says why, if it has a reduction or an op
    that only the host can run, or writes a view whose strides map several indices to one element.
  }];
  let options = [
    Option<"threads", "threads", "unsigned", "256", "Most threads in a block: a power of two">,
    Option<"perThread", "per-thread", "unsigned", "0",
           "Iterations for each thread, up to 16; 0 chooses 4 for a short body with a million or more, and else 1">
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

    A linalg op that does not depend on thread ids is the work of the whole workgroup, as for
    `tile-and-promote`, and is run once, by the first thread. A DMA is a copy by the thread that starts it.
  }];
  let options = [
    Option<"target", "target", "std::string", [{""}],
           "cpu, spirv or nvvm. If not given: that of the chosen device, or else cpu">,
    Option<"mostRegisters", "most-registers", "unsigned", "0",
           "For nvvm: the registers that a thread may use, so that more workgroups run at once; 0 leaves it to the driver">,
    Option<"simdWidth", "simd-width", "unsigned", "0",
           "For spirv: the threads that run as one in a kernel with workgroup memory; fewer have more registers each. 0 leaves it to the driver">
  ];
}

def TransformScript : Pass<"transform-script", "::mlir::ModuleOp"> {
  let summary = "Apply a file of the transform dialect";
  let description = [{
    Runs a `transform.named_sequence` from a file of its own, with the module as its argument, so
    that the input need not hold the script. The window runs it again whenever the file changes.
    The script answers for what it does to the program's results.

    MLIR's interpreter checks that no handle is used after its ops are consumed. That takes time in
    the square of a handle's ops, which shows from some thousands on.
  }];
  let options = [
    Option<"file", "file", "std::string", [{""}], "The script, from the current folder">,
    Option<"entryPoint", "entry-point", "std::string", "\"__transform_main\"", "The sequence to run">,
    Option<"disableExpensiveChecks", "disable-expensive-checks", "bool", "false",
           "Leave out that check, as upstream's transform-interpreter can">
  ];
  let dependentDialects = ["::mlir::transform::TransformDialect"];
}

def LowerTosa : Pass<"lower-tosa", "::mlir::ModuleOp"> {
  let summary = "Lower TOSA to linalg, arith, tensor and scf";
  let description = [{
    Runs `tosa-optional-decompositions`, `tosa-to-scf`, `tosa-to-linalg-named`, `tosa-to-linalg`, `tosa-to-arith`,
    `tosa-to-tensor` and `canonicalize`, all of upstream. It does nothing to a program without TOSA.
  }];
}

def InlineTensorCalls : Pass<"inline-tensor-calls", "::mlir::ModuleOp"> {
  let summary = "Inline the private functions that return tensors";
  let description = [{
    Ops fuse, and values stay on the device, only within one function. This inlines the layers of a model
    that are functions of their own, and erases those that are no longer called. It leaves recursive functions, and
    the only call of a function that computes nothing else, such as a test's `main`.
  }];
}

def FuseElementwise : Pass<"fuse-elementwise", "::mlir::ModuleOp"> {
  let summary = "Fuse chains of elementwise ops, broadcasts, transposes and pads into one op";
  let description = [{
    Each `linalg.generic` that results is one kernel, with no buffer for the values in between. Runs on tensors,
    after `convert-elementwise-to-linalg`.

    ```mlir
    // Before
    %a = linalg.mul ins(%x, %y)
    %b = linalg.broadcast ins(%bias)
    %c = linalg.add ins(%a, %b)
    ```

    ```mlir
    // After
    %c = linalg.generic ins(%x, %y, %bias) { x * y + bias }
    ```

    An op is fused into an elementwise op or a reduction that uses it, but not into a matmul, a convolution or a
    pooling. One that only moves data is repeated for each user. Any other is fused into one user only, which computes it
    again for each element that it is broadcast to.
    A constant with one value for all elements becomes a scalar. A reshape between two ops moves past the second.
    A `tensor.pad` with a constant value becomes a `linalg.generic` first.
  }];
  let options = [
    Option<"maxOperands", "max-operands", "unsigned", "16",
           "The most tensors that a fused op may have, since a device limits a kernel's arguments">
  ];
  let dependentDialects = ["::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
                           "::mlir::linalg::LinalgDialect", "::mlir::tensor::TensorDialect"];
}

def FuseEpilogues : Pass<"fuse-epilogues", "::mlir::ModuleOp"> {
  let summary = "Put the fill, bias and activation of a matmul, convolution or reduction on its tensor";
  let description = [{
    `map-to-workgroups` and `map-reductions` give one launch to ops that follow each other on one buffer. This
    pass arranges for that, on tensors, after `fuse-elementwise`. Each reduction gets a fill or a broadcast
    of its own, right before it. It moves down to the elementwise op that alone uses it, and that op
    overwrites its result. Ops that shared a `tensor.empty` each get one, so that buffers live no longer than their values.
  }];
  let dependentDialects = ["::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
                           "::mlir::linalg::LinalgDialect", "::mlir::tensor::TensorDialect"];
}

def CopiesToLinalg : Pass<"copies-to-linalg", "::mlir::ModuleOp"> {
  let summary = "Turn the copies between the buffers of linalg ops into linalg.copy";
  let description = [{
    `one-shot-bufferize` makes a `memref.copy` of each part of a concatenation, and wherever an op cannot work in
    place. The host would run it, and so pull both buffers from the device. A `linalg.copy` becomes a kernel.
  }];
  let dependentDialects = ["::mlir::linalg::LinalgDialect"];
}

def ContractionsToMatmul : Pass<"contractions-to-matmul", "::mlir::ModuleOp"> {
  let summary = "Rewrite convolutions and other contractions as matmuls";
  let description = [{
    Takes a linalg op on memrefs that only adds up the products of two inputs, whatever its rank, strides and
    dilations. Runs before `map-to-workgroups`.

    ```mlir
    // Before
    linalg.conv_2d_nhwc_hwcf ins(%x, %w) outs(%y)
    ```

    ```mlir
    // After
    linalg.generic ins(%x) outs(%col)     // a row for each window
    linalg.matmul ins(%col, %w as K x N) outs(%y as M x N)
    ```

    An operand becomes a view if its layout allows, as for a 1×1 convolution. Any other input is gathered into a
    new buffer (im2col), which `fuse-producers` removes again. The elementwise ops on the output are reshaped with it.

    The output must end in loops that only one input has, after loops that only the other has. A depthwise convolution
    does not, and is left to `map-reductions`.
  }];
  let dependentDialects = ["::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
                           "::mlir::linalg::LinalgDialect", "::mlir::memref::MemRefDialect"];
}

def MapReductions : Pass<"map-reductions", "::mlir::ModuleOp"> {
  let summary = "Run linalg reductions on the device, with the threads of a workgroup sharing each";
  let description = [{
    Takes each linalg op on memrefs that has a reduction loop, but for a `linalg.matmul` or `linalg.batch_matmul` of
    several rows and columns. It also takes an `scf.parallel` that only loads and reduces, if no loop is around it.
    Each result is a *row*. Several threads reduce a part of the row each,
    and combine those through workgroup memory. A few long rows are split among workgroups too, and a second
    launch combines them. Short rows, such as the windows of a pooling, get one thread each.

    The fill before it shares its launch. So do the ops after it that work on the same rows, so that a softmax or a layer
    normalization is one kernel.

    Threads can share a row if each result is a sum, a product, a minimum, a maximum or a bitwise op. Sums and
    products of floats are then reassociated, which a remark says. They can also share a choice by comparisons, such as
    an argmax, if the pass proves it associative. Ties then go as they do in order, and a row with a NaN is reduced again by
    one thread. Any other body gets one thread for each row.
  }];
  let options = [
    Option<"maxLanes", "max-lanes", "unsigned", "256",
           "The most threads of a workgroup for one row: a power of two. 1 keeps the order of every sum">
  ];
  let dependentDialects = ["::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
                           "::mlir::gpu::GPUDialect", "::mlir::linalg::LinalgDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect"];
}

def FuseProducers : Pass<"fuse-producers", "::mlir::ModuleOp"> {
  let summary = "Compute a padded, transposed or gathered buffer where kernels load it";
  let description = [{
    Takes a linalg op that only moves data into a new buffer, if nothing reads that buffer but loads in later
    launches. Each load becomes the op's body, and the op and its buffer go. After `contractions-to-matmul` and the tiling
    passes, a convolution then reads its windows straight into workgroup memory, as an implicit GEMM.
  }];
  let dependentDialects = ["::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
                           "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect"];
}

def FreeBuffers : Pass<"free-buffers", "::mlir::ModuleOp"> {
  let summary = "Allocate each buffer just before its first use, and free it just after its last";
  let description = [{
    Takes each `memref.alloc` that nothing frees or keeps, and each result of a call that is always a new buffer. It follows
    them through views, loops, branches and calls. Runs before `insert-gpu-allocs`.

    Unlike `buffer-deallocation-pipeline`, it copies nothing, changes no function's interface, and takes programs that
    free some buffers themselves. It leaves a buffer that one iteration of a loop hands to the next, with a remark.
  }];
  let dependentDialects = ["::mlir::memref::MemRefDialect"];
}

def ReuseBuffers : Pass<"reuse-buffers", "::mlir::ModuleOp"> {
  let summary = "Use a freed device buffer again for the next of its type";
  let description = [{
    A `gpu.dealloc` and a later `gpu.alloc` of the same static type, in one block, both go. Buffers that are copied in
    are left, so that a weight keeps its name. Runs after `insert-gpu-allocs`.
  }];
  let options = [
    Option<"maxPeakGrowth", "max-peak-growth", "unsigned", "25",
           "The percentage by which buffers that wait for their next use may raise the peak of device memory">
  ];
}

def NameKernels : Pass<"name-kernels", "::mlir::ModuleOp"> {
  let summary = "Name each launch after what it computes and its line";
  let description = [{
    `gpu-kernel-outlining` then calls a kernel `conv_3x3_relu_l412`, and not `main_kernel_17`. The part before the
    line is the kernel's *kind*, by which times can be grouped. A launch that has a name keeps it.
  }];
}
