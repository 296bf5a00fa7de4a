#pragma once

// Rearranges a diff for display: one function only, or in one column.

#include "core/ir/diff/Diff.h"

namespace passlight::ir {

/// Returns the names of the listing's functions and kernels, without duplicates.
std::vector<std::string> functionNamesIn(const Listing &listing);
/// Returns the name of the innermost function around the line, or nothing if there is none.
std::string functionAtLine(const Listing &listing, int line);

/// Keeps the rows and changes of the functions so named on either side, or all if `name` is empty.
void keepFunction(Diff &diff, const std::string &name);

/// Turns the rows into those of a unified diff. Each changed line gets a row of its own, and the
/// old lines of a hunk come first.
void unify(Diff &diff);

/// Maps a line to the first line of the same op in another printing of the stage, or to zero.
int sameLineIn(const Listing &to, const Listing &from, int line);

} // namespace passlight::ir
