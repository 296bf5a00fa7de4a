#pragma once

// Graphviz is not thread-safe, cannot be interrupted, and takes minutes on some graphs. So it runs
// in a second `passlight` process, which is killed when its owner is deleted or its time is up.

#include "core/ir/graph/Graphviz.h"
#include "core/support/qt/Future.h"
#include "core/support/qt/Process.h"

#include <iosfwd>

namespace passlight::client {

constexpr const char *graphWorkerCommand = "graphviz-worker";

Future<GraphLayout> layOutInWorker(QObject *owner, const GraphShape &graph);

Future<std::string> renderSvgInWorker(QObject *owner, const std::string &dot, Limits limits);

/// Answers one request. This is all that the second process does.
void answerGraphRequest(std::istream &request, std::ostream &answer);

} // namespace passlight::client
