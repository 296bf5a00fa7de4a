#pragma once

#include "core/tools/builds/BuildComparison.h"

#include <QTimer>

namespace passlight::tools {

/// A second compiler or a second log, which is side A to a session's B. It follows the session's
/// input and pipeline, and compares again when one of them, or either compiler, changes.
class OtherBuild : public QObject {
  Q_OBJECT

public:
  /// The toolchain must have been through locate().
  OtherBuild(Session &session, const Toolchain &toolchain);
  OtherBuild(Session &session, const Source &log);

  /// Starts or pauses. No comparison starts during a pause.
  void setActive(bool active);

  const Session &own() const { return other; }
  /// Returns the comparison or why there is none, which is pending while it is being made.
  const Result<BuildComparison> &comparison() const { return result; }
  /// Returns a sentence on the passes that this build lacks, or nothing.
  const std::string &note() const { return missingNote; }
  /// Returns the diff at a row of the comparison. It is never delivered once changed() is emitted,
  /// or another one has been asked for.
  Future<Diff> diffAt(size_t row);

signals:
  void changed();

private:
  explicit OtherBuild(Session &session);
  void invalidate();
  void update();
  /// Gives the other compiler the session's input and pipeline. Returns whether it had them.
  bool followSession();
  void fail(const std::string &message);

  Session &session;
  Session other;
  bool isOfLog = false;
  bool isActive = false;
  /// The session's pipeline that the other compiler's was made from.
  std::optional<Pipeline> followedPipeline;
  std::optional<Stage::Input> followedInput;
  std::string missingNote;
  Result<BuildComparison> result;
  QTimer updateSoon;
  LatestRequest comparing;
  LatestRequest diffing;
};

} // namespace passlight::tools
