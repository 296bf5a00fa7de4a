def OverlapCopies : Pass<"overlap-copies", "::mlir::ModuleOp"> {
  let summary = "Make copies and kernels asynchronous, so that they overlap";
  let description = [{
    A GPU can copy while it computes. Each copy, fill, launch and free gets a token, and depends only on the
    earlier ones that it conflicts with. Runs after `insert-gpu-allocs`.

    ```mlir
    // Before
    gpu.memcpy %x, %a
    gpu.launch ... { uses %x }
    gpu.memcpy %y, %b
    gpu.launch ... { uses %x, %y }
    ```

    ```mlir
    // After
    %0 = gpu.memcpy async %x, %a
    %1 = gpu.launch async [%0] ... { uses %x }
    %2 = gpu.memcpy async %y, %b
    %3 = gpu.launch async [%1, %2] ... { uses %x, %y }
    gpu.wait [%3]
    ```

    Two ops conflict if their buffers may overlap, and one writes or frees its buffer. The host waits before an op of its own
    that conflicts or uses the same host-shared buffer, before one that may reach any memory, such as a call of an unknown function, and at the end of a block.
    It also waits when 128 ops are outstanding.

    An `scf.for` carries a token for each op in it, which follows its own last iteration. Other ops of different iterations
    do not conflict over a buffer that the loop allocates, or over subviews that move on by at least their size.
    So one chunk is copied while the kernel works on another.

    A kernel that prints, or uses its module's globals, stays synchronous. The pass leaves a function that has tokens
    already, and a block without both a copy and a kernel. Buffers are freed later, which can raise the peak of device memory.
  }];
  let dependentDialects = ["::mlir::gpu::GPUDialect"];
}
