#include "core/compiler/passes/coalescing/LaneEvaluator.h"

#include "core/compiler/analysis/Buffers.h"

namespace passlight::compiler {

LaneEvaluator::LaneEvaluator(const Kernel &kernel, int64_t subgroupSize, LaneAxis axis)
    : kernel(kernel) {
  threadIds.fill(uniform(0));
  blockSize = findBlockSize();
  // The values so far are for one lane only.
  cache.clear();
  lanes = std::min(subgroupSize, blockSize[0] * blockSize[1] * blockSize[2]);
  threadIds.fill(uniform(0));
  for (size_t lane = 0; lane < lanes; ++lane) {
    int64_t rest = lane;
    for (int at : axis == LaneAxis::X ? std::array{0, 1, 2} : std::array{1, 0, 2}) {
      threadIds[at][lane] = rest % blockSize[at];
      rest /= blockSize[at];
    }
  }
}

std::array<int64_t, 3> LaneEvaluator::findBlockSize() {
  auto sizeOf = [&](auto launch) {
    auto [x, y, z] = launch.getBlockSizeOperandValues();
    return std::array{evaluate(x).front(), evaluate(y).front(), evaluate(z).front()};
  };
  std::array<int64_t, 3> sizes{typicalSize, 1, 1};
  if (auto launch = dyn_cast<gpu::LaunchOp>(kernel.op))
    sizes = sizeOf(launch);
  else if (!kernel.launches.empty())
    sizes = sizeOf(kernel.launches.front());
  else if (auto known = cast<gpu::GPUFuncOp>(kernel.op).getKnownBlockSize())
    llvm::copy(known->take_front(sizes.size()), sizes.begin());
  for (int64_t &size : sizes)
    size = std::clamp<int64_t>(size, 1, typicalSize);
  return sizes;
}

LaneValues LaneEvaluator::evaluate(OpFoldResult value) {
  if (auto constant = dyn_cast<Attribute>(value))
    return uniform(getConstantIntValue(constant).value_or(0));
  auto variable = cast<Value>(value);
  if (auto [entry, isNew] = cache.try_emplace(variable, uniform(0)); !isNew)
    return entry->second;
  auto argument = dyn_cast<BlockArgument>(variable);
  LaneValues values =
      argument ? evaluateArgument(argument) : evaluateResult(cast<OpResult>(variable));
  return cache[variable] = values;
}

LaneValues LaneEvaluator::evaluate(const AffineValueMap &map, unsigned result) {
  Builder builder(map.getAffineMap().getContext());
  AffineMap slice = map.getAffineMap().getSliceMap(result, 1);
  if (auto dimension = dyn_cast<AffineDimExpr>(slice.getResult(0)))
    return evaluate(map.getOperand(dimension.getPosition()));
  auto operands =
      llvm::map_to_vector(map.getOperands(), [&](Value operand) { return evaluate(operand); });
  LaneValues values = uniform(0);
  for (auto [lane, value] : llvm::enumerate(values)) {
    SmallVector<Attribute> constants;
    for (const LaneValues &operand : operands)
      constants.push_back(builder.getIndexAttr(operand[lane]));
    if (SmallVector<Attribute> folded; succeeded(slice.constantFold(constants, folded)))
      value = cast<IntegerAttr>(folded.front()).getInt();
  }
  return values;
}

LaneValues LaneEvaluator::evaluateArgument(BlockArgument argument) {
  Operation *owner = ownerOpOf(argument);
  if (auto launch = dyn_cast<gpu::LaunchOp>(owner)) {
    auto asArray = [](gpu::KernelDim3 ids) { return std::array{ids.x, ids.y, ids.z}; };
    for (int at : {0, 1, 2}) {
      if (argument == asArray(launch.getThreadIds())[at])
        return threadIds[at];
      if (argument == asArray(launch.getBlockSize())[at])
        return uniform(blockSize[at]);
      if (argument == asArray(launch.getGridSize())[at])
        return evaluate(asArray(launch.getGridSizeOperandValues())[at]);
    }
  }
  if (asFunctionArgument(argument)) {
    if (owner != kernel.op || kernel.launches.empty())
      return uniform(typicalSize);
    gpu::LaunchFuncOp launch = kernel.launches.front();
    return evaluate(launch.getKernelOperand(argument.getArgNumber()));
  }
  for (const LoopDimension &dimension : loopDimensionsOf(owner))
    if (dimension.index == argument)
      return evaluate(dimension.lower);
  auto loop = dyn_cast<LoopLikeOpInterface>(owner);
  OpOperand *init = loop ? loop.getTiedLoopInit(argument) : nullptr;
  return init ? evaluate(init->get()) : uniform(0);
}

LaneValues LaneEvaluator::evaluateResult(OpResult result) {
  return TypeSwitch<Operation *, LaneValues>(result.getOwner())
      .Case<gpu::ThreadIdOp, gpu::GlobalIdOp>(
          [&](auto id) { return threadIds[llvm::to_underlying(id.getDimension())]; })
      .Case([&](gpu::BlockDimOp size) {
        return uniform(blockSize[llvm::to_underlying(size.getDimension())]);
      })
      .Case([&](gpu::GridDimOp) { return uniform(typicalSize); })
      .Case([&](gpu::SubgroupSizeOp) { return uniform(lanes); })
      .Case([&](gpu::LaneIdOp) { return llvm::to_vector<0>(llvm::seq<int64_t>(lanes)); })
      .Default([&](Operation *op) {
        bool isSize = isa<memref::DimOp>(op) || !kernel.op->isProperAncestor(op);
        LaneValues values = uniform(isSize ? typicalSize : 0);
        if (op->getNumRegions() > 0 || !isMemoryEffectFree(op))
          return values;
        bool isSameInAll = llvm::all_of(op->getOperands(), [&](Value operand) {
          return !operand.getType().isIntOrIndex() || llvm::all_equal(evaluate(operand));
        });
        for (auto [lane, value] : llvm::enumerate(values))
          value = isSameInAll && lane > 0 ? values[0] : foldInLane(result, lane).value_or(value);
        return values;
      });
}

std::optional<int64_t> LaneEvaluator::foldInLane(OpResult result, size_t lane) {
  auto constantFor = [&](Value operand) -> Attribute {
    Type type = operand.getType();
    if (!type.isIntOrIndex())
      return {};
    unsigned bits = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
    return IntegerAttr::get(type, APInt(64, evaluate(operand)[lane]).sextOrTrunc(bits));
  };
  // A folder may rewrite its op in place, and give results only when it is called again.
  OwningOpRef<Operation *> copy = result.getOwner()->clone();
  SmallVector<OpFoldResult> folded;
  for (int attempt = 0; attempt < 3 && folded.empty(); ++attempt)
    if (failed(copy->fold(llvm::map_to_vector(copy->getOperands(), constantFor), folded)))
      break;
  if (folded.empty())
    return std::nullopt;
  return evaluate(folded[result.getResultNumber()])[lane];
}

} // namespace passlight::compiler
