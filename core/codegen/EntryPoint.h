#pragma once

#include "core/analysis/Mlir.h"
#include "core/model/Signature.h"

namespace passlight {

/// The function of that name; with no name, `main` or else the only public function. Reports why
/// if there is none.
FunctionOpInterface findEntry(ModuleOp module, StringRef name);

/// Describes the entry's arguments and results, with sizes for whatever its types leave open.
FailureOr<EntrySignature> describeEntry(FunctionOpInterface entry);

} // namespace passlight
