// AbstractInterpreter's handling of loads, stores, copies and frees.

#include "core/compiler/analysis/Buffers.h"
#include "core/compiler/analysis/Copies.h"
#include "core/compiler/findings/AbstractInterpreter.h"
#include "core/compiler/findings/ParallelLoops.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace passlight::compiler {

void AbstractInterpreter::havoc(const AbstractValue &buffer) {
  if (!buffer.view)
    return;
  // Havocking a large buffer is slow, so it is charged to the budget.
  constexpr int log2BytesPerStep = 14;
  auto [begin, end] = buffer.view->byteRange();
  steps += (end - begin) >> log2BytesPerStep;
  Allocation *memory = buffer.view->memory;
  notify([=, this] { checker.havoc(*memory, begin, end - begin); });
}

void AbstractInterpreter::havocExposed() {
  startsTheProgram = false;
  notify([this] { checker.havocExposed(); });
  // Unknown code may also wait for the device.
  if (!kernel)
    checker.waits.waitForAll();
}

void AbstractInterpreter::markEscaped(const AbstractValue &buffer) {
  if (buffer.view)
    buffer.view->memory->isUntracked = buffer.view->memory->hasEscaped = true;
}

void AbstractInterpreter::havocEffectsOf(Operation *op) {
  const InterpreterContext::EffectSummary &summary = context.effectsOf(op);
  for (Value buffer : summary.written)
    havoc(valueOf(buffer));
  for (Value buffer : summary.freed)
    if (AbstractValue value = valueOf(buffer); value.view)
      value.view->memory->hasEscaped = true;
  if (summary.hasHiddenAccesses)
    havocExposed();
  if (summary.isAsync)
    notify([this] { kernel ? checker.waits.waitForDmas() : checker.waits.waitForAll(); });
  if (kernel)
    for (Operation *skipped : summary.convergentOps)
      kernel->arrivals[skipped].isExact = false;
}

/// Returns the contiguous ranges of an access or a copy. In a parallel region each element is
/// recorded, which is charged to the budget, and a view with too many elements gives nothing.
std::optional<SmallVector<CopyRange>> AbstractInterpreter::rangesToRecord(const View &from,
                                                                          const View &to) {
  constexpr int64_t maxElements = 1 << 18;
  constexpr int64_t elementsPerStep = 32;
  bool isInParallel = kernel || unknownsOutsideParallelism != notInParallelism;
  int64_t elements = isInParallel && from.hasKnownLayout ? llvm::product_of(from.extents) : 0;
  steps += std::min(elements, maxElements) / elementsPerStep;
  return elements <= maxElements ? copyRangesBetween(from, to) : std::nullopt;
}

void AbstractInterpreter::accessView(Operation *op, const View &view, AccessMode mode,
                                     bool coversView) {
  if (view.isEmpty())
    return;
  // With unknown sizes there may be no elements at all.
  bool mayBeEmpty = !view.hasKnownSizes() && (coversView || isSpeculative());
  auto speculating = speculate(mayBeEmpty ? Speculation::Full : Speculation::None);
  OpId id = context.idOf(op);
  Allocation *memory = view.memory;
  if (auto ranges = coversView ? rangesToRecord(view, view) : std::nullopt)
    return notify([=, this] {
      for (CopyRange range : *ranges)
        checker.access(*memory, range.from, range.bytes, mode, id);
    });
  context.noteCoverage(op, Coverage::Inexact);
  notify([=, this] { checker.accessAtUnknownOffset(*memory, mode, id); });
  if (writes(mode))
    havoc(asValue(view));
}

