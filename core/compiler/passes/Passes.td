// docs/passes.md is made from this file, and the pass picker shows that page's sections.

include "mlir/Pass/PassBase.td"

include "core/compiler/passes/allocs/Passes.td"
include "core/compiler/passes/coalescing/Passes.td"
include "core/compiler/passes/dma/Passes.td"
include "core/compiler/passes/loops/Passes.td"
include "core/compiler/passes/lowering/Passes.td"
include "core/compiler/passes/openacc/Passes.td"
include "core/compiler/passes/overlap/Passes.td"
include "core/compiler/passes/reductions/Passes.td"
include "core/compiler/passes/scripts/Passes.td"
include "core/compiler/passes/subgroups/Passes.td"
include "core/compiler/passes/tensors/Passes.td"
include "core/compiler/passes/tiling/Passes.td"
include "core/compiler/passes/xegpu/Passes.td"
