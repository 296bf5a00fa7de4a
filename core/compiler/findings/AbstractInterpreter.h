#pragma once

#include "core/compiler/analysis/BufferAnalysis.h"
#include "core/compiler/analysis/CalleeEffects.h"
#include "core/compiler/analysis/Subgroups.h"
#include "core/compiler/findings/AbstractValue.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/IR/IntegerSet.h"
#include "llvm/Support/SaveAndRestore.h"

#include <set>
#include <unordered_map>

namespace passlight::compiler {

/// How precisely the interpreter saw an op's accesses. The worst result of all paths is kept.
enum class Coverage : uint8_t { NotReached, Exact, Inexact, BufferUnknown };

/// Returns whether the op starts an asynchronous task or waits for one.
bool isAsyncOp(Operation *op);

/// The state that all interpreters of one module share.
class InterpreterContext {
public:
  InterpreterContext(ModuleOp module, std::function<std::string(Value)> nameOf, bool isDeep);

  /// Returns the op's number in program order.
  OpId idOf(Operation *op) const { return ids.lookup(op); }
  Operation *opOf(OpId id) const { return ops[id]; }

  /// A summary of what an op with regions, or a function, may do when it runs.
  struct EffectSummary {
    /// The written buffers that are defined outside the op, or are the function's arguments.
    SetVector<Value> written;
    SetVector<Value> freed;
    bool hasHiddenAccesses = false;
    bool hasBarrier = false;
    /// Whether it starts asynchronous ops or waits for them.
    bool isAsync = false;
    /// The barriers and subgroup ops, which threads have to execute together.
    SetVector<Operation *> convergentOps;
    /// Whether it allocates, frees, copies or launches, so that a branch around it splits the path.
    bool splitsPaths = false;
  };
  const EffectSummary &effectsOf(Operation *scope);

  bool isWorkgroupWide(Operation *op);
  const SubgroupModel &subgroupsOf(Operation *kernel);

  void noteCoverage(Operation *op, Coverage reached) {
    if (isDeep)
      coverage[op] = std::max(coverage.lookup(op), reached);
  }

  std::function<std::string(Value)> nameOf;
  /// Whether the analysis has the larger budget of findMemoryFaultsDeeply(), and records coverage.
  bool isDeep;
  DenseMap<Operation *, Coverage> coverage;
  SymbolTableCollection symbols;
  CalleeEffects callees;
  int64_t workgroupBudget;
  int64_t dynamicWorkgroupBudget;
  int64_t maxThreads;
  /// The budget of op evaluations: what is left in all, and the share of one outermost loop.
  int64_t stepsLeft;
  int64_t stepsForOneOp;

private:
  void addEffects(Value buffer, Effects effects, Operation *scope, EffectSummary &summary);

  std::vector<Operation *> ops;
  DenseMap<Operation *, OpId> ids;
  std::unordered_map<Operation *, BufferAnalysis> analyses;
  std::unordered_map<Operation *, EffectSummary> summaries;
  DenseMap<Operation *, bool> workgroupOps;
  std::unordered_map<Operation *, SubgroupModel> subgroupModels;
};

/// Interprets one path through a function, its callees and its kernels, and reports the memory
/// events to a MemoryChecker.
///
/// Indices and conditions are computed, and data is unknown. A long loop is interpreted for its
/// first and last iterations, and a large grid for its first and last workgroups. Whatever the rest
/// may write is havocked, so that no finding depends on it. At an unknown condition both branches
/// are interpreted speculatively, unless they allocate, free, copy or launch. Then the interpreter
/// picks one branch, and its caller starts another interpreter for the other.
class AbstractInterpreter {
public:
  /// `choices` gives the branch to take at each of the first unknown conditions.
  AbstractInterpreter(InterpreterContext &context, ArrayRef<bool> choices)
      : context(context), checker(context.workgroupBudget, context.dynamicWorkgroupBudget),
        choices(choices) {}

  /// Returns the function's faults. Only the entry's arguments are assumed to be in host memory.
  std::vector<Fault> interpret(FunctionOpInterface function, bool isEntry);

