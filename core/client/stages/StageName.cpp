#include "core/client/stages/StageName.h"

#include "core/protocol/pipeline/Schedule.h"
#include "core/protocol/values/GeneratedInputs.h"
#include "core/support/InputError.h"
#include "core/support/Text.h"

namespace passlight::client {

int findStage(const Pipeline &pipeline, const std::string &name) {
  if (std::optional<int64_t> number = name == "input" ? 0 : parseNumber<int64_t>(name)) {
    if (*number < 0 || *number > std::ssize(pipeline))
      throw InputError("there is no stage " + name + ": they go from 0 to " +
                       std::to_string(pipeline.size()));
    return static_cast<int>(*number);
  }
  std::optional<int64_t> run =
      parseNumber<int64_t>(std::string_view(name).substr(name.rfind(':') + 1));
  std::string pass = run ? name.substr(0, name.rfind(':')) : name;
  std::vector<int> stages;
  for (int index = 1; index <= std::ssize(pipeline); ++index)
    if (PassStep step = pipeline[index - 1];
        step.pass == pass || (isScheduleStep(step) && step.pass.ends_with('.' + pass)))
      stages.push_back(index);
  if (stages.empty())
    throw InputError("there is no stage '" + name +
                     "': no pass of the pipeline has that name, and 'passlight trace' lists them");
  if (run ? *run < 1 || *run > std::ssize(stages) : stages.size() > 1)
    throw InputError("the pipeline runs '" + pass + "' " + countOf(std::ssize(stages), "time") +
                     ": give the stage's number, or one of " + pass + ":1 to " + pass + ':' +
                     std::to_string(stages.size()));
  return stages[run.value_or(1) - 1];
}

} // namespace passlight::client
