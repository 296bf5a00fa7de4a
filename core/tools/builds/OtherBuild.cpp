#include "core/tools/builds/OtherBuild.h"

#include "core/tools/builds/AdaptedPipeline.h"

namespace passlight::tools {

OtherBuild::OtherBuild(Session &session) : session(session) {
  other.cache().budgetMiB = session.cache().budgetMiB;
  other.engine().limits = session.engine().limits;
  updateSoon.setSingleShot(true);
  connect(&updateSoon, &QTimer::timeout, this, &OtherBuild::update);
  for (Session *each : {&session, &other}) {
    connect(each, &Session::stagesReplaced, this, &OtherBuild::invalidate);
    connect(each, &Session::inputChecked, this, &OtherBuild::invalidate);
  }
  connect(&other, &Session::toolchainChanged, this, [this] { followedPipeline.reset(); });
}

OtherBuild::OtherBuild(Session &session, const Toolchain &toolchain) : OtherBuild(session) {
  other.setToolchain(toolchain);
  other.watchFiles();
}

OtherBuild::OtherBuild(Session &session, const Source &log) : OtherBuild(session) {
  isOfLog = true;
  other.setInput({log});
}

void OtherBuild::setActive(bool active) {
  isActive = active;
  if (isActive && result.outcome.status == Status::Pending)
    updateSoon.start();
}

void OtherBuild::invalidate() {
  comparing.renew();
  diffing.renew();
  result = {};
  updateSoon.start();
  emit changed();
}

void OtherBuild::fail(const std::string &message) {
  result = {Outcome::failure(Status::Error, message)};
  emit changed();
}

bool OtherBuild::followSession() {
  other.engine().limits = session.engine().limits;
  const Stage::Input &input = session.input();
  if (!followedInput || followedInput->source.bytes != input.source.bytes ||
      followedInput->allowUnregisteredDialects != input.allowUnregisteredDialects ||
      followedInput->target != input.target) {
    followedInput = input;
    other.setTarget(input.target);
    other.setInput({input.source, input.allowUnregisteredDialects, other.input().toolchain});
  }
  Pipeline pipeline = session.pipeline().withoutDisabled();
  if (followedPipeline == pipeline)
    return true;
  QObject *context = comparing.renew();
  adaptPipeline(*context, other, pipeline)
      .then(context, [this, pipeline](const Result<AdaptedPipeline> &adapted) {
        if (!adapted.value)
          return fail(adapted.outcome.errorMessage());
        followedPipeline = pipeline;
        missingNote = describeMissing(*adapted.value, "A");
        other.setPipeline(adapted.value->steps);
        invalidate();
      });
  return false;
}

void OtherBuild::update() {
  if (!isActive || session.inputOutcome().status == Status::Pending)
    return;
  if (session.isLog() != isOfLog)
    return fail(isOfLog ? "a log can be compared only with a log; open the other one"
                        : "the passes of a log cannot be run in another compiler");
  if ((!isOfLog && !followSession()) || other.inputOutcome().status == Status::Pending)
    return;
  if (isOfLog && !other.isLog())
    return fail(other.input().source.name.toStdString() + " is not a log of IR dumps");
  QObject *context = comparing.renew();
  compareBuilds(*context, other, session)
      .then(context, [this](const Result<BuildComparison> &made) {
        result = made;
        emit changed();
      });
}

Future<Diff> OtherBuild::diffAt(size_t row) {
  const std::array<int, 2> &stages = result.value->rows[row].stages;
  return diffBuilds(*diffing.renew(), other.stages()[stages[0]], session.stages()[stages[1]]);
}

} // namespace passlight::tools
