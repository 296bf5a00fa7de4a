#include "core/graph/Graphviz.h"

#include <graphviz/gvc.h>

#include <algorithm>
#include <map>
#include <sstream>

namespace passlight {
namespace {

/// How far along the flow of data each node is. A node that nothing flows into is put just before
/// its first user.
std::map<Agnode_t *, int> rankNodes(Agraph_t *graph) {
  std::map<Agnode_t *, int> ranks;
  // Nodes come in the order of the program, so one sweep follows the data, and no cycle.
  for (Agnode_t *node = agfstnode(graph); node; node = agnxtnode(graph, node)) {
    int &rank = ranks[node];
    for (Agedge_t *edge = agfstin(graph, node); edge; edge = agnxtin(graph, edge))
      rank = std::max(rank, ranks[agtail(edge)] + 1);
    for (Agedge_t *edge = agfstout(graph, node); edge; edge = agnxtout(graph, edge))
      if (agdegree(graph, aghead(edge), /*in=*/1, /*out=*/0) == 1)
        ranks[aghead(edge)] = rank + 1;
  }
  for (auto &[node, rank] : ranks)
    if (Agedge_t *first = agfstout(graph, node); first && !agfstin(graph, node))
      rank = ranks.at(aghead(first)) - 1;
  return ranks;
}

/// dot gives each edge a node in every rank that it crosses, and takes minutes once there are many
/// thousands. Such a graph is put on a grid with straight edges instead. Returns the engine to use.
const char *chooseEngine(Agraph_t *graph) {
  constexpr int64_t mostCrossedRanks = 3000;
  constexpr int columnWidth = 340;
  constexpr int rowHeight = 100;
  std::map<Agnode_t *, int> ranks = rankNodes(graph);
  int64_t crossed = 0;
  for (auto [node, rank] : ranks)
    for (Agedge_t *edge = agfstout(graph, node); edge; edge = agnxtout(graph, edge))
      crossed += std::max(std::abs(ranks.at(aghead(edge)) - rank) - 8, 0);
  if (crossed <= mostCrossedRanks)
    return "dot";

  auto set = [](void *object, std::string name, std::string value) {
    agsafeset(object, name.data(), value.data(), std::string().data());
  };
  std::map<int, int> rowsUsed;
  for (Agnode_t *node = agfstnode(graph); node; node = agnxtnode(graph, node)) {
    int rank = ranks[node];
    // Staggered, so that long edges do not all lie on one line.
    int y = rowsUsed[rank]++ * rowHeight + rank % 4 * rowHeight;
    set(node, "pos", std::to_string(rank * columnWidth) + "," + std::to_string(-y));
  }
  set(graph, "pack", "false");
  set(graph, "rankdir", "TB");
  return "nop";
}

class LaidOutGraph {
public:
  explicit LaidOutGraph(const std::string &dot) : graph(agmemread(dot.c_str())) {
    agseterr(AGERR);
    if (!graph || gvLayout(context(), graph, chooseEngine(graph)) != 0)
      throw std::runtime_error(
          "Graphviz could not lay out the graph; is its dot plugin installed?");
  }
  LaidOutGraph(const LaidOutGraph &) = delete;
  LaidOutGraph &operator=(const LaidOutGraph &) = delete;
  ~LaidOutGraph() {
    gvFreeLayout(context(), graph);
    agclose(graph);
  }

  Agnode_t *node(size_t index) const {
    return agnode(graph, ('n' + std::to_string(index)).data(), 0);
  }

  Agedge_t *edge(const GraphEdge &edge, size_t index) const {
    return agedge(graph, node(edge.from), node(edge.to), ('e' + std::to_string(index)).data(), 0);
  }

  std::string render(const char *format) const {
    char *data = nullptr;
    unsigned size = 0;
    if (gvRenderData(context(), graph, format, &data, &size) != 0)
      throw std::runtime_error("Graphviz could not draw the graph");
    std::string text(data, size);
    gvFreeRenderData(data);
    return text;
  }

private:
  static GVC_t *context() {
    static GVC_t *instance = gvContext();
    return instance;
  }

  Agraph_t *graph;
};

/// Boxes without text: the caller draws that, in its own fonts.
std::string skeletonOf(const BufferGraph &graph, const std::vector<Extent> &nodeSizes,
                       const std::vector<Extent> &edgeLabelSizes) {
  constexpr double pointsPerInch = 72;
  std::ostringstream out;
  out.imbue(std::locale::classic());
  // Labels get ranks of their own, which spreads the graph enough.
  bool hasLabels = std::ranges::any_of(edgeLabelSizes, [](Extent size) { return size.width > 0; });
  // The limits on iterations keep a function with thousands of buffers from taking minutes.
  out << "digraph { graph [rankdir=LR, nodesep=0.25, nslimit=4, mclimit=0.5, ranksep="
      << (hasLabels ? 0.3 : 0.6) << "];"
      << "node [shape=box, fixedsize=true, label=\"\"];";
  for (size_t index = 0; index < nodeSizes.size(); ++index)
    out << 'n' << index << " [width=" << nodeSizes[index].width / pointsPerInch
        << ", height=" << nodeSizes[index].height / pointsPerInch << "];";
  for (size_t index = 0; index < graph.edges.size(); ++index) {
    out << 'n' << graph.edges[index].from << " -> n" << graph.edges[index].to << " [key=e" << index;
    if (Extent label = edgeLabelSizes[index]; label.width > 0)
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

GraphLayout layOutGraph(const BufferGraph &graph, const std::vector<Extent> &nodeSizes,
                        const std::vector<Extent> &edgeLabelSizes) {
  LaidOutGraph laidOut(skeletonOf(graph, nodeSizes, edgeLabelSizes));
  GraphLayout layout;
  for (size_t index = 0; index < graph.nodes.size(); ++index)
    layout.nodeCenters.push_back(flipped(ND_coord(laidOut.node(index))));
  for (size_t index = 0; index < graph.edges.size(); ++index)
    layout.edges.push_back(routeOf(laidOut.edge(graph.edges[index], index)));
  return layout;
}

std::string renderSvg(const std::string &dot) { return LaidOutGraph(dot).render("svg"); }

} // namespace passlight
