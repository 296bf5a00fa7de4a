#include "core/tools/perf/StageTimes.h"

#include "core/support/qt/Coroutine.h"

namespace passlight::tools {

StageTimes::StageTimes(std::vector<Stage *> given, RunOptions options)
    : stages(std::move(given)), benchmark(stages.front(), std::move(options)),
      measured(stages.size()), done(timeAll()) {}

Future<bool> StageTimes::timeAll() {
  // Passes that are still running would take a core.
  co_await stages.back()->summary();
  for (size_t index = 0; index < stages.size(); ++index) {
    emit progressed(QString("Timing stage %1 of %2").arg(index).arg(stages.size() - 1));
    if (index > 0 && stages[index]->isUnchanged()) {
      measured[index] = measured[index - 1];
      continue;
    }
    Result<Measurement> measurement = co_await benchmark.of(stages[index]);
    measured[index] = *measurement.value;
  }
  co_return true;
}

int predecessorOf(const std::vector<Measurement> &measurements, int index, Measure measure) {
  while (--index >= 0)
    if (measurements[index].isRanked(measure))
      break;
  return index;
}

std::string StageTimes::describeStep(int index, Measure measure) const {
  int before = predecessorOf(measured, index, measure);
  std::string stage = std::to_string(index) + ", " + stages[index]->pass().pass + ", ";
  return (before + 1 == index
              ? "Stage " + stage + "makes it "
              : "Stages " + std::to_string(before + 1) + " to " + stage + "make it ") +
         measured[index].describeChangeFrom(measured[before], measure) + ".";
}

std::string StageTimes::conclude(Measure measure) const {
  std::vector<std::string> sentences;
  for (TimeChange wanted : {TimeChange::Faster, TimeChange::Slower}) {
    int64_t largest = 0;
    int chosen = 0;
    for (int index = 1; index < std::ssize(measured); ++index) {
      int before = predecessorOf(measured, index, measure);
      if (before < 0 || measured[index].changeFrom(measured[before], measure) != wanted)
        continue;
      int64_t distance = std::abs(measured[index].time(measure).medianNs -
                                  measured[before].time(measure).medianNs);
      chosen = distance > largest ? index : chosen;
      largest = std::max(largest, distance);
    }
    if (chosen > 0)
      sentences.push_back(describeStep(chosen, measure));
  }
  if (auto wrong = std::ranges::find(measured, MeasurementStatus::Wrong, &Measurement::status);
      wrong != measured.end())
    sentences.push_back("Stage " + std::to_string(wrong - measured.begin()) +
                        " has a wrong result, and so no time.");
  if (!sentences.empty())
    return (measure == Measure::Estimate ? "By the estimates: " : benchmark.caveat()) +
           join(sentences, " ");
  int lastTimed = predecessorOf(measured, static_cast<int>(measured.size()), measure);
  if (measure == Measure::Estimate)
    return predecessorOf(measured, lastTimed, measure) < 0
               ? "No two stages have kernels with an estimate, so none are compared."
               : "No pass changes the estimate by more than 5%.";
  return predecessorOf(measured, lastTimed, measure) < 0
             ? "No two stages are both checked and timed, so none are compared."
             : "No pass changes the time by more than the noise.";
}

} // namespace passlight::tools
