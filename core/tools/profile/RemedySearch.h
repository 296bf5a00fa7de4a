#pragma once

#include "core/client/Session.h"
#include "core/tools/profile/Diagnosis.h"
#include "core/tools/profile/Profiling.h"

namespace passlight::tools {

/// An edit of the pipeline that has been profiled, and helps.
struct Remedy {
  /// The edit in words, such as "Add pad-workgroup-tiles".
  std::string title;
  /// The whole edited pipeline, with the disabled passes and those after the profiled stage.
  Pipeline pipeline;
  /// The index of the edited pipeline's stage that corresponds to the profiled one.
  int stage = 0;
  Profile after;
  /// The counts and the estimate before and after the edit, in a sentence or two.
  std::string effect;
};

/// Tries the passes and options that may cure the problems of a profile's kernels. It has a session
/// of its own, so that edits of the pipeline do not disturb it. Deleting this object stops it.
class RemedySearch : public QObject {
public:
  /// `stage` is the index of the stage of `pipeline` that profileStage() was given.
  RemedySearch(Stage::Input input, Pipeline pipeline, int stage, Profile profile,
               ProfileOptions options);
  /// The coroutine holds stages of the session, so it must end before the session does.
  ~RemedySearch() override { qDeleteAll(QObjectList(children())); }

  /// Resolves with the remedies that help, the best first. Never fails.
  const Future<std::vector<Remedy>> &result() const { return done; }

private:
  Future<std::vector<Remedy>> tryAll(Stage::Input input, Pipeline pipeline, int stage);

  Session session;
  Profile before;
  ProfileOptions options;
  Future<std::vector<Remedy>> done;
};

} // namespace passlight::tools
