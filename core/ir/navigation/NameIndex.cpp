#include "core/ir/navigation/NameIndex.h"

#include "core/ir/navigation/Regions.h"
#include "core/ir/navigation/Sigils.h"
#include "core/ir/text/OpLine.h"
#include "core/support/Text.h"

#include <QString>

#include <unordered_map>

namespace passlight::ir {
namespace {

/// Finds the mentions in two passes, since a block, a symbol or a value may be used above the line
/// that defines it.
class NameResolver {
public:
  NameResolver(const Listing &listing, const std::vector<OutlineEntry> &outline)
      : listing(listing) {
    for (const OutlineEntry &entry : outline)
      defineSymbol(entry);
    for (int line = 1; line <= listing.lineCount(); ++line) {
      if (listing.lineText(line).starts_with("{-#"))
        break;
      enterLine(line);
      defineNamesOn(line);
    }
    for (int line = 1; line < std::ssize(scopeOfLine); ++line)
      resolveNamesOn(line);
  }

  std::vector<Mention> mentions;
  int referentCount = 0;

private:
  struct Scope {
    OpIndex owner = noOp;
    int parent = -1;
    /// The owner's region before this one, or -1.
    int previous = -1;
  };
  struct Definition {
    int referent = 0;
    /// The defining mention, which is empty for a name that the listing only uses.
    std::string_view written;
    /// The op that defines a symbol.
    OpIndex op = noOp;
  };
  /// A name after its scope. The scope of a symbol is the op that is its symbol table.
  using Key = std::pair<int, std::string_view>;
  struct KeyHash {
    size_t operator()(const Key &key) const { return mixHash(hashText(key.second), key.first); }
  };
  using Table = std::unordered_map<Key, Definition, KeyHash>;

  static std::string_view withoutResultNumber(std::string_view name) {
    return name.substr(0, name.find('#', 1));
  }

  static const Definition *lookUp(const Table &table, int scope, std::string_view name) {
    auto found = table.find({scope, name});
    return found == table.end() ? nullptr : &found->second;
  }

  const Definition *define(Table &table, const Key &key, std::string_view written,
                           OpIndex op = noOp) {
    auto [entry, isNew] = table.try_emplace(key, Definition{referentCount, written, op});
    referentCount += isNew;
    return &entry->second;
  }

  void defineSymbol(const OutlineEntry &entry) {
    if (entry.name.empty())
      return;
    Key key{listing.ops[entry.op].parent, bareSymbolName(entry.name)};
    const Definition *symbol = define(symbols, key, entry.name, entry.op);
    symbolsByLine.emplace(entry.nameLine, Mention{entry.name, entry.nameLine, symbol->referent,
                                                  Mention::Role::Definition});
  }

  /// Records the line's scope, and opens and closes regions. The ops' lines bound each region, so
  /// that a brace that a log has lost does not spoil what follows.
  void enterLine(int line) {
    while (open > 0 && listing.lastLineOf(scopes[open].owner) < line)
      open = scopes[open].parent;
    OpIndex op = listing.opAtLine(line);
    if (open > 0 && scopes[open].owner == op && isRegionEnd(listing, line))
      closed = std::exchange(open, scopes[open].parent);
    scopeOfLine.push_back(open);
    if (!isRegionStart(listing, line))
      return;
    scopes.push_back({op, open, scopes[closed].owner == op ? closed : -1});
    open = static_cast<int>(scopes.size()) - 1;
  }

  void defineNamesOn(int line) {
    std::string_view text = trim(listing.lineText(line));
    OpIndex op = listing.opAtLine(line);
    std::string_view defining;
    if (op == noOp)
      defining = aliasDefinedBy(text);
    else if (listing.ops[op].line == line)
      defining = OpLine(text).results;
    else if (isBlockLabel(listing, line))
      defining = text;
    else if (listing.ops[op].parent == noOp)
      defining = aliasDefinedBy(listing.lineText(line));
    for (const SigilName &name : sigilNamesIn(defining)) {
      bool isAlias = name.sigil() == '#' || name.sigil() == '!';
      if (!name.isInComment && name.sigil() != '@' && (!isAlias || name.text == defining))
        define(names, {isAlias ? 0 : scopeOfLine[line], name.text}, name.text);
    }
  }

  /// Returns the scope of the region that the op's lines from this one on lead up to, or -1.
  int regionAfter(int line) const {
    OpIndex op = listing.opAtLine(line);
    if (op == noOp || isBlockLabel(listing, line))
      return -1;
    for (; line + 1 < std::ssize(scopeOfLine) && listing.opAtLine(line) == op; ++line)
      if (isRegionStart(listing, line))
        return scopes[scopeOfLine[line + 1]].owner == op ? scopeOfLine[line + 1] : emptyRegion - op;
    return -1;
  }

  const Definition *resolveValue(const SigilName &mention, int line) {
    std::string_view name = withoutResultNumber(mention.text);
    OpIndex op = listing.opAtLine(line);
    bool isFunction = op != noOp && listing.ops[op].symbol && listing.ops[op].line == line &&
                      listing.lastLineOf(op) > line;
    for (int scope = scopeOfLine[line]; scope >= 0 && !isFunction; scope = scopes[scope].parent)
      if (const Definition *found = lookUp(names, scope, name))
        return found;
    if (mention.isInComment)
      return nullptr;
    // An unknown name before a region, as in `scf.for %i`, is one of the region's arguments.
    if (int region = regionAfter(line); region != -1)
      return define(names, {region, name}, mention.text);
    // Some custom forms print arguments once for all of their regions.
    for (int scope = scopeOfLine[line]; scope >= 0; scope = scopes[scope].parent)
      for (int other = scopes[scope].previous; other >= 0; other = scopes[other].previous)
        if (const Definition *found = lookUp(names, other, name))
          return found;
    return define(names, {scopeOfLine[line], name}, {});
  }