  ArrayRef<bool> choicesMade() const { return choices; }

  /// One dimension of a counted loop.
  struct Dimension {
    Scalar lower;
    Scalar upper;
    Scalar step;
    unsigned width = IndexType::kInternalStorageBitWidth;
    bool isUnsigned = false;
  };

private:
  using Frame = DenseMap<Value, AbstractValue>;

  /// Returns the entry of the value in the current frame, to be assigned.
  AbstractValue &at(Value value) { return (*frame)[value]; }
  AbstractValue valueOf(Value value);
  AbstractValues valuesOf(ValueRange values);
  Scalar scalarOf(OpFoldResult index);
  SmallVector<Scalar, 4> scalarsOf(ValueRange values);
  void bind(ValueRange values, ArrayRef<AbstractValue> abstracts);
  Scalar unknown() { return {0, ++unknownCount}; }
  void makeUnknown(ValueRange values);

  bool isSpeculative() const { return speculation != Speculation::None; }
  /// Raises the speculation to at least `level` for as long as the result lives.
  llvm::SaveAndRestore<Speculation> speculate(Speculation level) {
    return {speculation, std::max(speculation, level)};
  }
  /// Speculates fully if `isUncertain`, but keeps the level of a speculation that is under way.
  llvm::SaveAndRestore<Speculation> beginSpeculationIf(bool isUncertain) {
    return speculate(isUncertain && !isSpeculative() ? Speculation::Full : Speculation::None);
  }

  // Arithmetic.cpp
  bool interpretArithmetic(Operation *op);
  Scalar compare(arith::CmpIPredicate predicate, Scalar left, Scalar right);
  Scalar evaluate(AffineExpr expr, unsigned dimCount, ArrayRef<Scalar> operands);
  SmallVector<Scalar, 4> evaluate(AffineMap map, ArrayRef<Scalar> operands);
  Scalar extremeOf(AffineMap map, ValueRange operands, bool wantsGreatest);
  Scalar satisfies(IntegerSet set, ValueRange operands);
  void fold(Operation *op);
  Scalar compareSymbolically(int predicate, int opposite, Scalar left, Scalar right);
  Scalar compareFloats(arith::CmpFOp test);

  // ViewOps.cpp
  AbstractValue allocate(Value root, ArrayRef<Scalar> sizes, MemorySpace space,
                         bool isInitialized = false);
  AbstractValue globalOf(memref::GetGlobalOp handle);
  bool interpretViewOp(Operation *op);
  View viewAfter(Operation *op, const View &source);
  View subViewOf(memref::SubViewOp op, const View &source);
  View reshapedViewOf(Operation *op, const View &source);
  View reinterpretedViewOf(memref::ReinterpretCastOp op, const View &source);
  SmallVector<Scalar, 4> sizesOf(Type type, ValueRange dynamicSizes = {});
  bool interpretViewQuery(Operation *op);

  // MemoryOps.cpp
  bool interpretMemoryOp(Operation *op);
  void notify(auto event);
  void accessElements(Operation *op, Value buffer, ArrayRef<Scalar> indices, AccessMode mode,
                      int64_t count = 1);
  void forwardStoredValue(Operation *op, const View &view, int64_t offset, uint64_t versionBefore);
  void accessView(Operation *op, const View &view, AccessMode mode, bool coversView);
  void accessOperands(Operation *op);
  void copy(Operation *op, const AbstractValue &from, const AbstractValue &to, bool isTransfer);
  void transferByDma(Operation *op, Value from, ArrayRef<Scalar> fromIndices, Value to,
                     ArrayRef<Scalar> toIndices, ValueRange counts);
  std::optional<SmallVector<CopyRange>> rangesToRecord(const View &from, const View &to);
  void havoc(const AbstractValue &buffer);
  void havocEffectsOf(Operation *op);
  void havocExposed();
  void markEscaped(const AbstractValue &buffer);
  void fill(gpu::MemsetOp op);
  void reallocate(Operation *op);

  // VectorOps.cpp
  void accessVector(VectorTransferOpInterface transfer);
  bool accessLanes(Operation *op, Value buffer, ValueRange indices, Value mask, Value offsets);

