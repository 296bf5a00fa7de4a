#pragma once

#include "core/diff/Diff.h"
#include "core/model/BufferGraph.h"
#include "core/model/Bundle.h"
#include "core/model/Debugging.h"
#include "core/model/MemoryFlow.h"
#include "core/model/StageSummary.h"
#include "core/session/Engine.h"
#include "core/session/Source.h"

#include <map>

namespace passlight {

class Worker;
struct Answer;

/// The IR after an input and a run of passes, with all that has been asked about it.
///
/// Stages form a tree: each is the QObject child of the one before it. So a stage's place in the
/// tree is all that its answers depend on, and they never go out of date. Its IR lives in a
/// process, which is made again from the stage before if it has died.
class Stage : public QObject {
  Q_OBJECT

public:
  struct Input {
    Source source;
    bool allowUnregisteredDialects = false;
  };

  Stage(Engine &engine, Input input);

  /// The stage after this one and the step, which is started if it is new.
  Stage *after(const PassStep &next);
  Stage *afterAll(const Pipeline &steps);
  /// The same in one process, which is quicker for a small program. The stage is of use only to be
  /// run. It fails after a second, and does not tell which pass is at fault.
  Stage *skipOver(Pipeline steps);

  Stage *previous() const { return static_cast<Stage *>(parent()); }
  Stage *root() { return previous() ? previous()->root() : this; }
  /// The passes that lead to it.
  Pipeline pipeline() const;
  /// The error of the first pass that failed on the way to it, which names that pass.
  Outcome explainFailure() const;
  const PassStep &pass() const { return step; }
  bool allowsUnregisteredDialects() { return root()->input.allowUnregisteredDialects; }
  const Source &source() const { return previous() ? previous()->source() : input.source; }

  /// Skipped if an earlier stage failed.
  const Later<StageSummary> &summary() const { return made; }
  const Outcome &outcome() const { return made.result().outcome; }

  Later<Listing> listing(PrintStyle style = {});
  Later<StageDetails> details(PrintStyle style);
  /// Against the stage before. The input is compared with itself.
  Later<Diff> diff();
  /// The pass's remarks that are about an op. Never fails.
  Later<std::vector<OpRemark>> remarks();
  /// Of its pass, even if that failed with an error.
  Later<RewriteLog> rewrites();
  /// For these three, deleting `owner` cancels the work. This one keeps no stage, and waits 3 s at
  /// most.
  Later<StageSummary> tryPass(const PassStep &next, QObject *owner);
  Later<Diff> diffOfRewrite(int64_t attempt, QObject *owner);
  Later<Shrunk> shrink(const ShrinkEdit &edit, QObject *owner);
  Later<BufferGraph> buffers();
  Later<MemoryReport> memory();
  Later<EntrySignature> describeEntry(const std::string &name);

  struct BundleRequest {
    std::string directory;
    std::string target;
    EntrySignature entry;
    bool portable = false;
    bool sanitize = false;
    bool countsWork = false;
  };
  /// Deleting `owner` cancels it.
  Later<Manifest> compile(const BundleRequest &bundle, QObject *owner);

  Engine &itsEngine() const { return engine; }
  QString scratchFolder() const { return engine.scratchFolder(); }

  /// The process that holds the IR or is making it, or 0.
  qint64 processId() const;

  /// Set by the session, to find the stages that it has not used for longest.
  uint64_t lastUsed = 0;

private:
  Stage(Stage *previous, PassStep step, Pipeline passedOver = {});

  Later<Server> server();
  void startProcess(const Server &from);
  Later<Answer> provenance();
  Later<Origins> origins();
  Later<MemoryReport> withKernelFindings(const std::shared_ptr<const MemoryReport> &own);

  /// A failure is not remembered, since it may be that of a process that was killed.
  template <typename T, typename Compute>
  static Later<T> remembered(std::optional<Later<T>> &slot, const Compute &compute) {
    if (!slot || slot->result().outcome.failed())
      slot = compute();
    return *slot;
  }

  Engine &engine;
  Input input;
  PassStep step;
  /// These run before `step`.
  Pipeline passedOver;
  Worker *process = nullptr;
  std::optional<Later<Server>> listening;
  Later<StageSummary> made;
  std::map<PrintStyle, std::optional<Later<Listing>>> listed;
  std::map<PrintStyle, std::optional<Later<StageDetails>>> detailed;
  std::optional<Later<RewriteLog>> rewritten;
  std::optional<Later<Answer>> traced;
  std::optional<Later<Diff>> compared;
  std::optional<Later<BufferGraph>> graphed;
  std::optional<Later<MemoryReport>> analyzed;
  std::map<std::string, std::optional<Later<EntrySignature>>> entries;
};

} // namespace passlight
