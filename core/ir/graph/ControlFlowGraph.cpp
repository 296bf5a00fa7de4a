#include "core/ir/graph/ControlFlowGraph.h"

#include "core/ir/graph/Dot.h"
#include "core/ir/navigation/Regions.h"
#include "core/ir/navigation/Sigils.h"
#include "core/support/Text.h"

#include <algorithm>
#include <sstream>
#include <unordered_map>
#include <utility>

namespace passlight::ir {
namespace {

/// How an op passes control to its regions.
enum class RegionFlow : uint8_t { Loop, While, If, Switch, Once, Unknown };

RegionFlow regionFlowOf(std::string_view name) {
  using enum RegionFlow;
  static const std::unordered_map<std::string_view, RegionFlow> known{
      {"acc.data", Once},
      {"acc.kernels", Once},
      {"acc.loop", Loop},
      {"acc.parallel", Once},
      {"acc.serial", Once},
      {"affine.for", Loop},
      {"affine.if", If},
      {"affine.parallel", Loop},
      {"async.execute", Once},
      {"emitc.for", Loop},
      {"emitc.if", If},
      {"emitc.switch", Switch},
      {"fir.do_concurrent", Once},
      {"fir.do_concurrent.loop", Loop},
      {"fir.do_loop", Loop},
      {"fir.if", If},
      {"fir.iterate_while", Loop},
      {"gpu.launch", Once},
      {"memref.alloca_scope", Once},
      {"omp.critical", Once},
      {"omp.distribute", Once},
      {"omp.loop_nest", Loop},
      {"omp.parallel", Once},
      {"omp.simd", Once},
      {"omp.target", Once},
      {"omp.teams", Once},
      {"omp.wsloop", Once},
      {"scf.execute_region", Once},
      {"scf.for", Loop},
      {"scf.forall", Loop},
      {"scf.if", If},
      {"scf.index_switch", Switch},
      {"scf.parallel", Loop},
      {"scf.while", While},
      {"spirv.mlir.loop", Once},
      {"spirv.mlir.selection", Once}};
  auto found = known.find(name);
  return found == known.end() ? Unknown : found->second;
}

/// Returns the condition of one successor. `before` is the op's text since the last successor.
std::string conditionOfSuccessor(std::string_view op, size_t index, std::string_view before) {
  if (op.ends_with("cond_br") || op.ends_with("BranchConditional"))
    return index == 0 ? "true" : "false";
  if (op == "llvm.invoke")
    return index == 0 ? "normal" : "unwind";
  if (op.find("witch") == npos && op.find("select") == npos)
    return {};
  // A case follows the bracket that opens the list, or the operands of the last successor.
  if (size_t start = before.find_last_of("[)"); start != npos)
    before.remove_prefix(start + 1);
  size_t first = before.find_first_not_of(", ");
  if (first == npos)
    return op.ends_with(".switch") && index == 0 ? "default" : "";
  before = before.substr(first, before.find_last_not_of(":, ") + 1 - first);
  return before == "unit" ? "default" : std::string(before);
}

class CfgBuilder {
public:
  CfgBuilder(const Listing &listing, OpIndex function) : listing(listing) {
    for (const ListedRegion &region : regionsOf(listing, function)) {
      roots.push_back(static_cast<int>(graph.nodes.size()));
      addRegion(region, {}, "entry");
    }
    std::ranges::sort(graph.edges, {},
                      [](const CfgEdge &edge) { return std::tie(edge.from, edge.to, edge.label); });
    markReachable();
  }

  ControlFlowGraph graph;

private:
  /// Edges that wait for the next node to be made. They have all but their `to`.
  using OpenEdges = std::vector<CfgEdge>;

  static OpenEdges edgeFrom(int node, std::string label = {},
                            CfgEdgeKind kind = CfgEdgeKind::Structured) {
    return {{node, 0, std::move(label), kind}};
  }

  static void append(OpenEdges &edges, const OpenEdges &more) {
    edges.insert(edges.end(), more.begin(), more.end());
  }

