#include "core/ir/graph/Overview.h"

#include "core/ir/graph/Repeats.h"
#include "core/support/Text.h"

#include <algorithm>
#include <map>
#include <set>

namespace passlight::ir {
namespace {

constexpr int noNode = -1;

bool isStep(const GraphNode &node) { return isCode(node.kind); }

class OverviewBuilder {
public:
  explicit OverviewBuilder(const BufferGraph &graph)
      : graph(graph), viewedNodes(graph.nodes.size(), noNode), edgesAt(graph.nodes.size()),
        overviewNodes(graph.nodes.size(), noNode) {
    for (int node = 0; node < std::ssize(graph.nodes); ++node)
      if (isStep(graph.nodes[node]))
        steps.push_back(node);
    for (const GraphEdge &edge : graph.edges) {
      edgesAt[edge.from].push_back(&edge);
      edgesAt[edge.to].push_back(&edge);
      // A loop's buffers alias each other in a cycle, so the edge that would close one is skipped.
      if (edge.kind == EdgeKind::Alias && viewedNodes[edge.to] == noNode &&
          rootOf(edge.from) != edge.to)
        viewedNodes[edge.to] = edge.from;
    }
  }

  BufferGraph build(std::span<const int> lines) {
    int focus = findNode(lines);
    int centre = focus == noNode ? noNode : firstStepNear(focus);
    auto isExpanded = [&](int step) { return centre != noNode && std::abs(step - centre) <= 1; };
    // Only the first argument is shown, since a model may take each of its weights as one.
    if (!graph.nodes.empty() && graph.nodes.front().isArgument)
      showBuffer(0);
    std::vector<uint64_t> signatures;
    for (int step : steps)
      signatures.push_back(hashText(graph.nodes[step].family + graph.nodes[step].detail));
    constexpr int defaultGroups = 5;
    for (Repeat group : groupItems(signatures, defaultGroups)) {
      int end = group.end();
      for (int first = group.first, last = first; first < end; first = last) {
        ++last;
        while (last < end && !isExpanded(first) && !isExpanded(last))
          ++last;
        if (isExpanded(first))
          showWithBuffers(steps[first]);
        else
          addGroup(first, last, last - first == end - group.first ? group.times : 1);
      }
    }
    if (focus != noNode && !isStep(graph.nodes[focus]))
      showBuffer(focus);
    connect();
    return std::move(overview);
  }

private:
  int rootOf(int node) const {
    return viewedNodes[node] == noNode ? node : rootOf(viewedNodes[node]);
  }

  static int otherEnd(const GraphEdge &edge, int node) {
    return edge.from == node ? edge.to : edge.from;
  }

  int findNode(std::span<const int> lines) const {
    for (int line : lines) {
      auto node = std::ranges::find_if(graph.nodes, [&](const GraphNode &each) {
        return each.line == line || std::ranges::count(each.otherLines, line) > 0;
      });
      if (node != graph.nodes.end())
        return static_cast<int>(node - graph.nodes.begin());
      if (auto copy = std::ranges::find(graph.edges, line, &GraphEdge::line);
          copy != graph.edges.end())
        return copy->to;
    }
    return noNode;
  }

  /// Returns the position among the steps of the nearest one that uses the node, or is it.
  int firstStepNear(int start) const {
    std::vector<int> queue{start};
    std::set<int> seen{start};
    for (size_t next = 0; next < queue.size(); ++next) {
      if (isStep(graph.nodes[queue[next]]))
        return static_cast<int>(std::ranges::lower_bound(steps, queue[next]) - steps.begin());
      for (const GraphEdge *edge : edgesAt[queue[next]])
        if (int other = otherEnd(*edge, queue[next]); seen.insert(other).second)
          queue.push_back(other);
    }
    return noNode;
  }

  bool show(int node) {
    if (overviewNodes[node] != noNode)
      return false;
    overviewNodes[node] = static_cast<int>(overview.nodes.size());
    overview.nodes.push_back(graph.nodes[node]);
    return true;
  }

  /// Shows a buffer, the buffer that it is a view of, and the other ends of its copies.
  void showBuffer(int node) {
    constexpr size_t maxCopies = 4;
    if (!show(node))
      return;
    if (viewedNodes[node] != noNode)
      showBuffer(viewedNodes[node]);
    for (size_t copies = 0; const GraphEdge *edge : edgesAt[node])
      if (edge->kind == EdgeKind::Copy && ++copies <= maxCopies)
        show(otherEnd(*edge, node));
  }

