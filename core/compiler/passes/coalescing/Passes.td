def TileTransposes : Pass<"tile-transposes", "::mlir::ModuleOp"> {
  let summary = "Transpose through tiles in workgroup memory, so that both reads and writes coalesce";
  let description = [{
    Takes each linalg op on memrefs that has only parallel loops, and whose output's rows are the columns of an input: a
    `linalg.transpose`, or a `linalg.generic` with a permuted input. It also takes a nest of `scf.parallel`,
    `affine.parallel` or `affine.for` loops that indexes its loads and its one store by the loop variables alone.
    Each workgroup of 32x8 threads reads a tile of 32x32 elements by rows into workgroup memory, waits at a barrier,
    and writes the tile's columns as rows of the output.

    A transpose stays as it is, with a remark that says why, if it is too small to gain, or if its output may overlap an input.
  }];
  let options = [Option<"pad", "pad", "bool", "true", "Pad the rows of each tile, which avoids bank conflicts">];
  let dependentDialects = ["::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
                           "::mlir::gpu::GPUDialect", "::mlir::linalg::LinalgDialect",
                           "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect"];
}

def SwapThreadAxes : Pass<"swap-thread-axes", "::mlir::ModuleOp"> {
  let summary = "Exchange thread x and thread y, where that makes global accesses coalesce";
  let description = [{
    Takes each `gpu.launch`, and each outlined kernel with its `gpu.launch_func` ops. It counts the transactions that the first
    subgroup needs for its accesses to global memory, weighted by the loops around them. If they are fewer with x and y
    exchanged, it exchanges the thread ids and the block sizes. Each workgroup still does the same work.

    A kernel stays as it is, with a remark that says why, if its results may depend on which threads share a subgroup or
    on their order, as with shuffles, XeGPU ops and reductions of floats, or if it calls a function that reads thread ids.
  }];
  let options = [Option<"always", "always", "bool", "false", "Exchange the axes even where that saves no transactions">];
  let dependentDialects = ["::mlir::gpu::GPUDialect"];
}

def PadWorkgroupTiles : Pass<"pad-workgroup-tiles", "::mlir::ModuleOp"> {
  let summary = "Pad the rows of buffers in workgroup memory, to avoid bank conflicts";
  let description = [{
    Takes each workgroup buffer of a `gpu.launch` or an outlined kernel that has a static shape and at least two dimensions. It
    counts the bank conflicts of the first subgroup's accesses, and adds to each row the fewest elements that give the
    fewest conflicts and keep vectors aligned. The kernel then uses a view that has the original shape.

    A buffer stays as it is, with a remark that says why, if padding gains nothing or exceeds the target's budget, or if
    an op depends on its rows being adjacent, as a `memref.collapse_shape` or a call may.
  }];
  let options = [Option<"elements", "elements", "unsigned", "0", "The elements to add to each row; 0 chooses for each buffer">];
  let dependentDialects = ["::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
                           "::mlir::gpu::GPUDialect", "::mlir::memref::MemRefDialect"];
}
