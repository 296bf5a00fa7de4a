#include "core/ir/graph/Graphviz.h"

#include <graphviz/gvc.h>

#include <algorithm>
#include <climits>
#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace passlight::ir {
namespace {

using Adjacency = std::vector<std::vector<int>>;

/// Returns the nodes in reverse post-order, in which only the edges that close a cycle lead back.
std::vector<int> reversePostOrder(const Adjacency &successors) {
  std::vector<int> order;
  std::vector<bool> isSeen(successors.size());
  std::vector<std::pair<int, size_t>> path;
  auto enter = [&](int node) {
    if (!isSeen[node])
      path.emplace_back(node, 0);
    isSeen[node] = true;
  };
  for (int root = 0; root < std::ssize(successors); ++root) {
    for (enter(root); !path.empty();) {
      auto &[node, next] = path.back();
      if (next < successors[node].size()) {
        enter(successors[node][next++]);
      } else {
        order.push_back(node);
        path.pop_back();
      }
    }
  }
  std::ranges::reverse(order);
  return order;
}

/// A Graphviz graph, ranked much as dot would rank it, but in linear time. The ranks tell how long
/// dot would take, and give the columns of a layout without it.
struct RankedGraph {
  explicit RankedGraph(Agraph_t *graph) {
    std::map<Agnode_t *, int> numbers;
    for (Agnode_t *node = agfstnode(graph); node; node = agnxtnode(graph, node)) {
      numbers[node] = static_cast<int>(nodes.size());
      nodes.push_back(node);
    }
    for (Agnode_t *node : nodes) {
      std::vector<int> &heads = successors.emplace_back();
      for (Agedge_t *edge = agfstout(graph, node); edge; edge = agnxtout(graph, edge))
        heads.push_back(numbers[aghead(edge)]);
    }
    const char *direction = agget(graph, std::string("rankdir").data());
    isTopDown = direction && std::string_view(direction) == "TB";
    assignComponents();
    assignRanks();
  }

  int lengthOf(int tail, int head) const { return std::abs(ranks[head] - ranks[tail]); }

  std::vector<Agnode_t *> nodes;
  Adjacency successors;
  /// The depth of each node along the flow of data. Each connected component starts at 0.
  std::vector<int> ranks;
  /// The connected component of each node. They are numbered in the order of their first nodes.
  std::vector<int> components;
  int componentCount = 0;
  bool isTopDown = false;

private:
  void assignComponents() {
    Adjacency neighbours = successors;
    for (int node = 0; node < std::ssize(nodes); ++node)
      for (int head : successors[node])
        neighbours[head].push_back(node);
    components.resize(nodes.size(), -1);
    for (int root = 0; root < std::ssize(nodes); ++root) {
      if (components[root] >= 0)
        continue;
      std::vector<int> queue{root};
      for (size_t at = 0; at < queue.size(); ++at)
        if (int node = queue[at]; std::exchange(components[node], componentCount) < 0)
          queue.insert(queue.end(), neighbours[node].begin(), neighbours[node].end());
      ++componentCount;
    }
  }

