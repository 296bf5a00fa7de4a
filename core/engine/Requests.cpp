#include "core/engine/Requests.h"

#include "core/codegen/Compile.h"
#include "core/codegen/EntryPoint.h"
#include "core/engine/Catalog.h"
#include "core/engine/DiagnosticCollector.h"
#include "core/engine/Lister.h"
#include "core/engine/Parsing.h"
#include "core/engine/PassRunner.h"
#include "core/model/InputError.h"
#include "core/model/Json.h"
#include "core/model/Protocol.h"
#include "core/passes/Passes.h"

#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "llvm/Support/Parallel.h"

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
      return giveIfOk(runPass(stage, request.at("step")));
    case RequestKind::TraceOrigins:
      return trace();
    case RequestKind::List:
      payload = PrintedStage(stage).takeListing().serialize();
      return success();
    case RequestKind::Buffers:
      return graph();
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

  LogicalResult describe() {
    FunctionOpInterface entry = findEntry(*stage.module, request.at("entry").get<std::string>());
    return entry ? giveIfOk(describeEntry(entry)) : failure();
  }

  LogicalResult compile() {
    DialectRegistry translations;
    registerAllToLLVMIRTranslations(translations);
    stage.context.appendDialectRegistry(translations);
    CompileOptions options{request.at("directory"), request.at("target"), request.at("entry"),
                           request.at("portable")};
    PrintedStage printed(stage);
    FailureOr<Manifest> manifest = compileBundle(*stage.module, options, placesIn(printed));
    if (failed(manifest))
      return failure();
    std::ofstream file(options.directory + "/" + bundle::manifestFile);
    if (!(file << toText(Json(*manifest), 1) << '\n').flush())
      throw InputError("cannot write the manifest in " + options.directory);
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