  void close(const OpenEdges &edges, int to) {
    for (const CfgEdge &edge : edges)
      graph.edges.emplace_back(edge).to = to;
  }

  int addNode(const OpenEdges &incoming, std::string title, int line) {
    int node = static_cast<int>(graph.nodes.size());
    graph.nodes.push_back({.title = std::move(title), .line = line, .lastLine = line});
    close(incoming, node);
    return node;
  }

  /// Adds the nodes of a region, and returns the edges that leave it.
  OpenEdges addRegion(const ListedRegion &region, const OpenEdges &incoming,
                      const std::string &title) {
    OpenEdges leaving = region.blocks.empty() ? incoming : OpenEdges();
    std::unordered_map<std::string, int> nodeOfLabel;
    std::vector<std::pair<std::string, CfgEdge>> branches;
    for (const ListedBlock &block : region.blocks) {
      bool isEntry = &block == &region.blocks.front();
      int line = block.labelLine ? block.labelLine : listing.ops[block.ops.front()].line;
      int node = addNode(isEntry ? incoming : OpenEdges(), title, line);
      if (std::vector<SigilName> names = sigilNamesIn(listing.lineText(line));
          block.labelLine && !names.empty()) {
        graph.nodes[node].title = graph.nodes[node].label = names.front().text;
        nodeOfLabel[graph.nodes[node].label] = node;
      }
      OpenEdges atEnd = addOps(block.ops, node);
      size_t known = branches.size();
      if (!block.ops.empty())
        addBranches(block.ops.back(), atEnd, branches);
      if (branches.size() == known && (block.ops.empty() || !leavesFunction(block.ops.back())))
        append(leaving, atEnd);
    }
    for (const auto &[label, edge] : branches)
      if (auto target = nodeOfLabel.find(label); target != nodeOfLabel.end())
        close({edge}, target->second);
    return leaving;
  }

  bool leavesFunction(OpIndex terminator) const {
    const std::string &name = listing.nameOf(terminator);
    return name.ends_with(".unreachable") || name == "spirv.Unreachable" ||
           name.starts_with("spirv.Return");
  }

  void addBranches(OpIndex terminator, const OpenEdges &atEnd,
                   std::vector<std::pair<std::string, CfgEdge>> &branches) const {
    size_t index = 0;
    for (int line = listing.ops[terminator].line; line <= listing.lastLineOf(terminator); ++line) {
      if (listing.opAtLine(line) != terminator || isBlockLabel(listing, line))
        continue;
      std::string_view text = listing.lineText(line);
      size_t from = 0;
      for (const SigilName &name : sigilNamesIn(text)) {
        if (name.sigil() != '^' || name.isInComment)
          continue;
        size_t start = name.text.data() - text.data();
        std::string condition = conditionOfSuccessor(listing.nameOf(terminator), index++,
                                                     text.substr(from, start - from));
        for (const CfgEdge &edge : atEnd)
          branches.emplace_back(name.text, CfgEdge{edge.from, 0, condition, CfgEdgeKind::Branch});
        from = start + name.text.size();
      }
    }
  }

  /// Returns whether an op's regions get nodes. The straight code in an op such as linalg.generic
  /// does not, as it is part of what the op computes.
  bool hasControlFlow(OpIndex op) const {
    int last = listing.lastLineOf(op);
    for (OpIndex inner = op; inner < listing.opCount() && listing.ops[inner].line <= last; ++inner)
      if (listing.ops[inner].line && listing.lastLineOf(inner) > listing.ops[inner].line &&
          regionFlowOf(listing.nameOf(inner)) != RegionFlow::Unknown)
        return true;
    return std::ranges::any_of(regionsOf(listing, op),
                               [](const ListedRegion &region) { return region.blocks.size() > 1; });
  }

