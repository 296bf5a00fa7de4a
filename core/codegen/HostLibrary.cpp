#include "core/codegen/HostLibrary.h"

#include "core/codegen/FaultLines.h"
#include "core/codegen/LoopOutlining.h"
#include "core/model/Bundle.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Program.h"

namespace passlight {
namespace {

/// Reads or writes values as consecutive slots, one for each scalar in them.
class SlotCursor {
public:
  SlotCursor(llvm::IRBuilder<> &b, llvm::Value *slots) : b(b), slots(slots) {}

  llvm::Value *read(llvm::Type *type) {
    if (!type->isAggregateType())
      return b.CreateLoad(type, next());
    llvm::Value *aggregate = llvm::PoisonValue::get(type);
    for (unsigned at = 0; at < memberCount(type); ++at)
      aggregate = b.CreateInsertValue(aggregate,
                                      read(llvm::ExtractValueInst::getIndexedType(type, at)), at);
    return aggregate;
  }

  void write(llvm::Value *value) {
    if (value->getType()->isAggregateType())
      for (unsigned at = 0; at < memberCount(value->getType()); ++at)
        write(b.CreateExtractValue(value, at));
    else if (!value->getType()->isVoidTy())
      b.CreateStore(value, next());
  }

  bool covers(const std::vector<ValueSpec> &specs) const {
    size_t expected = 0;
    for (const ValueSpec &spec : specs)
      expected += spec.slotCount();
    return expected == count;
  }

private:
  static uint64_t memberCount(llvm::Type *type) {
    return type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements();
  }

  llvm::Value *next() {
    return b.CreateConstGEP1_64(b.getInt8Ty(), slots, bundle::slotBytes * count++);
  }

  llvm::IRBuilder<> &b;
  llvm::Value *slots;
  size_t count = 0;
};

/// The runtime keeps track of the heap and of what is printed. This comes before optimization,
/// which would drop a buffer along with both its frees, and fold what is read from a new one.
void redirectLibraryCalls(llvm::Module &module) {
  for (StringRef name : {"malloc", "calloc", "aligned_alloc", "free", "printf"}) {
    llvm::Function *function = module.getFunction(name);
    if (!function || !function->isDeclaration())
      continue;
    function->setName("passlight_" + name);
    if (name.ends_with("alloc")) {
      function->setReturnDoesNotAlias();
      function->setOnlyAccessesInaccessibleMemory();
    }
  }
}

} // namespace

llvm::Error addBundleEntry(llvm::Module &module, const EntrySignature &signature) {
  llvm::Function *program = module.getFunction(signature.name);
  internalizeAllBut(module, [](llvm::Function &) { return false; });

  llvm::IRBuilder<> b(module.getContext());
  auto *type = llvm::FunctionType::get(b.getVoidTy(), {b.getPtrTy(), b.getPtrTy()}, false);
  auto *entry =
      llvm::Function::Create(type, llvm::Function::ExternalLinkage, bundle::entrySymbol, module);
  b.SetInsertPoint(llvm::BasicBlock::Create(b.getContext(), "", entry));
  SlotCursor arguments(b, entry->getArg(0));
  SlotCursor results(b, entry->getArg(1));
  SmallVector<llvm::Value *> values;
  for (llvm::Type *parameter : program->getFunctionType()->params())
    values.push_back(arguments.read(parameter));
  results.write(b.CreateCall(program, values));
  b.CreateRetVoid();

  if (!arguments.covers(signature.arguments) || !results.covers(signature.results))
    return llvm::createStringError("@" + signature.name +
                                   " no longer takes and returns what it did in the input, in "
                                   "MLIR's default calling convention; call it from a @main");
  return llvm::Error::success();
}

llvm::Error emitHostLibrary(llvm::Module &module, const LlvmTarget &target, const std::string &path,
                            function_ref<void(const Twine &)> reportProgress) {
  reportProgress("optimizing");
  redirectLibraryCalls(module);
  for (llvm::Function &function : module) {
    // Endless recursion has to overflow the stack, and a large frame has to meet its guard page.
    function.addFnAttr("disable-tail-calls", "true");
    function.addFnAttr("probe-stack", "inline-asm");
  }
  outlineLoopNests(module, target);
  target.runPasses(module, "default<O2>");
  announceAllocas(module);
  // A function cannot know that its argument is a constant, and may copy the same bytes back to it.
  for (llvm::GlobalVariable &global : module.globals())
    global.setConstant(false);
  reportProgress("generating code");
  std::string object = path + ".o";
  llvm::FileRemover removeObject(object);
  if (llvm::Error error = target.emit(module, object))
    return error;

  std::string problem;
  if (llvm::sys::ExecuteAndWait(PASSLIGHT_LINKER, {"ld", "-shared", object, "-o", path},
                                std::nullopt, {}, 0, 0, &problem) != 0)
    return llvm::createStringError("linking with " PASSLIGHT_LINKER " failed. " + problem);
  return llvm::Error::success();
}

} // namespace passlight
