#include "core/tools/builds/AdaptedPipeline.h"

#include "core/support/qt/Coroutine.h"

namespace passlight::tools {

// NOLINTBEGIN(misc-unused-parameters,performance-unnecessary-value-param): it is a coroutine.
Future<AdaptedPipeline> adaptPipeline([[maybe_unused]] QObject &context, Session &session,
                                      Pipeline pipeline) {
  AdaptedPipeline adapted;
  Result<Pipeline> whole = co_await session.resolve(pipeline);
  if (whole.value) {
    adapted.steps = *whole.value;
    co_return adapted;
  }
  Result<PassCatalog> catalog = co_await session.catalog();
  if (!catalog.value)
    co_return catalog.outcome;
  std::vector<PassStep> steps = pipeline.steps();
  std::vector<Future<Pipeline>> asked;
  for (const PassStep &step : steps)
    asked.push_back(session.resolve({step}));
  for (size_t at = 0; at < steps.size(); ++at) {
    Result<Pipeline> resolved = co_await asked[at];
    if (resolved.value) {
      adapted.steps.append(*resolved.value);
      continue;
    }
    adapted.refusals[at] = resolved.outcome.errorMessage();
    if (catalog.value->find(steps[at].pass))
      adapted.steps.append(steps[at]);
    else if (std::ranges::count(adapted.missing, steps[at].pass) == 0)
      adapted.missing.push_back(steps[at].pass);
  }
  co_return adapted;
}
// NOLINTEND(misc-unused-parameters,performance-unnecessary-value-param)

std::string describeMissing(const AdaptedPipeline &adapted, const std::string &name) {
  if (adapted.missing.empty())
    return {};
  return name + " has no " + join(adapted.missing, ", ") + ", and runs the other passes.";
}

} // namespace passlight::tools
