#pragma once

#include "core/client/stages/Stage.h"
#include "core/protocol/pipeline/TestFiles.h"

namespace passlight::tools {

/// Returns a test case that runs mlir-opt, or passlight-opt if a pass or an op is Passlight's own.
TestCase testCaseFor(const Stage &stage, const Pipeline &pipeline, std::string input);

/// Returns the stage's pass, with the IR that it received.
Future<TestCase> testCaseOfStage(QObject &context, QPointer<Stage> stage);

enum class ExportKind : uint8_t { LitTest, Reproducer };

/// Returns a file that runs the stage's pass on its input. A failed pass gets only a reproducer.
/// For a lit test, a log's pass runs again, and the outcome warns if it does not act as it did.
Future<std::string> exportStage(QObject &context, QPointer<Stage> stage, ExportKind kind);

/// Returns the index of the stage that failed, here or in a log, or else that of the last stage.
/// The stages must have finished.
int indexOfFailure(const std::vector<Stage *> &stages);

} // namespace passlight::tools