  // IntegerVectors.cpp
  class VectorEvaluator;
  /// Returns the elements of a vector of integers in row-major order, or a scalar as one element,
  /// if they are all known.
  std::optional<SmallVector<int64_t>> lanesOf(Value vector);

  // XeGpuOps.cpp
  class XeGpuInterpreter;
  bool interpretXeGpuOp(Operation *op);

  // LinalgOps.cpp
  std::optional<SmallVector<Scalar>> checkedLoopBoundsOf(linalg::LinalgOp op);
  bool mayDependOnOrder(linalg::LinalgOp op, ArrayRef<Scalar> bounds);
  void runLinalgBody(linalg::LinalgOp op, ArrayRef<Scalar> indices);
  void runLinalgLoops(linalg::LinalgOp op, ArrayRef<Scalar> bounds, ArrayRef<Scalar> outer);
  void accessLinalgOperands(linalg::LinalgOp op);

  // ControlFlow.cpp
  void run(Operation *op);
  void dispatch(Operation *op);
  bool interpretControlFlow(Operation *op);
  Operation *run(Block &block, ArrayRef<AbstractValue> arguments);
  std::optional<AbstractValues> runRegion(Region &region, ArrayRef<AbstractValue> arguments);
  void runOnce(Operation *op, Region &region);
  std::optional<bool> resolve(Scalar condition, bool mayChoose);
  void branch(Operation *op, Scalar condition);
  std::optional<unsigned> chooseCase(Scalar which, ArrayRef<int64_t> cases);
  std::optional<unsigned> chooseSuccessor(Operation *branch);
  void select(arith::SelectOp op);
  AbstractValues join(ArrayRef<AbstractValue> first, ArrayRef<AbstractValue> second);
  void loopWhile(scf::WhileOp op);
  void call(CallOpInterface op);
  void overApproximate(Operation *op);

  // Tokens.cpp
  void waitFor(Value awaited);
  std::optional<DmaTag> tagOf(Operation *dma);
  void runDma(Operation *op);
  void runQueueCall(func::CallOp call);
  void runAsyncRegion(Operation *op);
  void runAsync(Operation *op);

  // Loops.cpp
  void runWithShare(int64_t shares, function_ref<void()> work);
  void sample(int64_t count, bool mustBeUniform, function_ref<void(int64_t)> runIteration,
              function_ref<void(int64_t, int64_t)> skip);
  void sampleParallel(ArrayRef<int64_t> counts, function_ref<void(int64_t)> runTask,
                      function_ref<void()> skip);
  AbstractValues indicesOf(int64_t iteration, ArrayRef<Dimension> dimensions,
                           ArrayRef<int64_t> counts);
  bool isSharedUnknown(Scalar bound) const;
  void iterateInParallel(Operation *op, ArrayRef<Dimension> dimensions,
                         function_ref<void(AbstractValues)> runBody, function_ref<void()> skip);
  void iterate(Operation *op, ArrayRef<Dimension> dimensions, bool isParallel,
               function_ref<void(AbstractValues)> runBody, function_ref<void()> skip);
  void loop(Operation *op, ArrayRef<Dimension> dimensions, ValueRange inits);

  // Kernels.cpp
  struct Kernel;
  void launch(gpu::LaunchOp op);
  void launch(gpu::LaunchFuncOp op);
  void launchLowered(gpu::LaunchFuncOp op);
  Kernel describeLaunch(auto op, Operation *body, ValueRange operands);
  void runGrid(Kernel launched);
  void runSecondWorkgroups(Kernel &launched);
  void runWorkgroup(Kernel &launched, int64_t number, const std::array<Scalar, 3> &ids);
  void runThread(Kernel &launched, int64_t number);
  void noteArrival(Operation *op);
  void reportDivergence(const Kernel &launched);
  bool interpretKernelOp(Operation *op);

