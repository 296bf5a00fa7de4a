#pragma once

#include "core/session/ScratchFile.h"
#include "core/session/stages/Stage.h"
#include "core/text/TextListing.h"

namespace passlight {

/// A stage that another compiler printed. It is listed and compared without MLIR. For anything
/// else, a worker of the engine parses it, if it can, and ends with its answer.
class TextStage : public Stage {
protected:
  using Stage::Stage;

  /// Gives the text, on any thread, even once the stage is gone.
  using TextMaker = std::function<std::string()>;
  /// Finishes the stage once the text is counted. `outcome` is how making the text went.
  void finishWith(TextMaker maker, SourceLines lines, const Outcome &outcome,
                  StageSummary known = {});

  Later<Listing> list(PrintStyle style) override;
  Later<StageDetails> describe(PrintStyle style) override;
  Later<Answer> askAbout(QObject *owner, nlohmann::json request, Limits limits) override;

  struct Written {
    /// Line for line as it is listed.
    std::shared_ptr<const ScratchFile> text;
    std::shared_ptr<const ScratchFile> sourceLines;
  };
  Later<Written> write(QObject *owner);
  /// The same IR in generic form, whose locations are lines of `text`.
  virtual Later<ScratchFile> makeGeneric(QObject *owner,
                                         const std::shared_ptr<const ScratchFile> &text);

private:
  static Later<Answer> parseAndAsk(QObject &owner, QPointer<TextStage> stage,
                                   nlohmann::json request, Limits limits);

  TextMaker text;
  SourceLines sourceLines = SourceLines::Unknown;
  uint64_t fingerprint = 0;
};

} // namespace passlight
