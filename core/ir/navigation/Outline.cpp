#include "core/ir/navigation/Outline.h"

#include "core/ir/navigation/Sigils.h"
#include "core/ir/text/OpLine.h"
#include "core/support/Text.h"

#include <set>

namespace passlight::ir {

/// Sets the entry's name to the place where the op's own lines spell its symbol, if they do.
static void findSymbolName(const Listing &listing, OutlineEntry &entry) {
  const ListedOp &listed = listing.ops[entry.op];
  // The engine hashes a name without its escapes.
  auto isOwn = [&](std::string_view name) {
    return hashText(name) == listed.symbol || name.find('\\') != npos;
  };
  for (int line : {listed.line, listing.lastLineOf(entry.op)}) {
    std::string_view text = listing.lineText(line);
    entry.nameLine = line;
    if (std::string_view name = findSymName(text); !name.empty() && isOwn(name)) {
      entry.name = text.substr(name.data() - text.data() - 1, name.size() + 2);
      return;
    }
    std::vector<SigilName> names = sigilNamesIn(text);
    auto own = std::ranges::find_if(names, [&](const SigilName &name) {
      return name.sigil() == '@' && isOwn(bareSymbolName(name.text));
    });
    if (own == names.end())
      continue;
    if (own + 1 == names.end() || !own[1].isNested)
      entry.name = own->text;
    return;
  }
}

static bool hasKernelMark(const Listing &listing, OpIndex op) {
  std::string_view text = listing.lineText(listing.ops[op].line);
  if (text.find(" kernel {") != npos || text.find(" kernel attributes") != npos)
    return true;
  for (int line : {listing.ops[op].line, listing.lastLineOf(op)})
    for (const char *mark :
         {"gpu.kernel", "nvvm.kernel", "rocdl.kernel", "_kernelcc", "spirv.entry_point_abi"})
      if (listing.lineText(line).find(mark) != npos)
        return true;
  return false;
}

static OutlineKind outlineKindOf(const Listing &listing, OpIndex op) {
  const std::string &name = listing.nameOf(op);
  if (name.ends_with("module"))
    return OutlineKind::Module;
  if (name == "gpu.launch")
    return OutlineKind::Kernel;
  if (name.find("global") != npos || name.find("Global") != npos)
    return OutlineKind::Global;
  if (!name.ends_with("func") && name != "transform.named_sequence")
    return OutlineKind::Other;
  if (op + 1 == listing.opCount() || listing.ops[op + 1].parent != op)
    return OutlineKind::Declaration;
  return hasKernelMark(listing, op) ? OutlineKind::Kernel : OutlineKind::Function;
}

/// Returns whether an op without a name belongs in the outline: a module, a launch, or an op with a
/// body directly in a module, such as an initializer.
static bool isOutlinedWithoutName(const Listing &listing, OpIndex op) {
  const ListedOp &listed = listing.ops[op];
  if (listing.lastLineOf(op) == listed.line)
    return false;
  const std::string &name = listing.nameOf(op);
  return name.ends_with("module") || name == "gpu.launch" ||
         (listed.parent != noOp && name.find('.') != npos &&
          listing.nameOf(listed.parent).ends_with("module") &&
          opensRegion(listing.lineText(listed.line)));
}

std::vector<OutlineEntry> outlineOf(const Listing &listing) {
  std::vector<OutlineEntry> outline;
  std::set<std::pair<OpIndex, std::string_view>> defined;
  int around = -1;
  for (OpIndex op = 0; op < listing.opCount(); ++op) {
    const ListedOp &listed = listing.ops[op];
    if (!listed.line)
      continue;
    OutlineEntry entry{.op = op};
    // From text alone, an op such as `util.call @f` looks as if it defined its symbol. So does a
    // later mention such as `spirv.ExecutionMode @f`.
    const std::string &name = listing.nameOf(op);
    if (listed.symbol && !name.ends_with("call") && !name.ends_with("launch_func") &&
        name != "transform.include")
      findSymbolName(listing, entry);
    if (!entry.name.empty() && !defined.emplace(listed.parent, bareSymbolName(entry.name)).second &&
        listing.lastLineOf(op) == listed.line)
      continue;
    if (entry.name.empty() && !isOutlinedWithoutName(listing, op))
      continue;
    while (around >= 0 && listing.lastLineOf(outline[around].op) < listed.line)
      around = outline[around].parent;
    entry.kind = outlineKindOf(listing, op);
    entry.parent = around;
    entry.depth = around < 0 ? 0 : outline[around].depth + 1;
    around = static_cast<int>(outline.size());
    outline.push_back(entry);
  }
  return outline;
}

std::string pathOf(const std::vector<OutlineEntry> &outline, int entry) {
  std::string path;
  for (int at = entry; at >= 0 && !outline[entry].name.empty(); at = outline[at].parent)
    if (!outline[at].name.empty() && (at == entry || outline[at].op != 0))
      path.insert(0,
                  '@' + std::string(bareSymbolName(outline[at].name)) + (at == entry ? "" : "::"));
  return path;
}

std::vector<int> findInOutline(const std::vector<OutlineEntry> &outline, std::string_view path) {
  auto withoutSigils = [](std::string text) {
    std::erase_if(text, [](char c) { return c == '@' || c == '"'; });
    return "::" + text;
  };
  std::string wanted = withoutSigils(std::string(path));
  std::vector<int> whole;
  std::vector<int> partial;
  for (int entry = 0; entry < std::ssize(outline); ++entry)
    if (std::string own = withoutSigils(pathOf(outline, entry));
        !outline[entry].name.empty() && own.ends_with(wanted))
      (own == wanted ? whole : partial).push_back(entry);
  return whole.empty() ? partial : whole;
}

} // namespace passlight::ir
