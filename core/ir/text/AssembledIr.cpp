#include "core/ir/text/AssembledIr.h"

#include "core/ir/text/OpLine.h"
#include "core/support/Assert.h"
#include "core/support/Text.h"

#include <algorithm>
#include <utility>

namespace passlight::ir {

constexpr std::string_view anonymousModule = "builtin.module@";

static OpLine headOf(std::string_view text) { return OpLine(trim(takeLine(text))); }

/// Returns "name@symbol" for an op. In older generic forms, the symbol follows the body.
static std::string keyOfOp(std::string_view text) {
  OpLine head = headOf(text);
  std::string_view symbol = head.symbol();
  if (text = trim(text); symbol.empty())
    symbol = findSymName(text.substr(text.rfind('\n') + 1));
  return std::string(head.name) + '@' + std::string(symbol);
}

/// Returns the first op in custom syntax that has the key, or nothing.
static std::string_view findOp(std::string_view text, std::string_view key) {
  std::string_view symbol = key.substr(key.find('@'));
  for (size_t at; (at = text.find(symbol)) != npos; takeLine(text)) {
    text.remove_prefix(text.rfind('\n', at) + 1);
    if (OpLine head = headOf(text);
        head.symbol() == symbol.substr(1) && head.name == key.substr(0, key.size() - symbol.size()))
      return text.substr(0, lengthOfOp(text));
  }
  return {};
}

AssembledIr::AssembledIr(const AssembledIr &other)
    : root(other.root), rootFingerprint(other.rootFingerprint),
      isRootUnparsed(other.isRootUnparsed), byKey(other.byKey) {
  std::unordered_map<const Node *, Node *> copies;
  auto copy = [&](auto &self, const Node &node, Node *parent) -> std::unique_ptr<Node> {
    auto clone =
        std::make_unique<Node>(Node{node.textInParent, node.text, node.key, node.aliases, parent});
    copies[&node] = clone.get();
    for (const std::unique_ptr<Node> &child : node.children)
      clone->children.push_back(self(self, *child, clone.get()));
    return clone;
  };
  for (const std::unique_ptr<Node> &top : other.topLevel)
    topLevel.push_back(copy(copy, *top, nullptr));
  for (auto &[key, same] : byKey)
    for (Node *&node : same)
      node = copies.at(node);
}

std::string AssembledIr::keyOf(const Dump &dump) {
  return dump.scope.empty() ? keyOfOp(dump.op.body) : dump.scope;
}

std::unique_ptr<AssembledIr::Node> AssembledIr::parse(std::string_view text, int depth,
                                                      size_t maxChildren) {
  constexpr int maxDepth = 16;
  auto node = std::make_unique<Node>(Node{text, text, keyOfOp(text)});
  if (headOf(text).isFunction() || depth == maxDepth)
    return node;
  for (takeLine(text); !text.empty() && node->children.size() < maxChildren;) {
    OpLine head = headOf(text);
    if (head.name.empty()) {
      takeLine(text);
      continue;
    }
    std::string_view op = text.substr(0, lengthOfOp(text));
    text.remove_prefix(op.size());
    if (std::unique_ptr<Node> child = head.results.empty() ? parse(op, depth + 1) : nullptr;
        child && (head.isModule() || !child->key.ends_with('@')))
      node->children.push_back(std::move(child));
  }
  return node;
}

std::unique_ptr<AssembledIr::Node> AssembledIr::takeScope(Node &root, const std::string &key,
                                                          int occurrence) {
  std::vector<std::unique_ptr<Node> *> found;
  auto search = [&](auto &self, Node &parent) -> void {
    for (std::unique_ptr<Node> &node : parent.children)
      node->key == key ? found.push_back(&node) : self(self, *node);
  };
  search(search, root);
  return found.empty() ? nullptr : std::move(*found[occurrence % found.size()]);
}

/// Finds the node that a dump replaces. An anonymous module is identified by its contents, and is
/// taken for the root if they do not decide.
AssembledIr::Node *AssembledIr::findNodeToReplace(const Node &node, int occurrence) const {
  if (node.key != anonymousModule) {
    auto found = byKey.find(node.key);
    return found == byKey.end() ? nullptr : found->second[occurrence % found->second.size()];
  }
  Node *nested = nullptr;
  for (const std::unique_ptr<Node> &child : node.children) {
    auto found = child->key == anonymousModule ? byKey.end() : byKey.find(child->key);
    if (found == byKey.end())
      continue;
    for (Node *same : found->second) {
      if (!same->parent || same->parent->key != anonymousModule)
        continue;
      if (!same->parent->parent)
        return same->parent;
      nested = nested ? nested : same->parent;
    }
  }
  return nested;
}

void AssembledIr::indexChildren(Node &node) {
  for (const std::unique_ptr<Node> &child : node.children) {
    child->parent = &node;
    byKey[child->key].push_back(child.get());
    indexChildren(*child);
  }
}

void AssembledIr::unindex(Node &node) {
  for (const std::unique_ptr<Node> &child : node.children)
    unindex(*child);
  auto same = byKey.find(node.key);
  PASSLIGHT_ASSERT(same != byKey.end(), "every node of the tree is in the index");
  std::erase(same->second, &node);
  if (same->second.empty())
    byKey.erase(same);
}

/// Adds a top-level node, which absorbs those of its descendants that were dumped before it.
AssembledIr::Node *AssembledIr::add(std::unique_ptr<Node> node) {
  indexChildren(*node);
  if (!node->children.empty())
    std::erase_if(topLevel, [&](const std::unique_ptr<Node> &top) {
      const Node *latest = byKey.at(top->key).back();
      while (latest->parent)
        latest = latest->parent;
      bool isInside = latest == node.get();
      if (isInside)
        unindex(*top);
      return isInside;
    });
  byKey[node->key].push_back(node.get());
  return topLevel.emplace_back(std::move(node)).get();
}

AssembledIr::Path AssembledIr::pathOf(const Node *node) const {
  Path path;
  for (; node && (node->parent || !node->key.starts_with(anonymousModule)); node = node->parent) {
    for (std::string &child : path)
      child += ' ' + node->key;
    path.push_back(node->key);
    if (node->key == anonymousModule && node->parent->children.size() > 1)
      path.back() += std::to_string(node->textInParent.data() - node->parent->text.data());
  }
  return path;
}

/// Returns the keys of a module and of its first child, or nothing unless that child has a name.
std::string AssembledIr::fingerprintOf(std::string_view text) {
  std::unique_ptr<Node> module = headOf(text).isModule() ? parse(text, 0, 1) : nullptr;
  return !module || module->children.empty() || module->children.front()->key == anonymousModule
             ? ""
             : module->key + ' ' + module->children.front()->key;
}

void AssembledIr::setRoot(const PrintedOp &op) {
  topLevel.clear();
  byKey.clear();
  root = op;
  rootFingerprint = fingerprintOf(op.body);
}

void AssembledIr::putRoot(const PrintedOp &op) {
  setRoot(op);
  topLevel.push_back(std::make_unique<Node>(Node{op.body, op.body}));
  isRootUnparsed = true;
}

AssembledIr::Path AssembledIr::put(const Dump &dump, int occurrence) {
  if (dump.scope.empty() && !rootFingerprint.empty() &&
      fingerprintOf(dump.op.body) == rootFingerprint) {
    putRoot(dump.op);
    return {};
  }
  if (std::exchange(isRootUnparsed, false)) {
    topLevel.clear();
    add(parse(root.body, 0));
  }
  return place(dump, occurrence);
}

AssembledIr::Path AssembledIr::place(const Dump &dump, int occurrence) {
  if (!dump.scope.empty() && !byKey.contains(dump.scope))
    place({.op = dump.op}, 0);
  // With a module scope, each function's dump has the whole module, too much to parse each time.
  bool isScopeUnique = byKey.contains(dump.scope) && byKey.at(dump.scope).size() == 1;
  std::string_view scopeText = isScopeUnique ? findOp(dump.op.body, dump.scope) : "";
  std::unique_ptr<Node> node = parse(scopeText.empty() ? dump.op.body : scopeText, 0);
  if (std::unique_ptr<Node> scope = takeScope(*node, dump.scope, occurrence))
    node = std::move(scope);
  node->aliases = dump.op.prologue;

  Node *found = findNodeToReplace(*node, occurrence);
  if (node->key.starts_with(anonymousModule) && (!found || !found->parent)) {
    setRoot(dump.op);
    node->aliases.reset();
    found = nullptr;
  }
  if (!found)
    return pathOf(add(std::move(node)));
  for (const std::unique_ptr<Node> &child : found->children)
    unindex(*child);
  found->text = node->text;
  found->aliases = node->aliases;
  found->children = std::move(node->children);
  indexChildren(*found);
  return pathOf(found);
}

using Aliases = std::unordered_map<std::string_view, std::string>;

/// Works like find_first_of("#!"), which is several times slower. It looks at a short stretch at a
/// time, so that a long line with many marks of one kind is not searched to its end for each.
static size_t findAliasMark(std::string_view line) {
  constexpr size_t stretch = 256;
  for (size_t from = 0; from < line.size(); from += stretch) {
    std::string_view part = line.substr(from, stretch);
    if (size_t at = std::min(part.find('#'), part.find('!')); at != npos)
      return from + at;
  }
  return npos;
}

static void appendExpanded(std::string_view line, const Aliases &aliases, std::string &text) {
  // Nested aliases could expand exponentially.
  const size_t limit = text.size() + line.size() + (64 << 10);
  for (size_t at; !aliases.empty() && (at = findAliasMark(line)) != npos;) {
    size_t end = endOfName(line, at + 1);
    auto found = text.size() < limit ? aliases.find(line.substr(at, end - at)) : aliases.end();
    text.append(line.substr(0, found == aliases.end() ? end : at));
    if (found != aliases.end())
      text += found->second;
    line.remove_prefix(end);
  }
  text += line;
}

void DumpFragment::appendTo(std::string &text) const {
  Aliases expansions;
  for (std::string_view rest = aliases; !rest.empty();) {
    std::string_view line = takeLine(rest);
    std::string expansion;
    appendExpanded(trim(line.substr(line.find('=') + 1)), expansions, expansion);
    expansions[aliasDefinedBy(line)] = std::move(expansion);
  }
  for (std::string_view rest = lines; !rest.empty();) {
    std::string_view line = takeLine(rest);
    text.append(line.empty() ? 0 : indent, ' ');
    appendExpanded(line.substr(std::min(indentOf(line), ownIndent)), expansions, text);
    text += '\n';
  }
}

void AssembledIr::addFragments(const Node &node, size_t indent, std::string_view aliases,
                               std::vector<DumpFragment> &found) {
  aliases = node.aliases.value_or(aliases);
  size_t ownIndent = indentOf(node.text);
  const char *done = node.text.data();
  auto addUpTo = [&](const char *end) {
    if (end != done)
      found.push_back({{done, end}, ownIndent, indent, aliases});
  };
  for (const std::unique_ptr<Node> &child : node.children) {
    addUpTo(child->textInParent.data());
    addFragments(*child, indent + std::max(indentOf(child->textInParent), ownIndent) - ownIndent,
                 aliases, found);
    done = child->textInParent.data() + child->textInParent.size();
  }
  addUpTo(node.text.data() + node.text.size());
}

std::vector<DumpFragment> AssembledIr::fragments() const {
  std::vector<DumpFragment> found{{root.prologue}};
  for (const std::unique_ptr<Node> &top : topLevel)
    addFragments(*top, 0, {}, found);
  found.push_back({root.epilogue});
  return found;
}

std::string AssembledIr::print() const {
  std::vector<DumpFragment> parts = fragments();
  size_t expected = 0;
  for (const DumpFragment &part : parts)
    expected += part.lines.size() + 1;
  std::string text;
  text.reserve(expected);
  for (const DumpFragment &part : parts)
    part.appendTo(text);
  while (text.ends_with("\n\n"))
    text.pop_back();
  return text;
}

} // namespace passlight::ir
