#include "core/workbench/runs/ThreadWatch.h"

namespace passlight::workbench {

void ThreadWatch::setOn(bool isOn) {
  isFollowing = isOn;
  choice = isOn ? choice : ThreadChoice();
  restart();
}

void ThreadWatch::choose(ThreadChoice chosen) {
  if (std::exchange(choice, chosen) != chosen)
    restart();
}

void ThreadWatch::follow(Stage *displayed, const RunOptions &options) {
  bool isSame = stage == displayed && settings.call == options.call &&
                (displayed || latest.outcome.status == Status::Skipped);
  stage = displayed;
  settings = options;
  if (!isSame)
    restart();
}

void ThreadWatch::restart() {
  QObject *context = tracing.renew();
  latest = {{isFollowing && stage ? Status::Pending : Status::Skipped}};
  if (isFollowing && stage)
    traceThreads(*context, stage, settings, choice)
        .then(context, [this](const Result<TracedThreads> &result) {
          latest = result;
          emit changed();
        });
  emit changed();
}

} // namespace passlight::workbench
