#include "core/compiler/engine/ScheduleRunner.h"

#include "core/compiler/engine/CrashReport.h"
#include "core/compiler/engine/FoundSchedule.h"
#include "core/protocol/pipeline/NamedFiles.h"
#include "core/support/InputError.h"
#include "core/support/Text.h"

#include "mlir/Dialect/Transform/IR/TransformDialect.h"
#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"
#include "mlir/Pass/PassRegistry.h"

namespace passlight::compiler {

struct ScheduleRunner::Run {
  /// MLIR has no other way to make a state that outlives a call of the interpreter.
  Run(FoundSchedule found, Operation *payloadRoot)
      : schedule(std::move(found)), state(transform::detail::makeTransformStateForTesting(
                                        &schedule.entry->getRegion(0), payloadRoot)) {}

  FoundSchedule schedule;
  transform::TransformState state;
  /// The handles that top-level ops have consumed, which the state must not be asked about.
  DenseSet<Value> consumed;
};

/// Returns the op that transform-interpreter's debug-payload-root-tag chooses, or null after an
/// error.
static Operation *findPayloadRoot(Operation *anchor, const std::string &tag) {
  if (tag.empty())
    return anchor;
  SmallVector<Operation *> tagged;
  anchor->walk([&](Operation *op) {
    auto given = op->getAttrOfType<StringAttr>(transform::TransformDialect::kTargetTagAttrName);
    if (given && given == tag)
      tagged.push_back(op);
  });
  if (tagged.size() == 1)
    return tagged.front();
  emitError(anchor->getLoc()) << tagged.size() << " ops have transform.target_tag = \"" << tag
                              << "\", and the schedule needs exactly one";
  return nullptr;
}

/// Returns what an element of debug-bind-trailing-args stands for: the integers of "#1;2", the
/// results of the ops of "^NAME", or the ops of "NAME".
static FailureOr<SmallVector<transform::MappedValue>> bindArgument(Operation *root,
                                                                   StringRef text) {
  SmallVector<transform::MappedValue> values;
  if (text.consume_front("#")) {
    for (StringRef part : llvm::split(text, ';')) {
      int64_t value = 0;
      if (part.getAsInteger(10, value))
        return emitError(root->getLoc()) << "'" << part << "' is not an integer to bind";
      values.push_back(Builder(root->getContext()).getI64IntegerAttr(value));
    }
    return values;
  }
  bool takesResults = text.consume_front("^");
  root->walk([&](Operation *op) {
    if (op->getName().getStringRef() == text && takesResults)
      values.append(op->result_begin(), op->result_end());
    else if (op->getName().getStringRef() == text)
      values.push_back(op);
  });
  return values;
}

ScheduleRunner::ScheduleRunner() = default;
ScheduleRunner::~ScheduleRunner() = default;

void ScheduleRunner::interrupt() {
  runs.clear();
  marks.clear();
  isInterrupted = true;
}

LogicalResult ScheduleRunner::start(ModuleOp module, const PassStep &pass) {
  runs.clear();
  isInterrupted = false;
  FailureOr<std::vector<FoundSchedule>> schedules = FoundSchedule::findAll(module, pass);
  if (failed(schedules))
    return failure();
  std::string checks = valueOfOption(pass, "disable-expensive-checks").value_or("false");
  std::string trailing = valueOfOption(pass, "debug-bind-trailing-args").value_or("");
  for (FoundSchedule &schedule : *schedules) {
    Operation *root = findPayloadRoot(schedule.anchor,
                                      valueOfOption(pass, "debug-payload-root-tag").value_or(""));
    if (!root)
      return failure();
    SmallVector<SmallVector<transform::MappedValue>> arguments{{root}};
    for (StringRef part : llvm::split(trailing, ',')) {
      if (part.empty())
        continue;
      auto bound = bindArgument(root, unwrapOption(part));
      if (failed(bound))
        return failure();
      arguments.push_back(*bound);
    }
    Block &body = schedule.entry->getRegion(0).front();
    if (arguments.size() != body.getNumArguments())
      return emitError(schedule.entry->getLoc())
             << "the schedule takes " << countOf(body.getNumArguments(), "argument")
             << ", and the pass gives it " << arguments.size();
    Run &run = *runs.emplace_back(std::make_unique<Run>(std::move(schedule), root));
    const_cast<transform::TransformOptions &>(run.state.getOptions())
        .enableExpensiveChecks(checks == "0" || StringRef(checks).equals_insensitive("false"));
    if (failed(run.state.mapBlockArguments(body.getArguments(), arguments)))
      return failure();
  }
  return success();
}

void ScheduleRunner::markHandle(const Run &run, Operation *step, Value handle, StringRef role) {
  constexpr size_t maxNamed = 4;
  bool isResult = handle.getDefiningOp() == step;
  bool isOfValues = isa<transform::TransformValueHandleTypeInterface>(handle.getType());
  SmallVector<Operation *> ops;
  if (isOfValues)
    llvm::append_range(ops, llvm::map_range(run.state.getPayloadValues(handle), ownerOpOf));
  else if (isa<transform::TransformHandleTypeInterface>(handle.getType()))
    llvm::append_range(ops, run.state.getPayloadOps(handle));
  else
    return;
  std::string name = run.schedule.nameOfHandle(handle);
  std::string message = name + ", " + role.str() + ", points to ";
  std::vector<std::string> names;
  for (Operation *op : ops) {
    marks.push_back({isResult ? op : nullptr, op->getLoc(),
                     message + (isOfValues ? "a value of this " : "this ") +
                         op->getName().getStringRef().str()});
    if (names.size() < maxNamed)
      names.push_back(op->getName().getStringRef().str());
  }
  if (ops.size() > maxNamed)
    names.push_back("and " + std::to_string(ops.size() - maxNamed) + " more");
  emitRemark(step->getLoc()) << message << (isOfValues && !ops.empty() ? "values of " : "")
                             << (ops.empty() ? "nothing" : join(names, ", "));
}

/// The ops of a handle that is no longer valid may have been freed. Only the interpreter knows
/// which handles those are, so the ops and values are first looked up among those of the IR.
void ScheduleRunner::markOperands(const Run &run, Operation *step) {
  DenseSet<const void *> alive;
  run.schedule.anchor->walk([&](Operation *op) {
    alive.insert(op);
    for (Value result : op->getResults())
      alive.insert(result.getAsOpaquePointer());
  });
  run.schedule.anchor->walk([&](Block *block) {
    for (Value argument : block->getArguments())
      alive.insert(argument.getAsOpaquePointer());
  });
  auto isAlive = [&](Value handle) {
    if (isa<transform::TransformValueHandleTypeInterface>(handle.getType()))
      return llvm::all_of(run.state.getPayloadValues(handle),
                          [&](Value value) { return alive.contains(value.getAsOpaquePointer()); });
    return isa<transform::TransformHandleTypeInterface>(handle.getType()) &&
           llvm::all_of(run.state.getPayloadOps(handle),
                        [&](Operation *op) { return alive.contains(op); });
  };
  for (Value handle : SetVector<Value>(step->operand_begin(), step->operand_end())) {
    bool isConsumed =
        transform::isHandleConsumed(handle, cast<transform::TransformOpInterface>(step));
    if (!run.consumed.contains(handle) && isAlive(handle))
      markHandle(run, step, handle,
                 isConsumed ? "which the step consumes" : "which the step reads");
  }
}

LogicalResult ScheduleRunner::apply(Run &run, Operation *op, bool isStep) {
  auto transformOp = dyn_cast<transform::TransformOpInterface>(op);
  if (!transformOp)
    return emitError(op->getLoc()) << op->getName() << " is not a transform op that is loaded";
  bool marksHandles = isStep && emitsRemarks;
  if (marksHandles)
    markOperands(run, op);
  for (OpOperand *operand : transform::detail::getConsumedHandleOpOperands(transformOp))
    run.consumed.insert(operand->get());

  crashContext.rewrite = op->getName().getStringRef().str();
  if (auto place = op->getLoc()->findInstanceOf<FileLineColRange>())
    crashContext.rewrite += ", from line " + std::to_string(place.getStartLine());
  LogicalResult result = run.state.applyTransform(transformOp).checkAndReport();
  crashContext.rewrite.clear();
  if (failed(result)) {
    op->getContext()->getDiagEngine().emit(op->getLoc(), DiagnosticSeverity::Note)
        << "while applying " << op->getName();
    return failure();
  }
  if (marksHandles)
    for (Value handle : op->getResults())
      markHandle(run, op, handle, "which the step returns");
  return success();
}

LogicalResult ScheduleRunner::run(ModuleOp module, const PassStep &step) {
  marks.clear();
  bool continues = lastStep && continuesSchedule(*lastStep, step);
  if (continues && isInterrupted)
    return emitError(UnknownLoc::get(module.getContext())) << describeInterruption(step);
  if (!continues && failed(start(module, wholePassOf(step))))
    return failure();
  lastStep = step;
  StepNumber place = isScheduleStep(step) ? numberOfStep(step) : StepNumber();
  for (const std::unique_ptr<Run> &run : runs) {
    FoundSchedule &schedule = run->schedule;
    FailureOr<SmallVector<Operation *>> ops = schedule.advanceTo(step);
    if (failed(ops))
      return failure();
    for (Operation *op : *ops)
      if (failed(apply(*run, op, place.number > 0 && op == schedule.steps[place.number - 1])))
        return failure();
  }
  if (place.number == place.count) {
    runs.clear();
    lastStep.reset();
  }
  return success();
}

namespace {

struct TransformSteps : PassWrapper<TransformSteps, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(TransformSteps)