  /// Shows a step with its root buffers. Views and a kernel's own memory are left out, since they
  /// would crowd out the buffers that it shares.
  void showWithBuffers(int step) {
    show(step);
    for (const GraphEdge *edge : edgesAt[step])
      if (int root = rootOf(otherEnd(*edge, step));
          graph.nodes[root].space != nameOf(MemorySpace::Workgroup) &&
          graph.nodes[root].space != nameOf(MemorySpace::Private))
        showBuffer(root);
  }

  void addGroup(int first, int end, int times) {
    GraphNode group{.kind = NodeKind::Group,
                    .function = graph.nodes[steps[first]].function,
                    .line = graph.nodes[steps[first]].line,
                    .sourceLine = graph.nodes[steps[first]].sourceLine};
    std::map<std::string, int> families;
    bool areKernels = true;
    for (int step : std::span(steps).subspan(first, end - first)) {
      const GraphNode &node = graph.nodes[step];
      overviewNodes[step] = static_cast<int>(overview.nodes.size());
      ++families[node.family];
      areKernels &= node.kind == NodeKind::Kernel;
      if (node.line != group.line)
        group.otherLines.push_back(node.line);
    }
    group.label = (times > 1 ? std::to_string(times) + " × " : "") +
                  countOf((end - first) / times, areKernels ? "kernel" : "step");
    auto commonest = std::ranges::max_element(families, {}, [](auto &each) { return each.second; });
    group.detail = commonest->first + (families.size() > 1 ? ", …" : "");
    int lastLine = graph.nodes[steps[end - 1]].sourceLine;
    std::string from = std::to_string(group.sourceLine);
    std::string to = std::to_string(lastLine);
    if (group.sourceLine > 0 && lastLine > 0)
      group.origin = from == to ? "input line " + to : "input lines " + from + " to " + to;
    overview.nodes.push_back(std::move(group));
  }

  void addEdge(GraphEdge edge) {
    if (edge.from != noNode && edge.to != noNode && edge.from != edge.to &&
        added.emplace(edge.from, edge.to, edge.line).second)
      overview.edges.push_back(edge);
  }

  bool isGrouped(int step) const {
    return overview.nodes[overviewNodes[step]].kind == NodeKind::Group;
  }

  /// Adds the edges. Buffers are reused, so an edge from a group stands only for the latest write.
  void connect() {
    for (GraphEdge edge : graph.edges) {
      edge.from = overviewNodes[edge.from];
      edge.to = overviewNodes[edge.to];
      if (edge.kind == EdgeKind::Copy || edge.kind == EdgeKind::Alias)
        addEdge(edge);
    }
    std::map<int, int> writers;
    for (int step : steps) {
      for (const GraphEdge *edge : edgesAt[step]) {
        if (edge->kind != EdgeKind::Read)
          continue;
        int root = rootOf(otherEnd(*edge, step));
        auto writer = writers.find(root);
        bool isFromGroup = writer != writers.end() && isGrouped(writer->second);
        if (isFromGroup)
          addEdge({EdgeKind::Write, overviewNodes[writer->second],
                   overviewNodes[isGrouped(step) ? step : root]});
        if (!isFromGroup || !isGrouped(step))
          addEdge({EdgeKind::Read, overviewNodes[root], overviewNodes[step]});
      }
      for (const GraphEdge *edge : edgesAt[step]) {
        if (edge->kind != EdgeKind::Write)
          continue;
        writers[rootOf(edge->to)] = step;
        if (!isGrouped(step))
          addEdge({EdgeKind::Write, overviewNodes[step], overviewNodes[rootOf(edge->to)]});
      }
    }
  }

  const BufferGraph &graph;
  /// The nodes that are kernels or host code, in program order.
  std::vector<int> steps;
  /// These tables give each node's viewed node, its edges, and its node in the overview.
  std::vector<int> viewedNodes;
  std::vector<std::vector<const GraphEdge *>> edgesAt;
  std::vector<int> overviewNodes;
  std::set<std::tuple<int, int, int>> added;
  BufferGraph overview;
};

} // namespace

bool needsOverview(const BufferGraph &graph) {
  constexpr int maxSteps = 12;
  return std::ranges::count_if(graph.nodes, isStep) > maxSteps;
}

BufferGraph overviewOf(const BufferGraph &graph, std::span<const int> lines) {
  return OverviewBuilder(graph).build(lines);
}

} // namespace passlight::ir
