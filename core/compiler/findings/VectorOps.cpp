// AbstractInterpreter's handling of vector transfers and masked accesses.

#include "core/compiler/analysis/Copies.h"
#include "core/compiler/findings/AbstractInterpreter.h"

namespace passlight::compiler {

/// Interprets a transfer. With a minor identity map it accesses a box, clipped to the buffer.
void AbstractInterpreter::accessVector(VectorTransferOpInterface transfer) {
  makeUnknown(transfer->getResults());
  AccessMode mode = AccessMode::Write;
  if (isa<vector::TransferReadOp>(transfer))
    mode = isPartOfCopy(transfer) ? AccessMode::CopyRead : AccessMode::Read;
  std::shared_ptr<const View> whole = valueOf(transfer.getBase()).view;
  if (!whole)
    return;
  View box = *whole;
  SmallVector<Scalar, 4> indices = scalarsOf(transfer.getIndices());
  VectorType type = transfer.getVectorType();
  bool isExact =
      box.hasKnownLayout && box.hasKnownSizes() && !transfer.getMask() && !type.isScalable() &&
      transfer.getPermutationMap().isMinorIdentity() && indices.size() == box.sizes.size() &&
      getElementTypeOrSelf(transfer.getBase()) == type.getElementType() && allKnown(indices);
  if (!isExact) {
    auto speculating = beginSpeculationIf(/*isUncertain=*/true);
    return accessView(transfer, box, mode, /*coversView=*/false);
  }
  for (auto [dimension, index] : llvm::enumerate(indices)) {
    int64_t along = static_cast<int64_t>(dimension) - (std::ssize(indices) - type.getRank());
    int64_t length = along < 0 ? 1 : type.getDimSize(along);
    if (along >= 0 && !transfer.isDimInBounds(along))
      length = std::clamp<int64_t>(box.extents[dimension] - index.value, 0, length);
    box.offset += index.value * box.strides[dimension];
    box.extents[dimension] = length;
    box.sizes[dimension] = {length};
  }
  accessView(transfer, box, mode, /*coversView=*/true);
}

/// Accesses each active lane, at `offsets` or contiguously. Returns false if a lane is unknown.
bool AbstractInterpreter::accessLanes(Operation *op, Value buffer, ValueRange indices, Value mask,
                                      Value offsets) {
  if (cast<VectorType>(mask.getType()).getRank() != 1)
    return false;
  std::optional<SmallVector<int64_t>> maskLanes = lanesOf(mask);
  std::optional<SmallVector<int64_t>> offsetLanes = offsets ? lanesOf(offsets) : maskLanes;
  SmallVector<Scalar, 4> start = scalarsOf(indices);
  if (!maskLanes || !offsetLanes || start.empty() || !start.back().isKnown() ||
      !isa<MemRefType>(buffer.getType()))
    return false;
  for (auto [lane, isActive, offset] : llvm::enumerate(*maskLanes, *offsetLanes)) {
    SmallVector<Scalar, 4> place = start;
    place.back().value += offsets ? offset : static_cast<int64_t>(lane);
    if (isActive)
      accessElements(op, buffer, place,
                     op->getNumResults() > 0 ? AccessMode::Read : AccessMode::Write);
  }
  makeUnknown(op->getResults());
  return true;
}

} // namespace passlight::compiler