void AbstractInterpreter::accessElements(Operation *op, Value buffer, ArrayRef<Scalar> indices,
                                         AccessMode mode, int64_t count) {
  makeUnknown(op->getResults());
  std::shared_ptr<const View> view = valueOf(buffer).view;
  if (!view || view->sizes.size() != indices.size())
    return;
  OpId id = context.idOf(op);
  if (mode == AccessMode::Read || mode == AccessMode::Write)
    mode = accessModeOf(op, writes(mode));
  bool isScalar =
      isa<memref::LoadOp, memref::StoreOp, affine::AffineLoadOp, affine::AffineStoreOp>(op);
  bool hasKnownLayout = view->hasKnownLayout;
  int64_t position = 0;
  for (auto [dimension, index, size] : llvm::enumerate(indices, view->sizes)) {
    bool isOutside = index.isKnown() && size.isKnown() &&
                     static_cast<uint64_t>(index.value) >= static_cast<uint64_t>(size.value);
    if (isScalar && (isOutside || index == size))
      notify([=, this, along = static_cast<int64_t>(dimension), index = index, size = size] {
        if (isOutside)
          checker.reportIndex(context.nameOf(buffer), along, index.value, size.value, id);
        else
          checker.reportSizeAsIndex(context.nameOf(buffer), along, id);
      });
    int64_t length = dimension + 1 == indices.size() ? count : 1;
    hasKnownLayout =
        hasKnownLayout && index.isKnown() && llvm::isInt<40>(index.value) &&
        (size.isKnown() || (index.value >= 0 && index.value + length <= view->extents[dimension]));
    position += hasKnownLayout ? index.value * view->strides[dimension] : 0;
  }
  if (!hasKnownLayout)
    return accessView(op, *view, mode, /*coversView=*/false);
  int64_t offset = view->firstByte() + position * view->elementBytes;
  uint64_t version = view->memory->version;
  int64_t bytes = count * view->elementBytes;
  notify([=, this, memory = view->memory] { checker.access(*memory, offset, bytes, mode, id); });
  if (isScalar && getElementTypeOrSelf(buffer).isIntOrIndex())
    forwardStoredValue(op, *view, offset, version);
}

/// Forwards to a load the integer that a constant holds, or that the host has certainly stored.
void AbstractInterpreter::forwardStoredValue(Operation *op, const View &view, int64_t offset,
                                             uint64_t versionBefore) {
  Allocation &memory = *view.memory;
  bool isLoad = op->getNumResults() > 0;
  Value value = isLoad ? op->getResult(0) : op->getOperand(0);
  int64_t element = offset / view.elementBytes;
  if (view.contents && isLoad && offset >= 0 && element < view.contents.getNumElements() &&
      view.contents.getElementType() == value.getType())
    if (std::optional<int64_t> constant = view.contents.getValues<APInt>()[element].trySExtValue())
      at(value) = {{*constant}};
  if (kernel || memory.isUntracked || memory.hasEscaped || memory.mayAliasArguments ||
      view.elementBytes != memory.elementBytes)
    return;
  Stored &entry = stored[&memory];
  if (std::exchange(entry.version, memory.version) != versionBefore)
    entry.values.clear();
  if (!isLoad)
    entry.values[offset] = {value.getType(), isSpeculative() ? unknown() : scalarOf(value)};
  else if (auto [type, scalar] = entry.values.lookup(offset); type == value.getType())
    at(value) = {scalar};
}

void AbstractInterpreter::copy(Operation *op, const AbstractValue &from, const AbstractValue &to,
                               bool isTransfer) {
  makeUnknown(op->getResults());
  // Where the sizes differ, a copy uses those of its source.
  std::optional<View> target = to.view ? std::optional(*to.view) : std::nullopt;
  if (from.view && target && from.view->hasKnownSizes() && target->hasKnownSizes() &&
      from.view->extents.size() == target->extents.size())
    target->extents = from.view->extents;
  auto ranges = from.view && target ? rangesToRecord(*from.view, *target) : std::nullopt;
  OpId id = context.idOf(op);
  bool hasAssumedSizes = ranges && !from.view->hasKnownSizes();
  auto speculating = speculate(hasAssumedSizes ? Speculation::Full : Speculation::None);
  if (ranges && !kernel)
    return notify(
        [&] { checker.copy(*from.view->memory, *to.view->memory, *ranges, isTransfer, id); });
  if (ranges) {
    bool isAtomicCopy = isAtomic(accessModeOf(op, /*isWrite=*/false));
    return notify([=, this] {
      for (CopyRange range : *ranges) {
        checker.access(*from.view->memory, range.from, range.bytes,
                       isAtomicCopy ? AccessMode::AtomicRead : AccessMode::CopyRead, id);
        checker.access(*to.view->memory, range.to, range.bytes, AccessMode::CopyWrite, id);
        checker.havoc(*to.view->memory, range.to, range.bytes);
      }
    });
  }
  context.noteCoverage(op, Coverage::Inexact);
  if (from.view && to.view)
    notify([=, this] { checker.copy(*from.view->memory, *to.view->memory, {}, isTransfer, id); });
  // The source's contents may have been transferred, which ends its pairing.
  if (from.view && isTransfer)
    notify([this, memory = from.view->memory] { checker.unpair(*memory); });
  havoc(to);
}

void AbstractInterpreter::fill(gpu::MemsetOp op) {
  AbstractValue target = valueOf(op.getDst());
  auto ranges = target.view ? rangesToRecord(*target.view, *target.view) : std::nullopt;
  OpId id = context.idOf(op);
  for (CopyRange range : ranges.value_or(SmallVector<CopyRange>()))
    notify([=, this] { checker.fill(*target.view->memory, range.to, range.bytes, id); });
  havoc(ranges ? AbstractValue() : target);
}

