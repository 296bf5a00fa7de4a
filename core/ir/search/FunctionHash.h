#pragma once

#include "core/protocol/engine/Listing.h"

namespace passlight::ir {

/// Returns a hash of the functions of that name, in which neither the names of values nor the rest
/// of the module count. Returns 0 if the listing has no such function.
uint64_t hashFunctionsNamed(const Listing &listing, std::string_view name);

/// Returns the name of the innermost function around the line, or nothing if there is none.
std::string functionAtLine(const Listing &listing, int line);

} // namespace passlight::ir
