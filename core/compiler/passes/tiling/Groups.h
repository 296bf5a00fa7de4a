#pragma once

#include "core/compiler/passes/tiling/Tiles.h"

namespace passlight::compiler {

/// Linalg ops that follow each other and can share one launch, since a workgroup that computes a
/// tile of each needs only the results that it computed itself.
using Group = SmallVector<LinalgOp, 3>;

/// Divides the function's linalg ops that pass the test into groups.
SmallVector<Group> findGroups(func::FuncOp function, const FunctionAliases &aliases,
                              function_ref<bool(LinalgOp)> isMember);

} // namespace passlight::compiler