/// Interprets a clone or a realloc. A realloc frees the old buffer only if it has to grow.
void AbstractInterpreter::reallocate(Operation *op) {
  AbstractValue old = valueOf(op->getOperand(0));
  Value result = op->getResult(0);
  bool isClone = isa<bufferization::CloneOp>(op);
  if (!old.view || !isa<MemRefType>(result.getType()))
    return accessOperands(op);
  SmallVector<Scalar, 4> sizes =
      isClone ? old.view->sizes : sizesOf(result.getType(), op->getOperands().drop_front());
  bool grows = !isClone && sizes[0].isKnown() && old.view->hasKnownSizes() &&
               sizes[0].value > old.view->extents[0];
  if (!isClone && !grows)
    return accessOperands(op);
  AbstractValue allocated = allocate(result, sizes, memorySpaceOf(result, kernel != nullptr));
  copy(op, old, allocated, /*isTransfer=*/false);
  at(result) = allocated;
  if (!isClone)
    notify([=, this] { checker.release(*old.view->memory, context.idOf(op)); });
}

/// Interprets a DMA. `counts` has the number of elements, then any stride and elements per stride.
void AbstractInterpreter::transferByDma(Operation *op, Value from, ArrayRef<Scalar> fromIndices,
                                        Value to, ArrayRef<Scalar> toIndices, ValueRange counts) {
  SmallVector<Scalar, 4> numbers = scalarsOf(counts);
  auto endOf = [&](Value buffer, ArrayRef<Scalar> indices, bool isSlower) -> AbstractValue {
    std::shared_ptr<const View> whole = valueOf(buffer).view;
    if (!whole || !whole->hasKnownLayout || whole->memory->hasAssumedSize || !allKnown(numbers) ||
        !allKnown(indices))
      return whole ? asValue({whole->memory}) : AbstractValue();
    View end = *whole;
    for (auto [index, stride] : llvm::zip(indices, whole->strides))
      end.offset += index.value * stride;
    int64_t row = std::max<int64_t>(numbers.back().value, 1);
    end.extents = {numbers[0].value / row, row};
    end.sizes = {{end.extents[0]}, {row}};
    end.strides = {isSlower && numbers.size() > 1 ? numbers[1].value : row, 1};
    return asValue(end);
  };
  bool goesOut = isFaster(from, to);
  copy(op, endOf(from, fromIndices, !goesOut), endOf(to, toIndices, goesOut), /*isTransfer=*/true);
}

/// Interprets an op of which only the declared memory effects are known.
void AbstractInterpreter::accessOperands(Operation *op) {
  // The runtime's printers read all that they are given.
  bool isExact = isa<func::CallOp>(op) && !hasHiddenAccesses(op);
  auto speculating = beginSpeculationIf(!isExact);
  context.noteCoverage(op, isExact ? Coverage::Exact : Coverage::Inexact);
  for (const Access &access : context.callees.accessesOf(op)) {
    AbstractValue value = valueOf(access.buffer);
    if (!value.view || (!access.effects.reads && !access.effects.writes))
      continue;
    // Unknown code may well write before it reads, and may be a driver that reaches any memory.
    if (hasHiddenAccesses(op))
      havoc(value);
    else
      accessView(op, *value.view, access.effects.writes ? AccessMode::Write : AccessMode::Read,
                 isExact);
  }
  for (OpOperand &use : op->getOpOperands())
    if (isBuffer(use.get()) && (escapesThrough(use) || isa<memref::ReallocOp>(op) ||
                                llvm::any_of(op->getResults(), isBuffer)))
      markEscaped(valueOf(use.get()));
  if (hasHiddenAccesses(op))
    havocExposed();
  makeUnknown(op->getResults());
}

/// Returns the mode of an atomic op. An exchange whose result is unused reads nothing.
static AccessMode accessModeOfAtomic(Operation *op) {
  auto simple = dyn_cast<memref::AtomicRMWOp>(op);
  return simple && simple.getKind() == arith::AtomicRMWKind::assign && op->use_empty()
             ? AccessMode::AtomicWrite
             : AccessMode::Atomic;
}