  /// `outer` is what the name before the `::` resolved to.
  const Definition *resolveSymbol(const SigilName &mention, int line, const Definition *outer) {
    std::string_view name = bareSymbolName(mention.text);
    if (mention.isNested) {
      const Definition *found =
          outer && !outer->written.empty() ? lookUp(symbols, outer->op, name) : nullptr;
      return found || !outer ? found
                             : define(symbols, {unknownTable - 1 - outer->referent, name}, {});
    }
    for (OpIndex op = listing.opAtLine(line); op != noOp;) {
      op = listing.ops[op].parent;
      if (const Definition *found = lookUp(symbols, op, name))
        return found;
    }
    // An alias, or an attribute of the top module, refers to what that module holds.
    const Definition *found = lookUp(symbols, 0, name);
    return found ? found : define(symbols, {unknownTable, name}, {});
  }

  void resolveNamesOn(int line) {
    auto symbol = symbolsByLine.find(line);
    const char *symbolPlace = symbol == symbolsByLine.end() ? nullptr : symbol->second.text.data();
    size_t first = mentions.size();
    const Definition *found = nullptr;
    for (const SigilName &name : sigilNamesIn(listing.lineText(line))) {
      if (name.text.data() == symbolPlace)
        continue;
      if (name.sigil() == '%')
        found = resolveValue(name, line);
      else if (name.sigil() == '@')
        found = resolveSymbol(name, line, found);
      else if (name.sigil() == '^')
        found = define(names, {scopeOfLine[line], name.text}, {});
      else
        found = lookUp(names, 0, name.text);
      using Role = Mention::Role;
      if (found)
        mentions.push_back({name.text, line, found->referent,
                            name.isInComment                            ? Role::Comment
                            : found->written.data() == name.text.data() ? Role::Definition
                                                                        : Role::Use});
    }
    if (!symbolPlace)
      return;
    auto isAfterSymbol = [&](const Mention &mention) { return mention.text.data() > symbolPlace; };
    mentions.insert(std::find_if(mentions.begin() + first, mentions.end(), isAfterSymbol),
                    symbol->second);
  }

  /// Scopes at and below these numbers stand for regions without a line, and for missing tables.
  static constexpr int emptyRegion = -2;
  static constexpr int unknownTable = -2;

  const Listing &listing;
  std::vector<Scope> scopes{1};
  std::vector<int> scopeOfLine{0};
  /// The innermost open scope, and the one that was closed last.
  int open = 0;
  int closed = 0;
  Table names;
  Table symbols;
  std::unordered_map<int, Mention> symbolsByLine;
};

} // namespace

NameIndex::NameIndex(std::shared_ptr<const Listing> indexed)
    : text(std::move(indexed)), entries(outlineOf(*text)) {
  NameResolver resolver(*text, entries);
  mentions = std::move(resolver.mentions);
  definitions.assign(resolver.referentCount, -1);
  for (int at = static_cast<int>(mentions.size()); at-- > 0;)
    if (mentions[at].role == Mention::Role::Definition)
      definitions[mentions[at].referent] = at;
}

std::span<const Mention> NameIndex::mentionsOn(int line) const {
  return std::ranges::equal_range(mentions, line, {}, &Mention::line);
}

std::pair<int, int> NameIndex::columnsOf(const Mention &mention) const {
  auto lengthOf = [](const char *from, const char *to) {
    return static_cast<int>(QString::fromUtf8(from, to - from).size());
  };
  int first = lengthOf(text->lineText(mention.line).data(), mention.text.data());
  return {first, first + lengthOf(mention.text.data(), mention.text.data() + mention.text.size())};
}

const Mention *NameIndex::mentionAt(int line, int column) const {
  std::span<const Mention> candidates = mentionsOn(line);
  auto after = std::ranges::upper_bound(
      candidates, column, {}, [this](const Mention &mention) { return columnsOf(mention).first; });
  return after != candidates.begin() && column <= columnsOf(after[-1]).second ? &after[-1]
                                                                              : nullptr;
}

const Mention *NameIndex::definitionOf(const Mention &mention) const {
  int at = definitions[mention.referent];
  return at < 0 ? nullptr : &mentions[at];
}

bool NameIndex::isSameName(const Mention &one, const Mention &other) {
  auto isOneResult = [](std::string_view name) {
    return name.starts_with('%') && name.find('#') != npos;
  };
  return one.referent == other.referent &&
         (one.text == other.text || !isOneResult(one.text) || !isOneResult(other.text));
}

std::vector<const Mention *> NameIndex::usesOf(const Mention &mention) const {
  std::vector<const Mention *> uses;
  for (const Mention &other : mentions)
    if (other.role == Mention::Role::Use && isSameName(mention, other))
      uses.push_back(&other);
  return uses;
}

} // namespace passlight::ir
