#include "core/compiler/codegen/EntryPoint.h"

#include "core/compiler/analysis/Schedules.h"

namespace passlight::compiler {

FunctionOpInterface findEntry(ModuleOp module, StringRef name) {
  SmallVector<FunctionOpInterface> functions;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto function = dyn_cast<FunctionOpInterface>(op);
        function && !function.isExternal() && !isScheduleOp(op))
      functions.push_back(function);
    return isa<ModuleOp>(op) ? WalkResult::advance() : WalkResult::skip();
  });
  name.consume_front("@");
  for (FunctionOpInterface function : functions)
    if (function.getName() == (name.empty() ? "main" : name))
      return function;

  auto isPublic = [](FunctionOpInterface function) { return function.isPublic(); };
  if (name.empty() && llvm::count_if(functions, isPublic) == 1)
    return *llvm::find_if(functions, isPublic);

  InFlightDiagnostic error = emitError(UnknownLoc::get(module.getContext()));
  if (functions.empty())
    error << "there is no function to run";
  else if (name.empty())
    error << "there is no @main, and not exactly one public function; choose an entry from: ";
  else
    error << "there is no function @" << name << "; choose an entry from: ";
  constexpr size_t maxListed = 12;
  llvm::interleaveComma(ArrayRef(functions).take_front(maxListed), error,
                        [&](FunctionOpInterface function) { error << function.getName(); });
  if (functions.size() > maxListed)
    error << ", ...";
  return {};
}

static std::optional<ValueSpec> describeType(Type type) {
  Type element = getElementTypeOrSelf(type);
  if (auto integer = dyn_cast<IntegerType>(element))
    element = integer.isUnsigned() && integer.getWidth() > 1
                  ? integer
                  : IntegerType::get(type.getContext(), integer.getWidth());
  ValueSpec spec{.element = printed(element), .isBuffer = isa<MemRefType, RankedTensorType>(type)};
  if (!findElementType(spec.element) || (isa<ShapedType>(type) && !spec.isBuffer))
    return std::nullopt;
  if (!spec.isBuffer)
    return spec;

  spec.isTensor = isa<TensorType>(type);
  spec.shape = cast<ShapedType>(type).getShape();
  for (int64_t size : spec.shape)
    spec.isDynamic.push_back(ShapedType::isDynamic(size));
  spec.strides.assign(spec.shape.size(), -1);
  if (spec.isTensor)
    return spec;

  auto memref = cast<MemRefType>(type);
  spec.onDevice = isa_and_present<gpu::AddressSpaceAttr>(memref.getMemorySpace());
  if (memref.getLayout().isIdentity())
    return spec;
  if (!memref.isStrided())
    return std::nullopt;
  auto [strides, offset] = memref.getStridesAndOffset();
  spec.offset = ShapedType::isDynamic(offset) ? 0 : offset;
  for (auto [to, from] : llvm::zip(spec.strides, strides)) {
    if (ShapedType::isStatic(from) && from < 0)
      return std::nullopt;
    to = ShapedType::isDynamic(from) ? -1 : from;
  }
  return spec;
}

/// Collects the constants that the program compares with, for generated inputs to hit. Zero is left
/// out, since the inputs have ties with it anyway.
static void findThresholds(Operation *module, EntrySignature &signature) {
  constexpr size_t maxThresholds = 4;
  module->walk([&](Operation *op) {
    if (!isa<arith::CmpFOp, arith::CmpIOp>(op))
      return;
    for (Value operand : op->getOperands()) {
      std::pair<std::string, std::string> threshold{printed(getElementTypeOrSelf(operand)), ""};
      APInt integer;
      APFloat real(0.0);
      if (matchPattern(operand, m_ConstantInt(&integer)) && !integer.isZero())
        threshold.second = llvm::toString(integer, 10, /*Signed=*/true);
      else if (matchPattern(operand, m_ConstantFloat(&real)) && real.isFiniteNonZero() &&
               findElementType(threshold.first))
        threshold.second =
            formatNumber(real.convertToDouble(), false, threshold.first == "f64" ? 17 : 9);
      if (!threshold.second.empty() && signature.thresholds.size() < maxThresholds &&
          llvm::is_contained(llvm::map_range(signature.arguments, std::mem_fn(&ValueSpec::element)),
                             threshold.first) &&
          !llvm::is_contained(signature.thresholds, threshold))
        signature.thresholds.push_back(threshold);
    }
  });
}

FailureOr<EntrySignature> describeEntry(FunctionOpInterface entry) {
  EntrySignature signature{.name = entry.getName().str()};
  auto describeAll = [&](ArrayRef<Type> types, std::vector<ValueSpec> &specs, StringRef role) {
    for (Type type : types) {
      std::optional<ValueSpec> spec = describeType(type);
      if (!spec)
        return LogicalResult(emitError(entry.getLoc())
                             << "@" << entry.getName() << " cannot be the entry: it has " << role
                             << " of type " << type << "; call it from a @main");
      specs.push_back(*spec);
    }
    return success();
  };
  if (failed(describeAll(entry.getArgumentTypes(), signature.arguments, "an argument")) ||
      failed(describeAll(entry.getResultTypes(), signature.results, "a result")))
    return failure();
  chooseArgumentSizes(entry, signature);
  findThresholds(entry->getParentOp(), signature);
  return signature;
}

} // namespace passlight::compiler