  TransformSteps() = default;
  TransformSteps(const TransformSteps &other) : PassWrapper(other) {}

  StringRef getArgument() const override { return "transform-steps"; }
  StringRef getDescription() const override { return "Run steps of a transform schedule"; }
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<transform::TransformDialect>();
  }

  void runOnOperation() override {
    ScheduleRunner runner;
    runner.emitsRemarks = false;
    try {
      for (const PassStep &step : parseInnerPipeline(steps).steps())
        if (failed(runner.run(getOperation(), step)))
          return signalPassFailure();
    } catch (const InputError &error) {
      emitError(getOperation().getLoc()) << error.what();
      signalPassFailure();
    }
  }

  Option<std::string> steps{*this, "steps", llvm::cl::desc("The steps, as Passlight prints them")};
};

} // namespace

void registerStepsPass() { PassRegistration<TransformSteps>(); }

Pipeline withStepsWrapped(const Pipeline &pipeline) {
  Pipeline wrapped;
  for (size_t at = 0, last = 0; at < pipeline.size(); at = last) {
    last = scheduleAround(pipeline, at).second;
    if (needsScheduleRunner(pipeline[at]))
      wrapped.append(PassStep{"transform-steps",
                              "steps={" + printInnerPipeline(pipeline.slice(at, last)) + '}'});
    else
      wrapped.append(pipeline[at]);
  }
  return wrapped;
}

} // namespace passlight::compiler
