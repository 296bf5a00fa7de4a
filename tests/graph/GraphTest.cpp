#include "core/ir/graph/Dot.h"
#include "core/ir/graph/Graphviz.h"

#include <QRectF>
#include <QTest>
#include <QXmlStreamReader>

using namespace passlight::views;

// NOLINTNEXTLINE(modernize-raw-string-literal): moc cannot read a raw string with a quote in it.
constexpr const char *awkwardName = "a\"]; x -> y <b>&amp; \\N größe";

static BufferGraph sample(const std::string &name) {
  return {.nodes = {{.label = "%a", .space = "host", .bytes = 2048, .function = name},
                    {.label = "%b", .space = "device", .function = name},
                    {.kind = NodeKind::Kernel, .label = name, .function = name, .line = 7},
                    {.label = "%other", .function = "other"}},
          .edges = {{EdgeKind::Copy, 0, 1, 2048, 5},
                    {EdgeKind::Copy, 0, 1, 2048, 6},
                    {EdgeKind::Read, 1, 2},
                    {EdgeKind::Write, 2, 1}}};
}

static GraphShape shapeOf(const BufferGraph &graph) {
  GraphShape shape{.nodes = {graph.nodes.size(), {100, 40}}};
  for (const GraphEdge &edge : graph.edges)
    shape.edges.push_back(
        {edge.from, edge.to, edge.kind == EdgeKind::Copy ? Extent{80, 30} : Extent()});
  return shape;
}

class GraphTest : public QObject {
  Q_OBJECT

private slots:
  void usersTextStaysTextInSvg() {
    std::string name = awkwardName;
    QXmlStreamReader svg(
        QByteArray::fromStdString(renderSvg(toDot(sample(name), {{{7, "1 ms"}}}))));
    QStringList texts;
    while (!svg.atEnd())
      if (svg.readNext() == QXmlStreamReader::StartElement && svg.name() == u"text")
        texts += svg.readElementText();
    QVERIFY2(!svg.hasError(), qPrintable(svg.errorString()));
    QVERIFY2(texts.contains(QString::fromStdString(name)), qPrintable(texts.join('|')));
    QVERIFY(texts.contains("host · 2 KiB"));
    QVERIFY(texts.contains("copy 2 KiB"));
    QVERIFY(texts.contains("1 ms"));
  }

  void manyFunctionsKeepTheirCopiesLabels() {
    BufferGraph graph;
    for (int first = 0; first < 40; first += 2) {
      graph.nodes.insert(graph.nodes.end(), 2, {.function = "f" + std::to_string(first)});
      graph.edges.push_back({EdgeKind::Copy, first, first + 1, 2048});
    }
    QCOMPARE(QByteArray::fromStdString(renderSvg(toDot(graph))).count("copy 2 KiB"), 20);
  }

  void aTangleOfLongEdgesGoesOnAGrid() {
    constexpr int count = 400;
    BufferGraph graph{.nodes = std::vector<GraphNode>(count)};
    for (int node = 1; node < count; ++node)
      graph.edges.insert(graph.edges.end(),
                         {{EdgeKind::Copy, 0, node}, {EdgeKind::Copy, node - 1, node}});
    GraphLayout layout = layOutGraph(shapeOf(graph));
    for (int node = 1; node < count; ++node)
      QCOMPARE(qRound(layout.nodeCenters[node].x - layout.nodeCenters[node - 1].x), 340);
    QVERIFY(std::ranges::none_of(layout.edges,
                                 [](const EdgeRoute &route) { return route.curve.empty(); }));
    QVERIFY(renderSvg(toDot(graph)).find("<svg") != std::string::npos);
  }

  void layoutKeepsNodesAndLabelsApart() {
    BufferGraph graph = partOf(sample("f"), "f");
    QCOMPARE(graph.nodes.size(), 3);
    GraphLayout layout = layOutGraph(shapeOf(graph));
    std::vector<QRectF> boxes;
    for (Point center : layout.nodeCenters)
      boxes.emplace_back(center.x - 50, center.y - 20, 100, 40);
    for (size_t edge : {0, 1})
      boxes.emplace_back(layout.edges[edge].labelCenter.x - 39,
                         layout.edges[edge].labelCenter.y - 14, 78, 28);
    for (size_t a = 0; a < boxes.size(); ++a)
      for (size_t b = 0; b < a; ++b)
        QVERIFY(!boxes[a].intersects(boxes[b]));
    for (size_t edge = 0; edge < graph.edges.size(); ++edge) {
      Point tip = layout.edges[edge].arrowTip;
      QVERIFY(boxes[graph.edges[edge].to].adjusted(-2, -2, 2, 2).contains(tip.x, tip.y));
    }
  }
};

QTEST_APPLESS_MAIN(GraphTest)
#include "GraphTest.moc"
