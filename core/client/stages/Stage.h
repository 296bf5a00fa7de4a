#pragma once

#include "core/client/files/Source.h"
#include "core/client/workers/Engine.h"
#include "core/ir/diff/Diff.h"
#include "core/protocol/engine/Debugging.h"
#include "core/protocol/engine/StageSummary.h"
#include "core/protocol/engine/TargetChoice.h"
#include "core/protocol/layout/TileLayout.h"
#include "core/protocol/memory/MemoryFlow.h"
#include "core/protocol/memory/RaceRisk.h"
#include "core/protocol/run/Bundle.h"
#include "core/protocol/run/RunVariant.h"

#include <nlohmann/json_fwd.hpp>

#include <map>

namespace passlight::protocol {
struct PatternLog;
struct ScheduleOutline;
} // namespace passlight::protocol

namespace passlight::client {

struct Answer;

/// The IR that some passes make of an input, with a cache of all that has been computed about it.
///
/// Stages form a tree: each is the QObject child of the one before it. So a stage's place in the
/// tree is all that its answers depend on, and they never go out of date. The subclasses say where
/// the IR comes from: Passlight's engine, the user's opt tool, or a log.
class Stage : public QObject {
  Q_OBJECT

public:
  struct Input {
    Source source;
    bool allowUnregisteredDialects = false;
    Toolchain toolchain;
    TargetChoice target;
  };

  /// Returns stage 0, of the subclass that suits the input.
  static std::unique_ptr<Stage> open(Engine &engine, Input input);

  /// Returns the stage that the step makes from this one, and starts it if it is new.
  Stage *after(const PassStep &next);
  /// Returns this stage, and then one for each step.
  std::vector<Stage *> chainFor(const Pipeline &pipeline);
  Stage *afterAll(const Pipeline &pipeline) { return chainFor(pipeline).back(); }
  /// Works like afterAll(), but in one process, which is quicker for a small program. The stage can
  /// only be run. It fails after a second, and does not tell which pass is at fault.
  virtual Stage *skipOver(const Pipeline &steps) { return afterAll(steps); }

  Stage *previous() const { return static_cast<Stage *>(parent()); }
  Stage *root() const { return first; }
  /// Returns the number of stages before this one.
  int index() const { return depth; }
  /// Returns the stage to check runs against: the root, or stage 1 of a log without its input.
  Stage *reference() const;
  /// Returns the passes that lead to this stage.
  virtual Pipeline pipeline() const;
  /// Returns the passes of a log, which no others can follow, or null if the input is not a log.
  virtual const Pipeline *recordedPasses() const { return nullptr; }
  /// Returns whether this stage is the text of an input that does not parse.
  virtual bool isUnparsed() const { return false; }
  /// Returns whether the listing can be printed in generic form too.
  virtual bool hasGenericForm() const { return false; }
  /// Returns the error of the first pass that failed on the way here, with that pass's name.
  Outcome explainFailure() const;
  const PassStep &pass() const { return step; }
  /// Returns whether the user has allowed unregistered dialects, or the input has some.
  bool allowsUnregisteredDialects() const;
  const Source &source() const { return first->input.source; }
  const Toolchain &toolchain() const { return first->input.toolchain; }
  const TargetChoice &target() const { return first->input.target; }

  /// Returns the last stage, up to this one, whose kernels have not been lowered for another
  /// format. The stages must have finished.
  Stage *lastRunnableAs(KernelFormat format);

  /// Returns the summary, once the stage has finished. It is Skipped if an earlier one failed.
  const Future<StageSummary> &summary() const { return summaryFuture; }
  const Outcome &outcome() const { return summaryFuture.result().outcome; }
  /// Returns the summary, or null unless the stage has succeeded.
  const StageSummary *knownSummary() const { return summaryFuture.result().value.get(); }
  /// Returns whether the stage's pass has succeeded, and has left the IR as it was.
  bool isUnchanged() const { return previous() && knownSummary() && !knownSummary()->changed; }