  /// Adds a block's ops, starting in `node`, and returns the edges that leave its end.
  OpenEdges addOps(const std::vector<OpIndex> &ops, int node) {
    OpenEdges open = edgeFrom(node);
    std::string lastStructured;
    for (OpIndex op : ops) {
      const std::string &name = listing.nameOf(op);
      int line = listing.ops[op].line;
      std::vector<ListedRegion> regions;
      if (listing.lastLineOf(op) > line && hasControlFlow(op))
        regions = regionsOf(listing, op);
      RegionFlow flow = regionFlowOf(name);
      // An op that control returns to starts a node, so that the ops before it are not in the
      // cycle.
      bool isHeader = !regions.empty() && (flow == RegionFlow::Loop || flow == RegionFlow::Unknown);
      if (node < 0 || (isHeader && !graph.nodes[node].ops.empty()))
        node = addNode(open, isHeader ? name : "after " + lastStructured, line);
      graph.nodes[node].ops.push_back(op);
      graph.nodes[node].lastLine = regions.empty() ? listing.lastLineOf(op) : regions[0].startLine;
      open = regions.empty() ? edgeFrom(node) : addStructuredOp(op, regions, node);
      if (!regions.empty())
        std::tie(node, lastStructured) = std::pair(-1, name);
    }
    return open;
  }

  /// Returns the words before a region's brace, such as "case 2", or else its number.
  std::string nameOfRegion(OpIndex op, const std::vector<ListedRegion> &regions, size_t at) const {
    std::string_view text = listing.lineText(regions[at].startLine);
    size_t first = text.find_first_not_of("},({ ");
    if (first != npos && regions[at].startLine != listing.ops[op].line)
      return std::string(trim(text.substr(first, text.find_first_of("({", first) - first)));
    return regions.size() == 1 ? "body" : "region " + std::to_string(at);
  }

  OpenEdges addStructuredOp(OpIndex op, const std::vector<ListedRegion> &regions, int node) {
    const std::string &name = listing.nameOf(op);
    RegionFlow flow = regionFlowOf(name);
    if (flow == RegionFlow::Loop) {
      close(addRegion(regions[0], edgeFrom(node), "body of " + name), node);
      return edgeFrom(node, "done");
    }
    if (flow == RegionFlow::While && regions.size() == 2 && !regions[0].blocks.empty()) {
      int condition = static_cast<int>(graph.nodes.size());
      OpenEdges tested = addRegion(regions[0], edgeFrom(node), "condition of " + name);
      auto labelled = [&](const char *label) {
        for (CfgEdge &edge : tested)
          edge.label = label;
        return tested;
      };
      close(addRegion(regions[1], labelled("true"), "body of " + name), condition);
      return labelled("false");
    }
    OpenEdges leaving;
    if (flow == RegionFlow::If) {
      leaving = addRegion(regions[0], edgeFrom(node, "true"), "then");
      append(leaving, addRegion(regions.size() > 1 ? regions[1] : ListedRegion(),
                                edgeFrom(node, "false"), "else"));
      return leaving;
    }
    bool isKnown = flow == RegionFlow::Switch || flow == RegionFlow::Once;
    CfgEdgeKind kind = isKnown ? CfgEdgeKind::Structured : CfgEdgeKind::Unknown;
    for (size_t at = 0; at < regions.size(); ++at) {
      std::string title = nameOfRegion(op, regions, at);
      OpenEdges entering = edgeFrom(node, flow == RegionFlow::Switch ? title : "", kind);
      if (isKnown || !regions[at].blocks.empty())
        append(leaving, addRegion(regions[at], entering, title.append(" of ").append(name)));
    }
    if (isKnown)
      return leaving;
    for (CfgEdge &edge : leaving)
      edge.kind = kind;
    close(leaving, node);
    return edgeFrom(node);
  }

