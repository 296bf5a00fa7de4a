#pragma once

#include "core/ir/text/Dumps.h"

#include <memory>
#include <optional>
#include <unordered_map>

namespace passlight::ir {

/// Some whole lines of a dump, with what it takes to print them in their place in a stage.
struct DumpFragment {
  std::string_view lines;
  /// The indentation that the lines have in the dump, and the one that they get.
  size_t ownIndent = 0;
  size_t indent = 0;
  /// The dump's alias definitions. They are expanded, since their names clash with the root's.
  std::string_view aliases;

  bool isVerbatim() const { return indent == ownIndent && aliases.empty(); }
  void appendTo(std::string &text) const;
};

/// IR that is assembled from the dumps of single ops. It has a tree of the modules, functions and
/// other symbols, but nothing inside a function, which is enough to splice in a function's dump. It
/// copies no text.
class AssembledIr {
public:
  /// The keys of an op and of its ancestors, innermost first. The path of the root module is empty.
  using Path = std::vector<std::string>;

  AssembledIr() = default;
  AssembledIr(const AssembledIr &other);
  AssembledIr &operator=(const AssembledIr &) = delete;

  /// Adds the dump, or replaces the op of its name. `occurrence` chooses among several such ops.
  Path put(const Dump &dump, int occurrence);
  /// Replaces everything by a dump that is known to be of the whole module.
  void putRoot(const PrintedOp &op);
  /// Returns the parts of the text in order. Stages share those that no pass between them dumped.
  std::vector<DumpFragment> fragments() const;
  std::string print() const;
  /// Returns the number of distinct ops in the tree, which is what a copy costs.
  size_t size() const { return byKey.size(); }

  /// Returns the key of the dumped op, such as "func.func@name".
  static std::string keyOf(const Dump &dump);

private:
  struct Node {
    /// The part of the parent's text that this node replaces.
    std::string_view textInParent;
    std::string_view text;
    std::string key;
    /// The alias definitions that the text uses, if it came from a dump of its own.
    std::optional<std::string_view> aliases;
    Node *parent = nullptr;
    std::vector<std::unique_ptr<Node>> children;
  };

  static std::unique_ptr<Node> parse(std::string_view text, int depth,
                                     size_t maxChildren = SIZE_MAX);
  static std::string fingerprintOf(std::string_view text);
  void setRoot(const PrintedOp &op);
  Path place(const Dump &dump, int occurrence);
  static std::unique_ptr<Node> takeScope(Node &root, const std::string &key, int occurrence);
  Node *findNodeToReplace(const Node &node, int occurrence) const;
  Node *add(std::unique_ptr<Node> node);
  void indexChildren(Node &node);
  void unindex(Node &node);
  Path pathOf(const Node *node) const;
  static void addFragments(const Node &node, size_t indent, std::string_view aliases,
                           std::vector<DumpFragment> &found);

  PrintedOp root;
  /// The keys of the root module and of its first child, by which its next dump is recognized.
  std::string rootFingerprint;
  /// Whether parsing the root was put off. Most dumps of it are replaced before they are needed.
  bool isRootUnparsed = false;
  std::vector<std::unique_ptr<Node>> topLevel;
  std::unordered_map<std::string, std::vector<Node *>> byKey;
};

} // namespace passlight::ir