  void assignRanks() {
    ranks.resize(nodes.size());
    std::vector<int> order = reversePostOrder(successors);
    std::vector<bool> isVisited(nodes.size());
    Adjacency forward(successors.size());
    std::vector<size_t> inDegrees(successors.size());
    for (int node : order) {
      isVisited[node] = true;
      for (int head : successors[node]) {
        if (isVisited[head])
          continue;
        forward[node].push_back(head);
        ++inDegrees[head];
        ranks[head] = std::max(ranks[head], ranks[node] + 1);
      }
    }
    // A node moves up to its first user if that adds no edge length, as a layer's weight does.
    std::vector<int> minRanks(componentCount, INT_MAX);
    auto rankOf = [&](int node) { return ranks[node]; };
    for (int at = static_cast<int>(order.size()); at-- > 0;) {
      int node = order[at];
      if (!forward[node].empty() && inDegrees[node] <= forward[node].size())
        ranks[node] = rankOf(std::ranges::min(forward[node], {}, rankOf)) - 1;
      minRanks[components[node]] = std::min(minRanks[components[node]], ranks[node]);
    }
    for (int node : order)
      ranks[node] -= minRanks[components[node]];
  }
};

/// An edge that spans more ranks than this is a long one.
constexpr int maxShortEdgeRanks = 8;

/// Returns whether dot would lay out each component in a few tenths of a second. It gives each edge
/// a node in every rank that it crosses, and its time grows with the square or the cube of a
/// component's nodes.
bool isFastInDot(const RankedGraph &graph) {
  // The graphs that are drawn from the top down are those of control flow, whose ranks are narrow.
  const int64_t maxNodesInComponent = graph.isTopDown ? 1500 : 400;
  constexpr int64_t maxCrossedRanks = 3000;
  std::vector<int64_t> sizes(graph.componentCount);
  int64_t crossed = 0;
  for (int node = 0; node < std::ssize(graph.nodes); ++node) {
    int64_t &size = sizes[graph.components[node]];
    ++size;
    for (int head : graph.successors[node]) {
      size += std::max(graph.lengthOf(node, head) - 1, 0);
      crossed += std::max(graph.lengthOf(node, head) - maxShortEdgeRanks, 0);
    }
    if (size > maxNodesInComponent)
      return false;
  }
  return crossed <= maxCrossedRanks;
}

void setAttribute(void *object, std::string name, std::string value) {
  agsafeset(object, name.data(), value.data(), std::string().data());
}

/// Gives each rank a column, and each component a band of rows. A node with long edges, such as a
/// weight that all layers share, goes above the rest, so that those edges cross few nodes. Rows and
/// columns change places in a graph that is drawn from the top down.
void placeOnGrid(const RankedGraph &graph) {
  const int columnWidth = graph.isTopDown ? 440 : 340;
  const int rowHeight = graph.isTopDown ? 170 : 100;
  struct Band {
    std::map<int, int> upperRowsByRank;
    std::map<int, int> lowerRowsByRank;
    int upperRows = 0;
    int lowerRows = 0;
    int middle = 0;
  };
  std::vector<Band> bands(graph.componentCount);
  std::vector<int> rows;
  for (int node = 0; node < std::ssize(graph.nodes); ++node) {
    Band &band = bands[graph.components[node]];
    int rank = graph.ranks[node];
    auto isFar = [&](int head) { return graph.lengthOf(node, head) > maxShortEdgeRanks; };
    bool isUpper = std::ranges::any_of(graph.successors[node], isFar);
    // The upper rows are staggered, so that their edges do not all lie on one line.
    rows.push_back(isUpper ? -2 - band.upperRowsByRank[rank]++ - rank % 4
                           : band.lowerRowsByRank[rank]++);
    band.upperRows = std::max(band.upperRows, -rows.back());
    band.lowerRows = std::max(band.lowerRows, rows.back() + 1);
  }
  int top = 0;
  for (Band &band : bands) {
    band.middle = top + band.upperRows;
    top = band.middle + band.lowerRows;
  }
  for (int node = 0; node < std::ssize(graph.nodes); ++node) {
    int across = bands[graph.components[node]].middle + rows[node];
    int x = (graph.isTopDown ? across : graph.ranks[node]) * columnWidth;
    int y = -(graph.isTopDown ? graph.ranks[node] : across) * rowHeight;
    setAttribute(graph.nodes[node], "pos", std::to_string(x) + "," + std::to_string(y));
  }
}

/// Returns the engine to use. A graph that dot would take long over goes on a grid.
const char *chooseEngine(Agraph_t *graph) {
  RankedGraph ranked(graph);
  if (isFastInDot(ranked))
    return "dot";
  placeOnGrid(ranked);
  setAttribute(graph, "pack", "false");
  setAttribute(graph, "rankdir", "TB");
  return "nop";
}

GVC_t *graphvizContext() {
  static GVC_t *context = gvContext();
  return context;
}

std::shared_ptr<Agraph_t> readAndLayOut(const std::string &dot) {
  Agraph_t *graph = agmemread(dot.c_str());
  agseterr(AGERR);
  if (!graph || gvLayout(graphvizContext(), graph, chooseEngine(graph)) != 0)
    throw std::runtime_error("Graphviz could not lay out the graph; is its dot plugin installed?");
  auto release = [](Agraph_t *laidOut) {
    gvFreeLayout(graphvizContext(), laidOut);
    agclose(laidOut);
  };
  return {graph, release};
}

/// Returns the graph in the dot language as empty boxes.
std::string skeletonOf(const GraphShape &graph) {
  constexpr double pointsPerInch = 72;
  std::ostringstream out;
  out.imbue(std::locale::classic());
  // Labels get ranks of their own, which spreads the graph enough.
  bool hasLabels = std::ranges::any_of(
      graph.edges, [](const GraphShape::Edge &edge) { return edge.label.width > 0; });
  // The limits on iterations keep a function with thousands of buffers from taking minutes.
  out << "digraph { graph [rankdir=" << (graph.isTopDown ? "TB" : "LR")
      << ", nodesep=0.25, nslimit=4, mclimit=0.5, ranksep=" << (hasLabels ? 0.3 : 0.6) << "];"
      << "node [shape=box, fixedsize=true, label=\"\"];";
  for (size_t index = 0; Extent size : graph.nodes)
    out << 'n' << index++ << " [width=" << size.width / pointsPerInch
        << ", height=" << size.height / pointsPerInch << "];";
  for (size_t index = 0; const auto &[from, to, label] : graph.edges) {
    out << 'n' << from << " -> n" << to << " [key=e" << index++;
    if (label.width > 0)
      out << R"(, label=<<table border="0" fixedsize="true" width=")"
          << static_cast<int>(label.width) << R"(" height=")" << static_cast<int>(label.height)
          << R"("><tr><td></td></tr></table>>)";
    out << "];";
  }
  out << '}';
  return out.str();
}

