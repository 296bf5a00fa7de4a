#pragma once

#include "core/client/stages/Stage.h"
#include "core/ir/text/TextListing.h"
#include "core/support/qt/ScratchFile.h"

namespace passlight::client {

/// A stage that another compiler printed. It is listed and compared without MLIR. For anything
/// else, a worker of the engine parses it, if it can, and ends with its answer.
class TextStage : public Stage {
public:
  /// Returns the fingerprintOf() the stage's text, once the stage has succeeded.
  uint64_t knownFingerprint() const { return fingerprint; }

protected:
  using Stage::Stage;

  /// A function that returns the text on any thread, even once the stage is gone.
  using TextMaker = std::function<std::string()>;
  /// Finishes the stage once its ops are counted. `outcome` is that of making the text.
  void finishWith(TextMaker maker, SourceLines lines, const Outcome &outcome,
                  StageSummary known = {});

  Future<Listing> list(PrintStyle style) override;
  Future<StageDetails> describe(PrintStyle style) override;
  Future<Answer> askAbout(QObject *owner, nlohmann::json request, Limits limits) override;

  struct Written {
    /// The IR, with the same lines as the listing.
    std::shared_ptr<const ScratchFile> text;
    std::shared_ptr<const ScratchFile> sourceLines;
  };
  Future<Written> write(QObject *owner);
  /// Returns the same IR in generic form, whose locations are lines of `text`.
  virtual Future<ScratchFile> makeGeneric(QObject *owner,
                                          const std::shared_ptr<const ScratchFile> &text);

private:
  static Future<Answer> parseAndAsk(QObject &owner, QPointer<TextStage> stage,
                                    nlohmann::json request, Limits limits);

  TextMaker text;
  SourceLines sourceLines = SourceLines::Unknown;
  uint64_t fingerprint = 0;
};

} // namespace passlight::client