  InterpreterContext &context;
  MemoryChecker checker;
  Frame *frame = nullptr;
  int callDepth = 0;
  uint32_t unknownCount = 0;
  /// The number of ops evaluated so far, and the number by which the current op should be done.
  int64_t steps = 0;
  int64_t deadline = 0;
  Speculation speculation = Speculation::None;
  /// The value of `unknownCount` when the outermost parallel loop or grid began.
  uint32_t unknownsOutsideParallelism = notInParallelism;
  static constexpr uint32_t notInParallelism = std::numeric_limits<uint32_t>::max();
  /// The current iteration of the linalg op whose body is being interpreted.
  ArrayRef<Scalar> linalgIndices;
  /// Whether a cf.assert has failed, after which nothing happens.
  bool hasAborted = false;
  /// Whether globals still have their initial values: this is @main, and no unknown code has run.
  bool startsTheProgram = false;

  SmallVector<bool> choices;
  size_t choiceCount = 0;
  DenseMap<uint32_t, bool> chosenConditions;
  DenseMap<uint32_t, int64_t> chosenCases;
  /// The i1 that each unknown was extended from.
  DenseMap<uint32_t, Scalar> extendedFrom;
  std::map<std::tuple<int, int64_t, uint32_t, int64_t, uint32_t>, uint32_t> comparisons;

  DenseMap<llvm::PointerIntPair<Attribute, 1, bool>, AbstractValue> globals;
  /// The stand-in addresses that memref.extract_aligned_pointer_as_index returns.
  DenseMap<Allocation *, int64_t> addresses;
  /// The integers that the host stored in an allocation, by offset. They are valid for one version.
  struct Stored {
    uint64_t version = 0;
    DenseMap<int64_t, std::pair<Type, Scalar>> values;
  };
  DenseMap<Allocation *, Stored> stored;
  /// The allocations of this path, in the order in which they were made.
  SmallVector<Allocation *> allocations;

  Kernel *kernel = nullptr;
};

/// The state of the launch that is being interpreted.
struct AbstractInterpreter::Kernel {
  Operation *launch;
  /// The op that holds the kernel's code: the gpu.launch itself, or the gpu.func.
  Operation *body;
  /// The arguments of the gpu.func. A gpu.launch has none.
  AbstractValues arguments;
  SmallVector<Value> workgroupBuffers;
  SmallVector<Value> privateBuffers;
  Scalar dynamicBytes;
  std::array<Scalar, 3> gridSize;
  std::array<Scalar, 3> blockSize;
  std::array<Scalar, 3> block;
  std::array<Scalar, 3> thread;
  int64_t threadNumber = 0;
  SubgroupModel subgroups;

  /// The current workgroup's buffers, keyed by what declares each. The dynamic one's key is null.
  llvm::MapVector<const void *, AbstractValue> workgroupMemory;
  /// The current thread's events, by phase. Threads with barriers are interpreted one after
  /// another, and their events are then replayed to the checker one phase at a time.
  std::vector<std::vector<std::function<void()>>> *phases = nullptr;
  /// Whether the threads may reach different barriers, which makes all their events speculative.
  bool isDivergent = false;

  /// How often the threads of the current workgroup have reached a barrier or a subgroup op.
  struct Arrivals {
    std::vector<int64_t> byThread;
    /// The number of lanes that have to take part in a subgroup op, or zero for a barrier.
    int64_t width = 0;
    bool isExact = true;
  };
  llvm::MapVector<Operation *, Arrivals> arrivals;

  /// Returns the distance between the threads that run the kernel's code.
  int64_t threadStride() const {
    return threadStrideAt(subgroups.level, subgroups.size, std::numeric_limits<int32_t>::max());
  }
};

/// Delivers an event to the checker, or defers it to its phase, with the current speculation state.
void AbstractInterpreter::notify(auto event) {
  if (hasAborted)
    return;
  auto deliver = [this, event = std::move(event), level = speculation] {
    checker.speculation = kernel && kernel->isDivergent ? Speculation::Full : level;
    event();
    checker.speculation = Speculation::None;
  };
  if (kernel && kernel->phases)
    kernel->phases->back().emplace_back(std::move(deliver));
  else
    deliver();
}

} // namespace passlight::compiler
