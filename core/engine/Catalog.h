#pragma once

#include "core/analysis/Mlir.h"
#include "core/model/PassCatalog.h"
#include "core/model/Pipeline.h"

namespace passlight {

PassCatalog listRegisteredPasses();

/// Checks each step's name and options, nests it under the ops that it can run on, and expands
/// registered pipelines into their passes. Throws InputError.
Pipeline resolvePipeline(const Pipeline &pipeline, MLIRContext &context);

} // namespace passlight
