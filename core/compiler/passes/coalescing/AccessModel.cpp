#include "core/compiler/passes/coalescing/AccessModel.h"

#include "core/compiler/analysis/Buffers.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "llvm/Support/FormatVariadic.h"

namespace passlight::compiler {
namespace {

int64_t sizeOrGuess(int64_t size) { return ShapedType::isDynamic(size) ? typicalSize : size; }

double elementsOrGuess(ArrayRef<int64_t> shape) {
  double elements = 1;
  for (int64_t size : shape)
    elements *= sizeOrGuess(size);
  return elements;
}

/// Where a view's elements are in its root. The numbers count elements, and are unsigned so that
/// they may wrap around.
struct SampledView {
  Value root;
  SmallVector<uint64_t, 0> offsets;
  SmallVector<uint64_t> strides;

  void advance(const LaneValues &indices, uint64_t stride) {
    for (auto [offset, index] : llvm::zip(offsets, indices))
      offset += index * stride;
  }
};

/// Returns the type's strides. Those that it leaves open are taken to be row-major.
SmallVector<uint64_t> stridesOrGuess(MemRefType type) {
  SmallVector<int64_t> known(type.getRank(), ShapedType::kDynamic);
  if (type.isStrided())
    known = type.getStridesAndOffset().first;
  SmallVector<uint64_t> strides(type.getRank());
  uint64_t next = llvm::is_contained(known, 1) ? typicalSize : 1;
  for (int64_t at = type.getRank(); at-- > 0;) {
    strides[at] = ShapedType::isDynamic(known[at]) ? next : known[at];
    next = strides[at] * sizeOrGuess(type.getDimSize(at));
  }
  return strides;
}

/// Returns the extent along each of the buffer's dimensions of what one lane accesses.
SmallVector<int64_t> footprintOf(Operation *op, int64_t rank) {
  SmallVector<int64_t> extents(rank, 1);
  if (auto transfer = dyn_cast<VectorTransferOpInterface>(op))
    return transfer.getTransferChunkAccessed();
  if (VectorType type = contiguousVectorOf(op))
    for (auto [extent, size] : llvm::zip(llvm::reverse(extents), llvm::reverse(type.getShape())))
      extent = size;
  return extents;
}

AccessType kindOfAccess(Operation *op, Value buffer) {
  if (isa<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(op))
    return AccessType::Atomic;
  return hasEffect<MemoryEffects::Write>(op, buffer) ? AccessType::Store : AccessType::Load;
}

class AccessSampler {
public:
  AccessSampler(const Kernel &kernel, LaneAxis axis)
      : evaluator(kernel, modelledTargetOf(kernel.op).subgroupSize, axis) {
    visit(kernel.body(), {llvm::BitVector(evaluator.laneCount(), true)});
  }

  SmallVector<SubgroupAccess> accesses;

private:
  /// Which lanes reach an op, and how often.
  struct Execution {
    llvm::BitVector active;
    double count = 1;

    /// Leaves only the lanes that pass the test. If none does, the sample says nothing of the
    /// subgroups that get there, and all lanes stay.
    void narrow(function_ref<bool(size_t)> passes) {
      llvm::BitVector rest = active;
      for (size_t lane : active.set_bits())
        rest[lane] = passes(lane);
      if (rest.any())
        active = rest;
    }
  };

  void visit(Region &region, const Execution &execution) {
    for (Operation &op : region.getOps()) {
      if (std::optional<Subscripted> access = subscriptedBy(&op))
        addSubscripted(&op, *access, execution);
      else if (isa<linalg::LinalgOp, memref::CopyOp>(op))
        addWholeOperands(&op, execution);
      for (Region &inner : op.getRegions())
        visit(inner, enter(inner, execution));
    }
  }

  Execution enter(Region &region, Execution execution) {
    if (auto choice = dyn_cast<scf::IfOp>(region.getParentOp())) {
      LaneValues holds = evaluator.evaluate(choice.getCondition());
      bool isThen = &region == &choice.getThenRegion();
      execution.narrow([&](size_t lane) { return (holds[lane] != 0) == isThen; });
    }
    for (const LoopDimension &loop : loopDimensionsOf(region.getParentOp())) {
      LaneValues lower = evaluator.evaluate(loop.lower);
      LaneValues upper = evaluator.evaluate(loop.upper);
      double step = std::max<int64_t>(evaluator.evaluate(loop.step).front(), 1);
      double length = static_cast<double>(upper.front()) - static_cast<double>(lower.front());
      execution.count *= std::max(std::ceil(length / step), 1.0);
      execution.narrow([&](size_t lane) { return lower[lane] < upper[lane]; });
    }
    return execution;
  }

