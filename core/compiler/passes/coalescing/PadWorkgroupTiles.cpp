// Pads the rows of workgroup buffers, so that the elements of a column lie in different banks.
//
//   workgroup(%tile : memref<32x32xf32>)          workgroup(%padded : memref<32x33xf32>)
//     memref.load %tile[%tx, %ty]            =>     %tile = memref.subview %padded[0, 0] [32, 32]
//                                                   memref.load %tile[%tx, %ty]

#include "core/compiler/passes/Passes.h"
#include "core/compiler/passes/coalescing/AccessModel.h"
#include "core/compiler/passes/coalescing/RowPadding.h"

#include <map>

namespace passlight::compiler {

#define GEN_PASS_DEF_PADWORKGROUPTILES
#include "core/compiler/passes/Passes.h.inc"

namespace {

bool isPaddable(Value buffer) {
  auto type = dyn_cast<MemRefType>(buffer.getType());
  return type && type.getRank() >= 2 && staticBytesOf(type) > 0 && type.getLayout().isIdentity() &&
         !buffer.getDefiningOp<memref::GetGlobalOp>();
}

/// Returns the printed names of the buffers, which change once a view is added.
DenseMap<Value, std::string> nameWorkgroupBuffers(ArrayRef<Kernel> kernels) {
  DenseMap<Value, std::string> names;
  std::map<Operation *, ValueNames> byFunction;
  for (const Kernel &kernel : kernels) {
    Operation *function = kernel.op;
    while (!function->hasTrait<OpTrait::IsIsolatedFromAbove>())
      function = function->getParentOp();
    for (Value buffer : kernel.workgroupBuffers())
      names[buffer] = byFunction.try_emplace(function, function).first->second.of(buffer);
  }
  return names;
}

/// What a padding costs and gains, for buffers that are padded together.
class PaddingCosts {
public:
  PaddingCosts(const RowPadding &padding, ArrayRef<SubgroupAccess> all, const TargetInfo &target)
      : target(target) {
    auto type = cast<MemRefType>(padding.buffers().front().getType());
    elementBytes = *elementBytesOf(type.getElementType());
    rowBytes = type.getShape().back() * elementBytes;
    rows = type.getNumElements() / type.getShape().back() * std::ssize(padding.buffers());
    int64_t alignment = padding.declaredAlignment();
    for (const SubgroupAccess &access : all) {
      if (!llvm::is_contained(padding.buffers(), access.root))
        continue;
      accesses.push_back(access);
      int64_t bytes = access.lanes.front().bytes;
      alignment = std::max(alignment, std::gcd(bytes, std::gcd(rowBytes, maxAccessBytes)));
    }
    step = alignment / std::gcd(alignment, elementBytes);
  }

  int64_t bytesFor(int64_t elements) const {
    return std::min<uint64_t>(llvm::SaturatingMultiply<uint64_t>(rows, elements * elementBytes),
                              INT64_MAX);
  }

  double passesWith(int64_t elements) const {
    double passes = 0;
    for (SubgroupAccess access : accesses) {
      for (LaneAccess &lane : access.lanes)
        lane.address += lane.address / rowBytes * elements * elementBytes;
      passes += bankPassesOf(access, target);
    }
    return passes;
  }

  /// Returns the least padding with the fewest passes among those that take at most `room` bytes.
  int64_t bestWithin(int64_t room) const {
    int64_t best = 0;
    double fewest = passesWith(0);
    // A padding of all banks puts each row in the same banks as none does.
    for (int64_t elements = step;
         elements * elementBytes < target.banks * bankBytes && bytesFor(elements) <= room;
         elements += step) {
      if (double passes = passesWith(elements); passes < fewest) {
        best = elements;
        fewest = passes;
      }
    }
    return best;
  }

private:
  TargetInfo target;
  SmallVector<SubgroupAccess> accesses;
  int64_t elementBytes = 0;
  int64_t rowBytes = 0;
  int64_t rows = 0;
  /// Only multiples of this many elements keep the vector accesses aligned.
  int64_t step = 1;
};

struct PadWorkgroupTiles : impl::PadWorkgroupTilesBase<PadWorkgroupTiles> {
  using Base::Base;

  void runOnOperation() override {
    budget = workgroupBudgetAt(getOperation());
    SmallVector<Kernel> kernels = findKernels(getOperation());
    DenseMap<Value, std::string> names = nameWorkgroupBuffers(kernels);
    for (const Kernel &kernel : kernels)
      padIn(kernel, names);
  }

private:
  void padIn(const Kernel &kernel, const DenseMap<Value, std::string> &names) {
    auto paddable = llvm::filter_to_vector(kernel.workgroupBuffers(), isPaddable);
    if (paddable.empty())
      return;
    SmallVector<SubgroupAccess> accesses = sampleAccesses(kernel);

    DenseSet<Value> done;
    for (Value buffer : paddable) {
      if (done.contains(buffer))
        continue;
      RowPadding padding(buffer, paddable);
      done.insert_range(padding.buffers());
      auto nameOf = [&](Value each) { return names.lookup(each); };
      std::string subject = llvm::join(llvm::map_range(padding.buffers(), nameOf), " and ") +
                            (padding.buffers().size() > 1 ? " are" : " is");
      PaddingCosts costs(padding, accesses, modelledTargetOf(kernel.op));
      if (Obstacle obstacle = pad(kernel, padding, costs, subject))
        obstacle.report(kernel.op->getLoc(), subject + " not padded");
    }
  }

  Obstacle pad(const Kernel &kernel, RowPadding &padding, const PaddingCosts &costs,
               const std::string &subject) {
    if (padding.obstacle())
      return padding.obstacle();
    if (elements > 0 && padding.isPadded())
      return {"its rows have padding already"};
    int64_t room = std::max<int64_t>(budget - kernel.workgroupBytes(), 0);
    int64_t chosen = elements > 0 ? elements.getValue() : costs.bestWithin(room);
    chosen = chosen > 0 ? chosen : costs.bestWithin(INT64_MAX);
    if (chosen == 0)
      return {"no padding gives it fewer bank conflicts"};
    if (costs.bytesFor(chosen) > room)
      return Obstacle::overBudget("the padding takes", costs.bytesFor(chosen), room);
    if (Obstacle obstacle = padding.apply(chosen))
      return obstacle;
    emitRemark(kernel.op->getLoc())
        << subject << " padded to "
        << describeShape(cast<MemRefType>(padding.buffers().front().getType()).getShape())
        << ": a subgroup's accesses take " << describeCost(costs.passesWith(chosen))
        << " passes over the banks instead of " << describeCost(costs.passesWith(0));
    return {};
  }

  int64_t budget = 0;
};

} // namespace
} // namespace passlight::compiler
