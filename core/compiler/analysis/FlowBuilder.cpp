#include "core/compiler/analysis/Aliasing.h"
#include "core/compiler/analysis/CalleeEffects.h"
#include "core/compiler/analysis/Copies.h"
#include "core/compiler/analysis/GraphNodes.h"
#include "core/compiler/analysis/MemoryReports.h"

#include "mlir/Dialect/Affine/Analysis/LoopAnalysis.h"

namespace passlight::compiler {
namespace {

/// Returns how often the op runs its regions, or dynamicSize. A branch counts as taken.
int64_t executionCountOf(Operation *op) {
  if (auto loop = dyn_cast<affine::AffineForOp>(op))
    return static_cast<int64_t>(affine::getConstantTripCount(loop).value_or(dynamicSize));
  auto loop = dyn_cast<LoopLikeOpInterface>(op);
  if (!loop)
    return 1;
  std::optional<SmallVector<int64_t>> lowers, uppers, steps;
  if (auto parallel = dyn_cast<affine::AffineParallelOp>(op)) {
    lowers.emplace(parallel.getNumDims(), 0);
    uppers = parallel.getConstantRanges();
    steps = parallel.getSteps();
  } else if (loop.getLoopSteps() && loop.getLoopLowerBounds() && loop.getLoopUpperBounds()) {
    lowers = getConstantIntValues(*loop.getLoopLowerBounds());
    uppers = getConstantIntValues(*loop.getLoopUpperBounds());
    steps = getConstantIntValues(*loop.getLoopSteps());
  }
  if (!lowers || !uppers || !steps || steps->empty())
    return dynamicSize;
  int64_t count = 1;
  for (auto [lower, upper, step] : llvm::zip(*lowers, *uppers, *steps))
    if (step <= 0 ||
        llvm::MulOverflow(count, std::max<int64_t>(llvm::divideCeilSigned(upper - lower, step), 0),
                          count))
      return dynamicSize;
  return count;
}

void dropRepeats(std::vector<int> &indices) {
  llvm::SmallSetVector<int, 8> firsts(indices.begin(), indices.end());
  indices.assign(firsts.begin(), firsts.end());
}

class FlowBuilder {
public:
  FlowBuilder(FunctionOpInterface function, CalleeEffects &callees, AsmState &names,
              PlaceLookup placeOf)
      : function(function), analysis(function, callees.getSymbols()), callees(callees),
        names(names), placeOf(placeOf), flow{qualifiedNameOf(function)} {}

  FunctionFlow build() {
    for (Value argument : llvm::make_filter_range(function.getArguments(), isBuffer))
      indexOf(argument);
    addRegions(function, 1);
    int last = std::max(stepCount() - 1, 0);
    for (FlowBuffer &buffer : flow.buffers) {
      buffer.firstStep = std::min(buffer.firstStep, last);
      buffer.lastStep = std::clamp(buffer.lastStep, buffer.firstStep, last);
    }
    for (FlowStep &step : flow.steps) {
      dropRepeats(step.reads);
      dropRepeats(step.writes);
    }
    addViews();
    return std::move(flow);
  }

private:
  int stepCount() const { return static_cast<int>(flow.steps.size()); }

  /// Returns a key that identifies a buffer or a step across stages, by its source line.
  std::string keyFor(OpPlace place, const Twine &role) {
    std::string key = (Twine(place.sourceLine) + " " + role).str();
    return key + " " + std::to_string(keyCounts[key]++);
  }

  /// Adds a buffer that lives from the next step to the function's end, unless endLife() is called.
  FlowBuffer &addBuffer(const GraphNode &node, MemorySpace space, Operation *op, StringRef role) {
    OpPlace place = placeOf(op);
    // Lowering flattens workgroup buffers, and leaves them only their size.
    std::string key =
        keyFor(place, space == MemorySpace::Workgroup ? std::to_string(node.bytes) : role.str());
    return flow.buffers.emplace_back(
        FlowBuffer{key, node.label, node.detail, space, node.bytes, place, stepCount(), INT_MAX});
  }

  int indexOf(Value root) {
    auto [entry, isNew] = indices.try_emplace(root, flow.buffers.size());
    if (!isNew)
      return entry->second;
    GraphNode node = describeBuffer(root, analysis, names);
    BlockArgument argument = asFunctionArgument(root);
    bool isGlobal = root.getDefiningOp<memref::GetGlobalOp>();
    std::string role = argument   ? "argument " + std::to_string(argument.getArgNumber())
                       : isGlobal ? node.label
                                  : node.detail;
    bool isInKernel = root.getParentRegion()->getParentOfType<gpu::LaunchOp>();
    FlowBuffer &buffer = addBuffer(node, memorySpaceOf(root, isInKernel), ownerOpOf(root), role);
    buffer.argument = argument ? static_cast<int>(argument.getArgNumber()) : -1;
    buffer.isOwn = isFresh(root) || isAttribution(root);
    buffer.firstStep = isGlobal ? 0 : buffer.firstStep;
    return entry->second;
  }

  void endLife(int index) { flow.buffers[index].lastStep = stepCount() - 1; }

