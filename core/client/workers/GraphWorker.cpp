#include "core/client/workers/GraphWorker.h"

#include "core/protocol/Json.h"

#include <istream>

namespace passlight::ir {
// NOLINTBEGIN(readability-identifier-naming)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Point, x, y)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Extent, width, height)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GraphShape::Edge, from, to, label)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GraphShape, nodes, edges, isTopDown)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EdgeRoute, curve, arrowTip, labelCenter)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GraphLayout, nodeCenters, edges)
// NOLINTEND(readability-identifier-naming)
} // namespace passlight::ir

namespace passlight::client {

template <typename T>
static Future<T> askWorker(QObject *owner, const Json &request, Limits limits) {
  Future<T> future;
  auto *child = new ChildProcess(owner);
  child->onEnd([child, future, limits] {
    Json answer =
        Json::parse(child->process().readAllStandardOutput().toStdString(), nullptr, false);
    std::string errors = child->process().readAllStandardError().toStdString();
    Outcome failure = Outcome::failure(Status::Crash, "failed. " + errors);
    if (child->exceededLimit() != Status::Ok)
      failure = limits.explain(child->exceededLimit());
    failure.diagnostics.front().message.insert(0, "Graphviz ");
    child->deleteLater();
    future.resolve(answer.is_discarded() ? Result<T>{failure} : Result<T>::of(answer.get<T>()));
  });
  child->start("passlight", {graphWorkerCommand}, limits);
  child->process().write(QByteArray::fromStdString(toText(request)));
  child->process().closeWriteChannel();
  return future;
}

Future<GraphLayout> layOutInWorker(QObject *owner, const GraphShape &graph) {
  return askWorker<GraphLayout>(owner, {{"graph", graph}}, {});
}

Future<std::string> renderSvgInWorker(QObject *owner, const std::string &dot, Limits limits) {
  return askWorker<std::string>(owner, {{"dot", dot}}, limits);
}

void answerGraphRequest(std::istream &request, std::ostream &answer) {
  Json json = Json::parse(request);
  answer << toText(json.contains("dot") ? Json(renderSvg(json["dot"]))
                                        : Json(layOutGraph(json["graph"])));
}

} // namespace passlight::client
