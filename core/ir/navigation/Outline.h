#pragma once

#include "core/protocol/engine/Listing.h"
#include "core/support/EnumNames.h"

namespace passlight::ir {

enum class OutlineKind : uint8_t { Module, Function, Kernel, Declaration, Global, Other };
PASSLIGHT_ENUM_NAMES(OutlineKind, "module", "function", "kernel", "declaration", "global", "other")

/// A symbol, or an op that is worth a place in the outline without a name, such as a gpu.launch.
struct OutlineEntry {
  OpIndex op = noOp;
  OutlineKind kind = OutlineKind::Other;
  /// The index of the entry around this one, or -1.
  int parent = -1;
  int depth = 0;
  /// The name as it is written in the listing, as in `@f` or the generic form's `"f"`, or nothing.
  std::string_view name;
  /// The line that has the name, which in the generic form may be the op's last.
  int nameLine = 0;
};

/// Returns the entries in the order of the text. They point into the listing.
std::vector<OutlineEntry> outlineOf(const Listing &listing);

/// Returns the entry's name after those of the symbol tables around it, as in "@kernels::@add". A
/// name of the top module is left out, as it is in references.
std::string pathOf(const std::vector<OutlineEntry> &outline, int entry);

/// Returns the entries whose paths end with `path`, in which the @ may be left out. If some have
/// the whole path, it returns only those.
std::vector<int> findInOutline(const std::vector<OutlineEntry> &outline, std::string_view path);

} // namespace passlight::ir