  void addRegions(Operation *parent, int64_t repeats) {
    for (Region &region : parent->getRegions())
      for (Operation &op : region.getOps())
        addOp(&op, repeats);
  }

  void addOp(Operation *op, int64_t repeats) {
    auto isSeparateStep = [](Operation *inner) {
      return isLaunch(inner) || copyOperandsOf(inner) ||
             isa<memref::AllocOp, gpu::AllocOp, gpu::MemsetOp>(inner);
    };
    if (!isLaunch(op) && findOpIn(op, isSeparateStep)) {
      int64_t count = executionCountOf(op);
      bool isKnown = count >= 0 && repeats >= 0 && !llvm::MulOverflow(count, repeats, count);
      return addRegions(op, isKnown ? count : dynamicSize);
    }
    if (isa<memref::DeallocOp, gpu::DeallocOp>(op))
      return addFree(op);
    FlowStep step{.place = placeOf(op), .repeats = repeats};
    size_t buffersBefore = flow.buffers.size();
    addAccesses(op, step);
    if (isLaunch(op) || !step.reads.empty() || !step.writes.empty())
      addStep(op, std::move(step));
    // Buffers that a kernel or a loop nest allocates for itself end with it.
    for (size_t index = buffersBefore; index < flow.buffers.size(); ++index)
      if (flow.buffers[index].isOwn && (isLaunch(op) || op->getNumRegions() > 0))
        endLife(static_cast<int>(index));
  }

  void addFree(Operation *op) {
    for (Value root : analysis.rootsOf(accessesOf(op).front().buffer)) {
      if (isDmaTag(root))
        continue;
      int index = indexOf(root);
      endLife(index);
      flow.buffers[index].isFreed = true;
      flow.buffers[index].otherLines.push_back(placeOf(op).line);
    }
  }

  void addAccesses(Operation *root, FlowStep &step) {
    auto add = [&](std::vector<int> &list, Value buffer) {
      for (Value each : analysis.rootsOf(buffer))
        if (!isDmaTag(each))
          list.push_back(indexOf(each));
    };
    root->walk<WalkOrder::PreOrder>([&](Operation *op) {
      for (Value result : op->getResults())
        if (isBuffer(result) && analysis.sourcesOf(result).empty() && !isDmaTag(result))
          indexOf(analysis.rootsOf(result).front());
      for (const Access &access : callees.accessesOf(op)) {
        if (access.effects.reads)
          add(step.reads, access.buffer);
        if (access.effects.writes)
          add(step.writes, access.buffer);
      }
    });
  }

  /// Returns the first and the last line of the op in the listing.
  std::pair<int, int> linesOf(Operation *root) const {
    int last = 0;
    root->walk([&](Operation *op) { last = std::max(last, placeOf(op).line); });
    return {placeOf(root).line, last};
  }

  /// Adds the step, or merges a single load or store into the step of those before it.
  void addStep(Operation *op, FlowStep step) {
    bool isMergeable = isSingleAccess(op) && !copyOperandsOf(op);
    if (isMergeable && op->getBlock() == blockOfSingleAccesses) {
      FlowStep &last = flow.steps.back();
      last.lineRanges.push_back(linesOf(op));
      llvm::append_range(last.reads, step.reads);
      llvm::append_range(last.writes, step.writes);
      return;
    }
    blockOfSingleAccesses = isMergeable ? op->getBlock() : nullptr;
    step.lineRanges = {linesOf(op)};
    if (auto ends = copyOperandsOf(op)) {
      step.kind = StepKind::Copy;
      step.name = op->getName().getStringRef();
      step.bytes = bytesCopiedBy(op);
      for (Value end : {ends->first, ends->second}) {
        int64_t size = staticBytesOf(end.getType());
        if (size >= 0 && (step.bytes < 0 || (step.mayMoveLess && size < step.bytes)))
          std::tie(step.bytes, step.mayMoveLess) = std::pair(size, true);
      }
      const FlowBuffer &source = flow.buffers[step.reads.front()];
      step.key = keyFor(step.place, "copy " + source.type + " " + nameOf(laneOf(source.space)));
    } else {
      GraphNode node = describeCode(op, function);
      step.kind = isLaunch(op)             ? StepKind::Kernel
                  : isa<gpu::MemsetOp>(op) ? StepKind::Fill
                                           : StepKind::HostCode;
      step.name = isMergeable ? "loads and stores" : node.label;
      step.detail = node.detail;
      step.key = keyFor(step.place, "code");
    }
    if (auto launch = dyn_cast<gpu::LaunchFuncOp>(op))
      followIntoKernel(launch, step);
    flow.steps.push_back(std::move(step));
  }

