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
    Variables must be ranked memrefs, and a routine cannot use a global that the program writes.

    Private variables are made by their recipes' `init` and `copy` regions. In `acc.parallel` and `acc.serial`,
    a scalar (a memref of rank 0) with no clause is firstprivate, unless only a loop's reduction names it.

    A loop stays sequential if it writes a private variable that is read after it, or if it has an `acc.atomic`
    op. A routine's atomics become `memref.atomic_rmw`. A loop that calls them is parallel if their order
    cannot show: all are updates of one commutative kind, and none captures a value.

    Data clauses become `gpu.alloc` and `gpu.memcpy`, with nothing copied for a variable that is present
    already. Where that is only known at run time, as across calls or under an `if` clause, no variable in
    the module gets a copy of its own, as on a device with host-shared memory. `insert-gpu-allocs` then does the
    copying, as it does for arrays without a clause.

    Under `async`, launches, copies and frees get tokens, and `wait` becomes `gpu.wait`. The runtime keeps each queue's
    last token, for the calls `passlight_queue_tail` and `passlight_set_queue_tail`. The host waits for a construct with
    an `if` clause or a negative queue, and for a value that one kernel passes to the next. Everything stays synchronous,
    with a remark, if variables get no copies, a clause has a `device_type`, or the program sets the default queue.

    A `present` clause, `default(present)` or an `update` for data that is not on the device is a warning, and
    stops the program when it gets there. An argument of the entry is taken to be present, with a warning. So is,
    without one, data whose presence depends on a branch, a loop or an indirect call.
  }];
  let options = [
    Option<"oneThread", "one-thread", "bool", "false", "Run every construct in one thread">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
                           "::mlir::func::FuncDialect", "::mlir::gpu::GPUDialect",
                           "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect"];
}
