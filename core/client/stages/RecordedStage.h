#pragma once

#include "core/client/stages/TextStage.h"
#include "core/ir/text/DumpLog.h"

namespace passlight::client {

/// A text-only stage, on which no pass can run: a log's dump, or an input that does not parse.
class RecordedStage : public TextStage {
public:
  /// Reads the input as a log if it has a dump, and otherwise as plain text.
  RecordedStage(Engine &engine, Input input);

  const Pipeline *recordedPasses() const override;
  bool isUnparsed() const override { return source().dumps == 0; }

  /// Returns the log that the stage is part of, or null if it is part of none.
  static std::shared_ptr<const DumpLog> logOf(const Stage &stage);

protected:
  Stage *makeNext(const PassStep &next) override { return new RecordedStage(this, next); }

private:
  struct Log;
  RecordedStage(RecordedStage *previous, const PassStep &step);
  void readFromLog();

  std::shared_ptr<const Log> log;
};

} // namespace passlight::client