Point flipped(pointf point) { return {point.x, -point.y}; }

EdgeRoute routeOf(Agedge_t *edge) {
  EdgeRoute route;
  if (!ED_spl(edge) || ED_spl(edge)->size == 0)
    return route;
  const bezier &spline = ED_spl(edge)->list[0];
  for (int at = 0; at < spline.size; ++at)
    route.curve.push_back(flipped(spline.list[at]));
  route.arrowTip = spline.eflag ? flipped(spline.ep) : route.curve.back();
  if (ED_label(edge))
    route.labelCenter = flipped(ED_label(edge)->pos);
  return route;
}

} // namespace

GraphLayout layOutGraph(const GraphShape &graph) {
  std::shared_ptr<Agraph_t> laidOut = readAndLayOut(skeletonOf(graph));
  GraphLayout layout;
  std::vector<Agnode_t *> nodes;
  for (size_t index = 0; index < graph.nodes.size(); ++index) {
    nodes.push_back(agnode(laidOut.get(), ('n' + std::to_string(index)).data(), 0));
    layout.nodeCenters.push_back(flipped(ND_coord(nodes.back())));
  }
  for (size_t index = 0; const GraphShape::Edge &edge : graph.edges)
    layout.edges.push_back(routeOf(agedge(laidOut.get(), nodes[edge.from], nodes[edge.to],
                                          ('e' + std::to_string(index++)).data(), 0)));
  return layout;
}

std::string renderSvg(const std::string &dot) {
  std::shared_ptr<Agraph_t> graph = readAndLayOut(dot);
  char *data = nullptr;
  unsigned size = 0;
  if (gvRenderData(graphvizContext(), graph.get(), "svg", &data, &size) != 0)
    throw std::runtime_error("Graphviz could not draw the graph");
  std::string text(data, size);
  gvFreeRenderData(data);
  return text;
}

} // namespace passlight::ir