  void followIntoKernel(gpu::LaunchFuncOp launch, FlowStep &step) {
    SymbolTableCollection &symbols = callees.getSymbols();
    auto kernel = symbols.lookupNearestSymbolFrom<FunctionOpInterface>(launch, launch.getKernel());
    if (!kernel || kernel.isExternal())
      return;
    step.lineRanges.push_back(linesOf(kernel));
    auto add = [&](const GraphNode &node, MemorySpace space) {
      addBuffer(node, space, launch, node.detail).isOwn = true;
      step.reads.push_back(static_cast<int>(flow.buffers.size()) - 1);
      step.writes.push_back(step.reads.back());
    };
    auto addFlat = [&](const std::string &label, int64_t count, Type element) {
      if (!MemRefType::isValidElementType(element))
        element = IntegerType::get(element.getContext(), DataLayout().getTypeSizeInBits(element));
      auto flat = MemRefType::get(count, element);
      add({.label = label, .detail = shapeOf(flat), .bytes = staticBytesOf(flat)},
          MemorySpace::Workgroup);
    };
    StringRef attribution = LLVM::LLVMDialect::WorkgroupAttributionAttrHelper::getNameStr();
    for (auto [at, argument] : llvm::enumerate(kernel.getArguments())) {
      GraphNode node = describeBuffer(argument, analysis, names);
      if (isAttribution(argument))
        add(node, memorySpaceOf(argument, true));
      else if (auto flat = kernel.getArgAttrOfType<LLVM::WorkgroupAttributionAttr>(at, attribution))
        addFlat(node.label, flat.getNumElements().getInt(), flat.getElementType().getValue());
    }
    kernel.walk([&](Operation *op) {
      if (isa<memref::AllocOp, memref::AllocaOp>(op))
        add(describeBuffer(op->getResult(0), analysis, names),
            memorySpaceOf(op->getResult(0), true));
    });
    // Lowering to NVVM turns workgroup buffers into globals.
    kernel.walk([&](LLVM::AddressOfOp address) {
      auto global =
          symbols.lookupNearestSymbolFrom<LLVM::GlobalOp>(address, address.getGlobalNameAttr());
      auto array = global ? dyn_cast<LLVM::LLVMArrayType>(global.getType()) : nullptr;
      if (array && global.getSymName().starts_with("__wg_"))
        addFlat(printedNameOf(address, names), static_cast<int64_t>(array.getNumElements()),
                array.getElementType());
    });
  }

  void addAliases(ArrayRef<Value> buffers, bool skipsDisjoint) {
    constexpr size_t maxCompared = 12;
    auto labelOf = [&](Value buffer) { return describeBuffer(buffer, analysis, names).label; };
    buffers = buffers.take_front(maxCompared);
    for (auto [at, first] : llvm::enumerate(buffers)) {
      for (Value second : buffers.drop_front(at + 1)) {
        auto [kind, reason] = explainAliasing(first, second, analysis);
        if (!skipsDisjoint || kind != AliasKind::Disjoint)
          flow.aliases.push_back({labelOf(first), labelOf(second), kind, std::move(reason)});
      }
    }
  }

  void addViews() {
    std::vector<SmallVector<Value>> viewsByRoot(flow.buffers.size());
    auto add = [&](Value view) {
      // A base buffer stands for a pointer, and has no range.
      if (!isBuffer(view) || analysis.sourcesOf(view).empty() ||
          view.getDefiningOp<memref::ExtractStridedMetadataOp>())
        return;
      for (Value root : analysis.rootsOf(view)) {
        if (!indices.contains(root))
          continue;
        ByteRange range = byteRangeOf(view);
        GraphNode node = describeBuffer(view, analysis, names);
        flow.buffers[indices[root]].views.push_back(
            {node.label, node.detail, placeOf(ownerOpOf(view)),
             analysis.sourcesOf(range.base).empty() ? range.offset : dynamicSize, range.span});
        viewsByRoot[indices[root]].push_back(view);
      }
    };
    function->walk<WalkOrder::PreOrder>([&](Block *block) {
      llvm::for_each(block->getArguments(), add);
      for (Operation &op : *block)
        llvm::for_each(op.getResults(), add);
    });
    for (ArrayRef<Value> views : viewsByRoot)
      addAliases(views, /*skipsDisjoint=*/false);
    SmallVector<Value> outside;
    for (auto [root, index] : indices)
      if (!flow.buffers[index].isOwn)
        outside.push_back(root);
    addAliases(outside, /*skipsDisjoint=*/true);
  }

  FunctionOpInterface function;
  BufferAnalysis analysis;
  CalleeEffects &callees;
  AsmState &names;
  PlaceLookup placeOf;
  FunctionFlow flow;
  llvm::MapVector<Value, int> indices;
  llvm::StringMap<int> keyCounts;
  /// The block of the last step, if that step consists of single loads and stores.
  Block *blockOfSingleAccesses = nullptr;
};

} // namespace

std::vector<FunctionFlow> describeFlows(ModuleOp module, AsmState &names, PlaceLookup placeOf) {
  std::vector<FunctionFlow> flows;
  CalleeEffects callees;
  module.walk<WalkOrder::PreOrder>([&](FunctionOpInterface function) {
    if (!function.isExternal() && !function->getParentOfType<gpu::GPUModuleOp>())
      if (FunctionFlow flow = FlowBuilder(function, callees, names, placeOf).build();
          !flow.buffers.empty())
        flows.push_back(std::move(flow));
    return WalkResult::skip();
  });
  return flows;
}

} // namespace passlight::compiler
