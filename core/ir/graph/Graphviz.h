#pragma once

#include "core/Layers.h"

#include <string>
#include <vector>

namespace passlight::ir {

// Graphviz is not thread-safe and can be slow, so the window calls these through GraphWorker.h.

struct Point {
  double x = 0;
  double y = 0;
};

struct Extent {
  double width = 0;
  double height = 0;
};

/// What a layout needs to know of a graph. The caller draws the text, in its own fonts.
struct GraphShape {
  struct Edge {
    int from = 0;
    int to = 0;
    Extent label;
  };

  std::vector<Extent> nodes;
  std::vector<Edge> edges;
  /// Whether the edges lead downwards, and not to the right.
  bool isTopDown = false;
};

struct EdgeRoute {
  /// A chain of cubic Bézier curves: a start, and then three points for each.
  std::vector<Point> curve;
  Point arrowTip;
  Point labelCenter;
};

/// The positions of nodes and edges, in the units of the given sizes. The y axis points down.
struct GraphLayout {
  std::vector<Point> nodeCenters;
  std::vector<EdgeRoute> edges;
};

GraphLayout layOutGraph(const GraphShape &graph);

std::string renderSvg(const std::string &dot);

} // namespace passlight::ir
