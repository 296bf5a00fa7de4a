#pragma once

#include "core/ir/navigation/Outline.h"

#include <memory>

namespace passlight::ir {

/// One occurrence of the name of a value, a block, a symbol or an alias.
struct Mention {
  enum class Role : uint8_t { Definition, Use, Comment };

  /// The name as it is written, which points into the listing.
  std::string_view text;
  int line = 0;
  /// A number that the mentions of one thing share.
  int referent = 0;
  Role role = Role::Use;
};

/// Resolves the names in a listing's text by MLIR's rules of scope. A value belongs to its region
/// and those inside it, a block to its region, and a symbol to the nearest symbol table.
class NameIndex {
public:
  explicit NameIndex(std::shared_ptr<const Listing> indexed);

  const Listing &listing() const { return *text; }
  const std::vector<OutlineEntry> &outline() const { return entries; }

  std::span<const Mention> mentionsOn(int line) const;
  /// Returns the mention that contains the column or ends at it, or null.
  const Mention *mentionAt(int line, int column) const;
  /// Returns the column at which the mention starts, and the one at which it ends, as in a QString.
  std::pair<int, int> columnsOf(const Mention &mention) const;

  /// Returns null if the listing does not define the name.
  const Mention *definitionOf(const Mention &mention) const;
  /// Returns the uses in the order of the text. Those of "%0#1" are only those of that result.
  std::vector<const Mention *> usesOf(const Mention &mention) const;
  /// Returns whether the two name the same thing. "%0" covers "%0#1", but "%0#0" does not.
  static bool isSameName(const Mention &one, const Mention &other);

private:
  std::shared_ptr<const Listing> text;
  std::vector<OutlineEntry> entries;
  /// The mentions are in the order of the text.
  std::vector<Mention> mentions;
  /// The index in `mentions` of each referent's definition, or -1.
  std::vector<int> definitions;
};

} // namespace passlight::ir
