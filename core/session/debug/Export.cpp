#include "core/session/debug/Export.h"

#include "core/session/Coroutine.h"
#include "core/session/Library.h"

namespace passlight {

TestCase testCaseFor(const Pipeline &pipeline, bool allowsUnregisteredDialects, std::string input) {
  bool needsOurs = input.find("region.env_region") != std::string::npos ||
                   std::ranges::any_of(pipeline, [](const PassStep &step) {
                     return findPassGuide(QString::fromStdString(step.pass)).has_value();
                   });
  return {needsOurs ? "passlight-opt" : "mlir-opt",
          {pipeline, allowsUnregisteredDialects},
          std::move(input)};
}

// NOLINTNEXTLINE(misc-unused-parameters): it owns the coroutine.
Later<std::string> exportStage([[maybe_unused]] QObject &context, QPointer<Stage> stage,
                               ExportKind kind) {
  if (!stage || !stage->previous())
    co_return Outcome::failure(Status::Error, "only the stage of a pass can be exported");
  Pipeline alone{stage->pass()};
  bool allowsUnregistered = stage->allowsUnregisteredDialects();
  Later<Listing> output = stage->listing();
  Result<Listing> before = co_await stage->previous()->listing();
  if (!before.value)
    co_return Outcome::failure(Status::Error, "the pass got no IR, since one before it failed");
  TestCase test = testCaseFor(alone, allowsUnregistered, before.value->text);
  if (kind == ExportKind::Reproducer)
    co_return printReproducer(test);
  Result<Listing> after = co_await output;
  if (!after.value)
    co_return Outcome::failure(
        Status::Error,
        "the pass fails, so there is no output to check; export a reproducer instead");
  co_return printLitTest(test, after.value->text);
}

} // namespace passlight