  void addSubscripted(Operation *op, const Subscripted &access, Execution execution) {
    SampledView view = sampleView(access.buffer);
    int64_t consecutive = 1;
    for (auto [at, extent] : llvm::enumerate(footprintOf(op, view.strides.size()))) {
      view.advance(evaluator.evaluate(access.subscripts, at), view.strides[at]);
      if (view.strides[at] == 1)
        consecutive *= extent;
      else
        execution.count *= extent;
    }
    add(op, access.buffer, view, consecutive, execution);
  }

  /// Adds the accesses of an op that becomes loops, in which each lane walks through its operands.
  void addWholeOperands(Operation *op, const Execution &execution) {
    auto isRanked = [](Value operand) { return isa<MemRefType>(operand.getType()); };
    auto structured = dyn_cast<linalg::LinalgOp>(op);
    for (Value buffer : llvm::make_filter_range(op->getOperands(), isRanked)) {
      ArrayRef<int64_t> shape = cast<MemRefType>(buffer.getType()).getShape();
      double count =
          structured ? elementsOrGuess(structured.getStaticLoopRanges()) : elementsOrGuess(shape);
      add(op, buffer, sampleView(buffer), 1, {execution.active, execution.count * count});
    }
  }

  void add(Operation *op, Value buffer, const SampledView &view, int64_t consecutive,
           const Execution &execution) {
    int64_t elementBytes = elementBytesOf(getElementTypeOrSelf(buffer)).value_or(0);
    if (elementBytes == 0)
      return;
    // An index that is out of bounds in the sample must still give an address that is not negative.
    constexpr uint64_t addressLimit = uint64_t{1} << 40;
    int bytes = std::min<int64_t>(elementBytes * consecutive, maxAccessBytes);
    SubgroupAccess &access = accesses.emplace_back();
    access.root = view.root;
    access.kind = kindOfAccess(op, buffer);
    access.count = execution.count * llvm::divideCeil(elementBytes * consecutive, bytes);
    for (int lane : execution.active.set_bits())
      access.lanes.emplace_back(lane, bytes, view.offsets[lane] * elementBytes % addressLimit);
  }

  SampledView sampleView(Value buffer) {
    if (auto choice = buffer.getDefiningOp<arith::SelectOp>())
      return sampleView(choice.getTrueValue());
    Value source = viewSourceOf(buffer);
    SampledView view =
        source ? sampleView(source)
               : SampledView{buffer, SmallVector<uint64_t, 0>(evaluator.laneCount(), 0)};
    auto type = dyn_cast<MemRefType>(buffer.getType());
    if (auto part = buffer.getDefiningOp<memref::SubViewOp>()) {
      llvm::SmallBitVector dropped = part.getDroppedDims();
      SmallVector<uint64_t> strides;
      for (auto [at, stride] : llvm::enumerate(view.strides)) {
        view.advance(evaluator.evaluate(part.getMixedOffsets()[at]), stride);
        if (!dropped[at])
          strides.push_back(stride * evaluator.evaluate(part.getMixedStrides()[at]).front());
      }
      view.strides = strides;
    } else if (auto recast = buffer.getDefiningOp<memref::ReinterpretCastOp>()) {
      llvm::fill(view.offsets, 0);
      view.advance(evaluator.evaluate(recast.getMixedOffsets().front()), 1);
      view.strides.clear();
      for (OpFoldResult stride : recast.getMixedStrides())
        view.strides.push_back(evaluator.evaluate(stride).front());
    } else if (type && (!buffer.getDefiningOp<memref::CastOp>() ||
                        std::ssize(view.strides) != type.getRank())) {
      // A cast keeps its source's strides, which its own type may hide.
      view.strides = stridesOrGuess(type);
    }
    return view;
  }

  LaneEvaluator evaluator;
};

} // namespace

TargetInfo modelledTargetOf(Operation *op) {
  TargetInfo target = targetOf(op);
  return target.vendor == Vendor::None ? defaultChipOf(KernelFormat::Nvvm) : target;
}

SmallVector<SubgroupAccess> sampleAccesses(const Kernel &kernel, LaneAxis axis) {
  return AccessSampler(kernel, axis).accesses;
}

double transactionsOf(const SubgroupAccess &access, const TargetInfo &target) {
  std::vector<int64_t> touched;
  return access.count * countGlobalTransactions(target, access.lanes, touched).transactions;
}

double bankPassesOf(const SubgroupAccess &access, const TargetInfo &target) {
  return access.count * countBankPasses(target, access.lanes, access.kind).transactions;
}

std::string describeCost(double cost) { return llvm::formatv("{0:F0}", cost); }

} // namespace passlight::compiler