  /// Returns the printed IR, which is cached unless it has all constants.
  Future<Listing> listing(PrintStyle style = {});
  Future<StageDetails> details(PrintStyle style);
  /// Returns the diff against the stage before. The input is compared with itself.
  Future<Diff> diff();
  /// Returns a diff without changes, which is how a stage is displayed alone.
  Future<Diff> diffWithItself();
  /// Returns those remarks of the pass that are about an op. Never fails.
  virtual Future<std::vector<OpRemark>> remarks() {
    return ready(Result<std::vector<OpRemark>>::of({}));
  }
  /// Returns the rewrites of the stage's pass, even if that failed with an error.
  virtual Future<RewriteLog> rewrites();
  /// Returns the patterns that the stage's pass tried, and what came of each, even if the pass
  /// failed with an error.
  virtual Future<PatternLog> triedPatterns();
  /// Runs a pass for at most 3 s, and keeps no stage for it. Deleting `owner` cancels the work,
  /// here and in the other functions that take one.
  virtual Future<StageSummary> tryPass(const PassStep &next, QObject *owner);
  virtual Future<Diff> diffOfRewrite(int64_t attempt, QObject *owner);
  Future<ShrinkResult> shrink(const ShrinkEdit &edit, QObject *owner);
  /// Returns the passes that a composite pass, such as lower-kernels, would run on this stage, or
  /// the steps of its transform schedule.
  Future<Pipeline> expand(const PassStep &next, QObject *owner);
  /// Returns the steps and the sizes of the transform schedule that a pass would run on this stage.
  Future<ScheduleOutline> outlineSchedule(const PassStep &next, QObject *owner);
  /// Returns the last stage before this one from which its pass can be run again. That is the
  /// previous one, except for a step of a schedule, which needs the handles of the earlier steps.
  Stage *restartPoint() const;
  /// Returns the passes that lead from restartPoint() to this stage, after any that preload the
  /// transform libraries which they need.
  Pipeline passesFromRestartPoint() const;

  Future<BufferGraph> buffers();
  /// Returns the memory report, which for each new fault tells which earlier stages have it too.
  Future<MemoryReport> memory();
  Future<RaceRisk> raceRisk();
  Future<LayoutReport> layouts();
  Future<EntrySignature> describeEntry(const std::string &name);

  struct BundleRequest {
    std::string directory;
    KernelFormat format = KernelFormat::Cpu;
    EntrySignature entry;
    bool portable = false;
    bool sanitize = false;
    bool countsWork = false;
    Tracing tracing = Tracing::None;
    CheckCode checkCode = CheckCode::None;
    /// If not empty, the engine adds a line to this file as it begins each step.
    std::string progressFile;
  };
  Future<Manifest> compile(const BundleRequest &bundle, QObject *owner);

  /// Returns the process that holds the IR or is making it, or 0.
  virtual qint64 processId() const { return 0; }

  /// Estimates the size of what forgetAnswers() drops, which is recomputed when it is asked for.
  int64_t cachedBytes() const;
  void forgetAnswers();
  /// Returns the time of the last use, on a counter that all stages share.
  uint64_t lastUsed() const { return usedAt; }
  void markAsUsed();

  Engine &engine;

protected:
  Stage(Engine &engine, Input input);
  Stage(Stage *previous, PassStep step);

  virtual Stage *makeNext(const PassStep &next) = 0;
  virtual Future<Listing> list(PrintStyle style) = 0;
  virtual Future<StageDetails> describe(PrintStyle style) = 0;
  /// Returns the origin of each op. On failure it returns none, and the diff matches by structure.
  virtual Future<Origins> origins() { return ready(Result<Origins>::of({})); }
  /// Sends the engine a request about this stage's IR.
  virtual Future<Answer> askAbout(QObject *owner, nlohmann::json request, Limits limits) = 0;

  /// Returns the future in `slot`, computing it first if needed. A failure is computed again, since
  /// it may be that of a process that was killed.
  template <typename T, typename Compute>
  Future<T> cached(std::optional<Future<T>> &slot, const Compute &compute) {
    markAsUsed();
    if (slot && !slot->result().outcome.failed())
      return *slot;
    Future<T> computed = slot.emplace(compute());
    computed.then(this, [this](const Result<T> &) { emit engine.cacheGrew(); });
    return computed;
  }

  /// The subclass resolves this when the stage has finished.
  Future<StageSummary> summaryFuture;
  /// Whether after() may return this stage for its step.
  bool isReusable = true;

private:
  template <typename T>
  Future<T> askFor(QObject *owner, const nlohmann::json &request);
  Future<MemoryReport> analysis();
  Future<DeepFindings> deepAnalysis();
  Future<MemoryReport> withEarlierFindings(std::shared_ptr<const MemoryReport> own);
  Future<MemoryReport> withKernelFindings(const std::shared_ptr<const MemoryReport> &own);

  Stage *first = this;
  int depth = 0;
  Input input;
  PassStep step;
  uint64_t usedAt = 0;
  std::map<PrintStyle, std::optional<Future<Listing>>> cachedListings;
  std::map<PrintStyle, std::optional<Future<StageDetails>>> cachedDetails;
  std::optional<Future<Diff>> cachedDiff;
  std::optional<Future<Diff>> cachedSelfDiff;
  std::optional<Future<BufferGraph>> cachedGraph;
  std::optional<Future<MemoryReport>> cachedAnalysis;
  std::optional<Future<DeepFindings>> cachedDeepAnalysis;
  std::optional<Future<MemoryReport>> cachedMemory;
  std::optional<Future<RaceRisk>> cachedRaceRisk;
  std::optional<Future<LayoutReport>> cachedLayouts;
  std::map<std::string, std::optional<Future<EntrySignature>>> cachedEntries;
};

} // namespace passlight::client
