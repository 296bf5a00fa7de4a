#include "core/engine/Requests.h"

#include "core/analysis/Buffers.h"
#include "core/analysis/FlowBuilder.h"
#include "core/analysis/GraphBuilder.h"
#include "core/analysis/TensorWrites.h"
#include "core/codegen/Compile.h"
#include "core/codegen/EntryPoint.h"
#include "core/engine/Catalog.h"
#include "core/engine/DiagnosticCollector.h"
#include "core/engine/Lister.h"
#include "core/engine/Parsing.h"
#include "core/engine/PassRunner.h"
#include "core/engine/Rewrites.h"
#include "core/engine/Shrinking.h"
#include "core/findings/Findings.h"
#include "core/model/InputError.h"
#include "core/model/Json.h"
#include "core/model/Protocol.h"
#include "core/passes/Passes.h"

#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "llvm/Support/Parallel.h"

#include <filesystem>
#include <fstream>

namespace passlight {
namespace {

/// One request, from its arguments to its answer.
class Exchange {
public:
  Exchange(StageIr &stage, const Message &message)
      : stage(stage), request(Json::parse(message.json)), input(message.payload) {}

  RequestKind kind() const { return request.at("kind"); }

  LogicalResult run() {
    switch (kind()) {
    case RequestKind::Catalog:
      return give(listRegisteredPasses());
    case RequestKind::Resolve:
      return give(resolvePipeline(request.at("pipeline"), stage.context));
    case RequestKind::Load:
      return load();
    case RequestKind::RunPass:
      return runPasses();
    case RequestKind::TraceOrigins:
      return trace();
    case RequestKind::ListRewrites:
      return give(listRewrites(stage, request.at("step")));
    case RequestKind::ShowRewrite:
      return giveSides(showRewrite(stage, request.at("step"), request.at("attempt")));
    case RequestKind::List:
      payload = PrintedStage(stage, request.at("style")).takeListing().serialize();
      return success();
    case RequestKind::Details:
      payload = toText(Json(PrintedStage(stage, request.at("style")).describeDetails()));
      return success();
    case RequestKind::Shrink:
      return give(shrink(stage, request.at("edit")));
    case RequestKind::Buffers:
      return graph();
    case RequestKind::Memory:
      return reportMemory();
    case RequestKind::DescribeEntry:
      return describe();
    case RequestKind::Compile:
      return compile();
    }
    return failure();
  }

  Json value;
  std::string payload;

private:
  template <typename T>
  LogicalResult give(const T &result) {
    value = result;
    return success();
  }

  template <typename T>
  LogicalResult giveIfOk(const FailureOr<T> &result) {
    return failed(result) ? failure() : give(*result);
  }

  /// The value is where the second listing starts.
  LogicalResult giveSides(const RewriteSides &sides) {
    appendArray(payload, sides.origins);
    payload += sides.before.serialize();
    value = payload.size();
    payload += sides.after.serialize();
    return success();
  }

  auto placesIn(const PrintedStage &printed) const {
    return [this, &printed](Operation *op) {
      return OpPlace{printed.lineOf(op), stage.sourceMap.positionOf(op).line};
    };
  }

  LogicalResult load() {
    stage.context.allowUnregisteredDialects(request.at("allowUnregisteredDialects"));
    if (failed(parseInput(stage, request.at("name").get<std::string>(), input)))
      return failure();
    StageSummary summary = summarize(stage);
    summary.changed = false;
    return give(summary);
  }

  LogicalResult runPasses() {
    Pipeline passedOver = request.value("passedOver", Pipeline());
    // Only small programs have steps passed over, and for those threads cost more than they save.
    stage.usesThreads = passedOver.empty();
    for (const PassStep &step : passedOver)
      if (failed(runStep(stage, step, /*verify=*/true)))
        return failure();
    return giveIfOk(runPass(stage, request.at("step")));
  }

  LogicalResult trace() {
    FailureOr<Provenance> provenance = traceOrigins(stage, request.at("step"));
    if (failed(provenance))
      return failure();
    appendArray(payload, provenance->origins);
    return give(provenance->remarks);
  }

  LogicalResult graph() {
    PrintedStage printed(stage);
    return give(buildBufferGraph(*stage.module, printed.names(), placesIn(printed)));
  }

  LogicalResult reportMemory() {
    PrintedStage printed(stage);
    ModuleOp module = *stage.module;
    auto placeOf = placesIn(printed);
    MemoryReport report{.functions = describeFlows(module, printed.names(), placeOf),
                        .findings = findMemoryFaults(module, printed.names(), placeOf),
                        .hasLoweredKernels = findOpIn(module,
                                                      [](Operation *op) {
                                                        return isa<LLVM::LLVMFuncOp>(op) &&
                                                               gpu::GPUDialect::isKernel(op);
                                                      }) != nullptr,
                        .workgroupBudget = workgroupBudgetAt(module)};
    if (findOpIn(module, [](Operation *op) {
          return llvm::any_of(op->getOperandTypes(), llvm::IsaPred<TensorType>);
        }))
      report.tensorWrites = predictBufferization(module, printed.names(), placeOf);
    report.addUp();
    return give(report);
  }

  static void writeJson(const std::string &directory, const char *name, const Json &json) {
    std::ofstream file(directory + "/" + name);
    if (!(file << toText(json, 1) << '\n').flush())
      throw InputError("cannot write " + std::string(name) + " in " + directory);
  }

  LogicalResult describe() {
    FunctionOpInterface entry = findEntry(*stage.module, request.at("entry").get<std::string>());
    return entry ? giveIfOk(describeEntry(entry)) : failure();
  }

  LogicalResult compile() {
    DialectRegistry translations;
    registerAllToLLVMIRTranslations(translations);
    stage.context.appendDialectRegistry(translations);
    CheckPlan checks;
    CompileOptions options{request.at("directory"),
                           request.at("target"),
                           request.at("entry"),
                           request.at("portable"),
                           request.at("sanitize") ? &checks : nullptr,
                           request.at("countsWork")};
    PrintedStage printed(stage);
    FailureOr<Manifest> manifest =
        compileBundle(*stage.module, options, printed.names(), placesIn(printed));
    if (failed(manifest))
      return failure();
    writeJson(options.directory, bundle::manifestFile, *manifest);
    if (options.checks)
      writeJson(options.directory, bundle::checkPlanFile, checks);
    else
      std::filesystem::remove(options.directory + "/" + bundle::checkPlanFile);
    return give(*manifest);
  }

  StageIr &stage;
  Json request;
  const std::string &input;
};

} // namespace

RequestHandler::RequestHandler() : registry(std::make_unique<DialectRegistry>()) {
  // LLVM's global thread pool would be left without its threads in a fork.
  llvm::parallel::strategy = llvm::hardware_concurrency(1);
  registerPasses();
  registerDialects(*registry);
}

RequestHandler::~RequestHandler() = default;

RequestHandler::Answer RequestHandler::answer(const Message &request) {
  if (!stage)
    stage = std::make_unique<StageIr>(*registry);
  Exchange exchange(*stage, request);
  Outcome outcome;
  try {
    DiagnosticCollector diagnostics(*stage);
    outcome = diagnostics.finish(exchange.run());
  } catch (const InputError &error) {
    outcome = Outcome::failure(Status::Error, error.what());
  }
  bool makesStage = exchange.kind() == RequestKind::Load || exchange.kind() == RequestKind::RunPass;
  return {
      {toText(Json{{"outcome", outcome}, {"value", exchange.value}}), std::move(exchange.payload)},
      makesStage && outcome.ok()};
}

} // namespace passlight