/// Interprets the op if its accesses are known element by element, and returns whether it did.
bool AbstractInterpreter::interpretMemoryOp(Operation *op) {
  AccessMode mode = op->getNumResults() > 0 ? AccessMode::Read : AccessMode::Write;
  // Interprets a load or a store, whose buffer is the operand after any stored value.
  auto loadOrStore = [&](auto access, int64_t count) {
    SmallVector<Scalar, 4> indices;
    if constexpr (requires { access.getAffineMap(); })
      indices = evaluate(access.getAffineMap(), scalarsOf(access.getMapOperands()));
    else
      indices = scalarsOf(access.getIndices());
    accessElements(op, op->getOperand(writes(mode) ? 1 : 0), indices, mode, count);
  };
  bool isHandled = true;
  TypeSwitch<Operation *>(op)
      .Case<memref::LoadOp, memref::StoreOp, affine::AffineLoadOp, affine::AffineStoreOp>(
          [&](auto access) {
            if (writes(mode))
              markEscaped(valueOf(op->getOperand(0)));
            loadOrStore(access, 1);
          })
      .Case<vector::LoadOp, vector::StoreOp, affine::AffineVectorLoadOp,
            affine::AffineVectorStoreOp>([&](auto access) {
        VectorType type = access.getVectorType();
        bool holdsVectors = isa<VectorType>(access.getMemRefType().getElementType());
        isHandled = type.getRank() == 1 && !type.isScalable();
        if (isHandled)
          loadOrStore(access, holdsVectors ? 1 : type.getNumElements());
      })
      .Case<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>([&](auto access) {
        accessElements(op, access.getMemref(), scalarsOf(access.getIndices()),
                       accessModeOfAtomic(op));
      })
      .Case<vector::MaskedLoadOp, vector::MaskedStoreOp>([&](auto access) {
        isHandled = accessLanes(op, access.getBase(), access.getIndices(), access.getMask(), {});
      })
      .Case<vector::GatherOp, vector::ScatterOp>([&](auto access) {
        isHandled = accessLanes(op, access.getBase(), access.getOffsets(), access.getMask(),
                                access.getIndices());
      })
      .Case<memref::ReallocOp, bufferization::CloneOp>([&](auto) { reallocate(op); })
      .Case([&](linalg::CopyOp) {
        AbstractValue from = valueOf(op->getOperand(0));
        AbstractValue to = valueOf(op->getOperand(1));
        isHandled =
            isPlainHostCopy(op) && !(from.view && to.view && from.view->mayOverlap(*to.view));
        if (isHandled)
          copy(op, from, to, /*isTransfer=*/false);
      })
      .Case([&](VectorTransferOpInterface transfer) { accessVector(transfer); })
      .Case<memref::CopyOp, gpu::MemcpyOp>([&](auto) {
        auto [from, to] = *copyOperandsOf(op);
        copy(op, valueOf(from), valueOf(to), /*isTransfer=*/isa<gpu::MemcpyOp>(op));
      })
      .Case([&](memref::DmaStartOp dma) {
        SmallVector<Value> counts{dma.getNumElements()};
        llvm::append_range(counts, op->getOperands().take_back(dma.isStrided() ? 2 : 0));
        transferByDma(op, dma.getSrcMemRef(), scalarsOf(dma.getSrcIndices()), dma.getDstMemRef(),
                      scalarsOf(dma.getDstIndices()), counts);
      })
      .Case([&](affine::AffineDmaStartOp dma) {
        transferByDma(op, dma.getSrcMemRef(),
                      evaluate(dma.getSrcMap(), scalarsOf(dma.getSrcIndices())), dma.getDstMemRef(),
                      evaluate(dma.getDstMap(), scalarsOf(dma.getDstIndices())),
                      op->getOperands().take_back(dma.isStrided() ? 3 : 1));
      })
      .Case<memref::DmaWaitOp, affine::AffineDmaWaitOp, memref::PrefetchOp>([](auto) {})
      .Case([&](gpu::MemsetOp each) { fill(each); })
      .Case<gpu::HostRegisterOp, gpu::HostUnregisterOp>([&](auto registration) {
        if (std::shared_ptr<const View> view = valueOf(registration.getValue()).view)
          view->memory->space =
              isa<gpu::HostRegisterOp>(op) ? MemorySpace::HostShared : MemorySpace::Host;
      })
      .Case<memref::DeallocOp, gpu::DeallocOp>([&](auto free) {
        std::shared_ptr<const View> view = valueOf(free.getMemref()).view;
        if (view && view->memory->space != MemorySpace::Workgroup)
          notify([this, view, id = context.idOf(op)] { checker.release(*view->memory, id); });
      })
      .Default([&](Operation *) { isHandled = false; });
  return isHandled;
}

} // namespace passlight::compiler
