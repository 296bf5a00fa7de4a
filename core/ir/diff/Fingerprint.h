#pragma once

// Tells whether two texts are the same IR, without a diff.

#include "core/protocol/engine/Listing.h"

namespace passlight::ir {

/// Returns a hash of the IR in `text`, whose ops `listing` has. The names of values and blocks,
/// locations and aliases do not count. The targets of branches and the data of resources do.
///
/// Without a module around them, as in a log's dumps of functions, the order of the outermost ops
/// does not count either, since it is the order in which threads finished.
uint64_t fingerprintOf(const Listing &listing, std::string_view text);

/// Returns such a hash of only the functions of that name, or 0 if the listing has none.
uint64_t hashFunctionsNamed(const Listing &listing, std::string_view name);

/// Makes the signature of each op that uses a `dense_resource` depend on that resource's data in
/// `text`. A listing that was made from text has only the resource's name.
void hashResourcesIntoOps(Listing &listing, std::string_view text);

/// Makes the signature of each branch depend on the names of its targets. An inserted block renames
/// those after it, so this serves only for a diff that would otherwise show nothing.
void hashSuccessorsIntoOps(Listing &listing);

} // namespace passlight::ir