  /// Finds the reachable nodes and the back edges. The edges must be sorted by `from`.
  void markReachable() {
    std::vector<bool> isOnPath(graph.nodes.size());
    std::vector<std::pair<int, std::span<CfgEdge>>> path;
    auto enter = [&](int node) {
      if (node == std::ssize(graph.nodes) || std::exchange(graph.nodes[node].isReachable, true))
        return;
      isOnPath[node] = true;
      path.emplace_back(node, std::ranges::equal_range(graph.edges, node, {}, &CfgEdge::from));
    };
    for (int root : roots) {
      for (enter(root); !path.empty();) {
        auto &[node, edges] = path.back();
        if (edges.empty()) {
          isOnPath[node] = false;
          path.pop_back();
          continue;
        }
        CfgEdge &edge = edges.front();
        edges = edges.subspan(1);
        edge.isBackEdge = isOnPath[edge.to];
        enter(edge.to);
      }
    }
  }

  const Listing &listing;
  /// The entry of each of the function's regions.
  std::vector<int> roots;
};

} // namespace

int ControlFlowGraph::nodeAt(int line) const {
  return static_cast<int>(std::ranges::upper_bound(nodes, line, {}, &CfgNode::line) -
                          nodes.begin()) -
         1;
}

ControlFlowGraph controlFlowOf(const Listing &listing, OpIndex function) {
  return CfgBuilder(listing, function).graph;
}

OpIndex functionAround(const Listing &listing, int line) {
  for (OpIndex op = listing.opAtLine(line); op > 0; op = listing.ops[op].parent) {
    const ListedOp &listed = listing.ops[op];
    if (listing.nameOf(op).ends_with("module"))
      break;
    if (listing.lastLineOf(op) > listed.line &&
        (listed.symbol || listing.nameOf(listed.parent).ends_with("module")))
      return op;
  }
  return noOp;
}

std::vector<std::string> describeNode(const Listing &listing, const CfgNode &node) {
  constexpr size_t maxOps = 5;
  constexpr size_t shownAtEachEnd = 2;
  constexpr size_t maxColumns = 44;
  std::vector<std::string> lines{node.title + (node.isReachable ? "" : " (unreachable)")};
  for (size_t at = 0; at < node.ops.size(); ++at) {
    if (node.ops.size() > maxOps && at == shownAtEachEnd) {
      at = node.ops.size() - shownAtEachEnd;
      lines.push_back("⋯ " + countOf(static_cast<int64_t>(at - shownAtEachEnd), "more op"));
    }
    std::string_view text = trim(listing.lineText(listing.ops[node.ops[at]].line));
    text = trim(text.substr(0, text.size() - text.ends_with('{')));
    size_t end = text.size() > maxColumns ? maxColumns - 1 : text.size();
    // The cut must not fall inside a UTF-8 sequence.
    while (end > 0 && end < text.size() && (text[end] & 0xc0) == 0x80)
      --end;
    lines.push_back(std::string(text.substr(0, end)) + (end < text.size() ? "…" : ""));
  }
  return lines;
}

std::string toDot(const Listing &listing, const ControlFlowGraph &graph, const std::string &title) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out << "digraph cfg {\n"
      << "  graph [rankdir=TB, nslimit=4, fontname=\"sans-serif\", labelloc=t, label="
      << quoteLabel({title}) << "];\n"
      << "  node [shape=box, fontname=\"monospace\", fontsize=10, color=\"#555555\"];\n"
      << "  edge [fontname=\"sans-serif\", fontsize=9, color=\"#555555\"];\n";
  for (size_t index = 0; const CfgNode &node : graph.nodes)
    out << "  n" << index++
        << " [label=" << quoteLabel(describeNode(listing, node), /*isLeftAligned=*/true)
        << (node.isReachable ? "" : ", style=dashed") << "];\n";
  for (const CfgEdge &edge : graph.edges)
    out << "  n" << edge.from << " -> n" << edge.to << " [label=" << quoteLabel({edge.label})
        << (edge.kind == CfgEdgeKind::Unknown ? ", style=dashed"
            : edge.isBackEdge                 ? ", color=\"#2a6fc9\", penwidth=2"
                                              : "")
        << "];\n";
  out << "}\n";
  return out.str();
}

} // namespace passlight::ir
