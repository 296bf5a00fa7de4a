def MapReductions : Pass<"map-reductions", "::mlir::ModuleOp"> {
  let summary = "Run linalg reductions on the device, with the threads of a workgroup sharing each";
  let description = [{
    Takes each linalg op on memrefs that has a reduction loop, but for a `linalg.matmul` or `linalg.batch_matmul` of
    several rows and columns. It also takes an `scf.parallel` that only loads and reduces, if no loop is around it.
    Each result is a *row*. Several threads reduce a part of the row each,
    and combine those: within a subgroup by `gpu.subgroup_reduce` or `gpu.shuffle`, and between subgroups through
    workgroup memory. A few long rows are split among workgroups too, and a second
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
