// AbstractInterpreter's handling of XeGPU's descriptors and accesses. It reaches the elements that
// the code of emulate-xegpu does, so that the analysis and the sanitizer agree.

#include "core/compiler/analysis/XeGpuBlocks.h"
#include "core/compiler/findings/AbstractInterpreter.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/XeGPU/IR/XeGPU.h"

namespace passlight::compiler {

/// Interprets one op, inside a kernel.
class AbstractInterpreter::XeGpuInterpreter {
public:
  XeGpuInterpreter(AbstractInterpreter &interpreter, Operation *op)
      : interpreter(interpreter), kernel(*interpreter.kernel), op(op) {}

  bool run() {
    return TypeSwitch<Operation *, bool>(op)
        .Case<xegpu::CreateNdDescOp, xegpu::UpdateNdOffsetOp, xegpu::CreateDescOp,
              xegpu::UpdateOffsetOp, xegpu::CreateMemDescOp>([&](auto each) {
          AbstractValue descriptor = describe(each);
          interpreter.at(op->getResult(0)) = std::move(descriptor);
          return true;
        })
        .Case<xegpu::LoadNdOp, xegpu::StoreNdOp, xegpu::LoadGatherOp, xegpu::StoreScatterOp,
              xegpu::AtomicRMWOp, xegpu::LoadMatrixOp, xegpu::StoreMatrixOp>([&](auto each) {
          access(each);
          interpreter.makeUnknown(op->getResults());
          return true;
        })
        .Case<xegpu::InitNbarrierOp, xegpu::NbarrierArriveOp, xegpu::NbarrierWaitOp>([&](auto) {
          // A named barrier orders some of the threads, which the phases cannot express.
          kernel.isDivergent = true;
          return false;
        })
        .Case<xegpu::PrefetchNdOp, xegpu::PrefetchOp, xegpu::FenceOp>([](auto) { return true; })
        .Default([](Operation *) { return false; });
  }

private:
  /// Consecutive elements, counted from the descriptor's first byte.
  struct Run {
    int64_t first;
    int64_t count;
  };
  using Runs = std::vector<Run>;

  /// Returns whether the number is known, and too small for the arithmetic below to overflow.
  static bool isUsable(Scalar scalar) { return scalar.isKnown() && llvm::isInt<28>(scalar.value); }

  static int64_t bytesOf(Value value) {
    Type element = getElementTypeOrSelf(value);
    return element.isIntOrFloat() ? element.getIntOrFloatBitWidth() / 8 : 0;
  }

  static void append(Runs &runs, int64_t first, int64_t count) {
    if (!runs.empty() && runs.back().first + runs.back().count == first)
      runs.back().count += count;
    else if (count > 0)
      runs.push_back({first, count});
  }

  static AbstractValue withPlace(AbstractValue value, Descriptor place) {
    value.descriptor = std::make_shared<const Descriptor>(std::move(place));
    return value;
  }

  Scalar sum(Scalar left, Scalar right) {
    return isUsable(left) && isUsable(right) ? Scalar{left.value + right.value}
                                             : interpreter.unknown();
  }

  SmallVector<Scalar> scalarsOf(ArrayRef<OpFoldResult> indices) {
    return llvm::map_to_vector(indices, [&](OpFoldResult at) { return interpreter.scalarOf(at); });
  }

  int64_t laneId() const {
    return kernel.threadNumber % std::max<int64_t>(kernel.subgroups.size, 1);
  }

  // Descriptors.

  /// Returns a descriptor of where a memref begins, or of an address that was taken from one.
  AbstractValue baseOf(Value source) {
    AbstractValue value = interpreter.valueOf(source);
    if (const View *view = value.view.get())
      return withPlace(asValue({view->memory}),
                       {view->firstByte(), view->hasKnownLayout && !view->memory->hasAssumedSize});
    if (source.getType().isIntOrIndex() && value.scalar.isKnown())
      for (auto [memory, address] : interpreter.addresses)
        if (value.scalar.value >= address && value.scalar.value < address + memory->bytes)
          return withPlace(asValue({memory}),
                           {value.scalar.value - address, !memory->hasAssumedSize});
    return {interpreter.unknown()};
  }

  AbstractValue describe(xegpu::CreateNdDescOp create) {
    AbstractValue base = baseOf(create.getSource());
    if (!base.view)
      return base;
    SmallVector<Scalar> sizes;
    SmallVector<Scalar> strides;
    Descriptor place = *base.descriptor;
    if (std::shared_ptr<const View> view = interpreter.valueOf(create.getSource()).view) {
      sizes.assign(view->sizes);
      for (size_t at = 0; at < sizes.size(); ++at)
        strides.push_back(place.hasKnownBase ? Scalar{view->strides[at]} : interpreter.unknown());
    }
    if (create.getConstShape())
      sizes = scalarsOf(create.getMixedSizes());
    if (create.getConstStrides())
      strides = scalarsOf(create.getMixedStrides());
    SmallVector<Scalar> offsets = scalarsOf(create.getMixedOffsets());
    offsets.resize(sizes.size());
    size_t rank = create.getType().getRank();
    if (rank < 1 || rank > 2 || sizes.size() < rank || strides.size() != sizes.size())
      return {.view = base.view};

    // The block spans the innermost dimensions, and the others only move its base.
    size_t outer = sizes.size() - rank;
    for (size_t at = 0; at < outer; ++at) {
      place.hasKnownBase &= isUsable(offsets[at]) && isUsable(strides[at]);
      if (place.hasKnownBase)
        place.firstByte += offsets[at].value * strides[at].value * bytesOf(create);
    }
    place.hasKnownBase &= strides.back() == Scalar{1};
    place.height = sizes[outer];
    place.width = sizes.back();
    place.pitch = rank > 1 ? strides[outer] : Scalar();
    place.offsets = {rank > 1 ? offsets[outer] : Scalar(), offsets.back()};
    return withPlace(base, place);
  }

  /// Returns a block descriptor whose block is moved by the offsets.
  AbstractValue moved(Value descriptor, ArrayRef<OpFoldResult> offsets) {
    AbstractValue value = interpreter.valueOf(descriptor);
    if (!value.descriptor)
      return value;
    Descriptor place = *value.descriptor;
    for (auto [own, offset] : llvm::zip(llvm::reverse(place.offsets), llvm::reverse(offsets)))
      own = sum(own, interpreter.scalarOf(offset));
    return withPlace(value, place);
  }

  AbstractValue describe(xegpu::UpdateNdOffsetOp update) {
    return moved(update.getTensorDesc(), update.getMixedOffsets());
  }

  /// Returns a scattered descriptor whose chunks are moved by a vector of offsets, or by one.
  AbstractValue scattered(AbstractValue value, Value offsets) {
    std::optional<SmallVector<int64_t>> distances = interpreter.lanesOf(offsets);
    if (!value.descriptor || !distances)
      return {interpreter.unknown(), value.view};
    Descriptor place = *value.descriptor;
    place.offsets.resize(distances->size());
    for (auto [own, distance] : llvm::zip(place.offsets, *distances))
      own = sum(own, {distance});
    return withPlace(std::move(value), place);
  }

  AbstractValue describe(xegpu::CreateDescOp create) {
    return scattered(baseOf(create.getSource()), create.getOffsets());
  }

  AbstractValue describe(xegpu::UpdateOffsetOp update) {
    return scattered(interpreter.valueOf(update.getTensorDesc()), update.getOffsets());
  }

  AbstractValue describe(xegpu::CreateMemDescOp create) { return baseOf(create.getSource()); }

  // Accesses.

  /// Reports an access to the runs, or without them an access to any part of the allocation.
  void accessRuns(const AbstractValue &target, std::optional<Runs> runs, Value accessed) {
    constexpr int64_t elementsPerStep = 32;
    AccessMode mode = isa<xegpu::AtomicRMWOp>(op) ? AccessMode::Atomic
                      : op->getNumResults() > 0   ? AccessMode::Read
                                                  : AccessMode::Write;
    if (!target.view) {
      interpreter.context.noteCoverage(op, Coverage::BufferUnknown);
      if (writes(mode))
        interpreter.havocExposed();
      return;
    }
    int64_t bytes = bytesOf(accessed);
    if (!runs || !target.descriptor->hasKnownBase || bytes == 0) {
      // All of the elements may be masked, or lie outside the matrix.
      auto speculating = interpreter.beginSpeculationIf(/*isUncertain=*/true);
      return interpreter.accessView(op, *target.view, mode, /*coversView=*/false);
    }
    interpreter.steps += elementCountOf(accessed) / elementsPerStep;
    interpreter.notify([=, &checker = interpreter.checker, all = std::move(*runs),
                        id = interpreter.context.idOf(op)] {
      for (Run run : all)
        checker.access(*target.view->memory, target.descriptor->firstByte + run.first * bytes,
                       run.count * bytes, mode, id);
    });
  }

  /// Checks the hardware's rules, with a value that breaks none in place of each that is unknown.
  void checkBlockRules(const Descriptor &place, const Allocation &memory, int64_t bytes) {
    constexpr int64_t validWidth = 64;
    // An allocation is aligned, but the caller's buffer may begin anywhere.
    bool hasAddress = place.hasKnownBase && !memory.mayAliasArguments;
    int64_t width = isUsable(place.width) ? place.width.value * bytes : validWidth;
    BlockSurface surface{.address = hasAddress ? static_cast<uint64_t>(place.firstByte) : 0,
                         .widthBytes = width,
                         .height = isUsable(place.height) ? place.height.value : 1,
                         .pitchBytes = isUsable(place.pitch) && isUsable(place.width)
                                           ? place.pitch.value * bytes
                                           : llvm::divideCeilSigned(width, validWidth) * validWidth,
                         .columnBytes =
                             isUsable(place.offsets[1]) ? place.offsets[1].value * bytes : 0};
    interpreter.notify(
        [=, &memory, &checker = interpreter.checker, id = interpreter.context.idOf(op)] {
          checker.checkBlock(memory.name, surface, id);
        });
  }

  /// Calls `visit` with the row and the column of each element of this lane's fragment of a block.
  void forEachInFragment(xegpu::TensorDescType type, int64_t elements,
                         function_ref<void(int64_t, int64_t)> visit) const {
    int64_t lanes = std::max<int64_t>(kernel.subgroups.size, 1);
    bool hasRows = type.getRank() > 1;
    auto load = dyn_cast<xegpu::LoadNdOp>(op);
    bool isTransposed = hasRows && load && isTransposing(load);
    int64_t packing = hasRows && load && load.getPacked() ? packingOf(type) : 1;
    int64_t columns = isTransposed ? type.getDimSize(0) : type.getShape().back();
    int64_t width = hasRows ? static_cast<int64_t>(llvm::PowerOf2Ceil(columns)) : lanes;
    int64_t perRow = std::max<int64_t>(width / lanes, 1);
    int64_t rounds = elements / (type.getArrayLength() * perRow * packing);
    SmallVector<int64_t> strides = computeStrides({type.getArrayLength(), rounds, perRow, packing});
    for (int64_t position = 0; position < type.getArrayLength() * strides[0]; ++position) {
      SmallVector<int64_t> at = delinearize(position, strides);
      int64_t element = (at[1] * lanes + laneId()) * perRow + at[2];
      int64_t row = hasRows ? element / width * packing + at[3] : 0;
      int64_t column = hasRows ? element % width : element;
      if (column >= columns)
        continue;
      if (isTransposed)
        std::swap(row, column);
      visit(row, at[0] * type.getShape().back() + column);
    }
  }

  std::optional<Runs> runsOfBlock(const Descriptor &place, xegpu::TensorDescType type,
                                  int64_t elements) const {
    // The hardware checks the bounds only of two-dimensional blocks.
    bool isBounded = type.getRank() > 1 && type.getBoundaryCheck();
    if (!llvm::all_of(place.offsets, isUsable) || !isUsable(place.pitch) ||
        (isBounded && !(isUsable(place.height) && isUsable(place.width))))
      return std::nullopt;
    Runs runs;
    auto add = [&](int64_t row, int64_t column, int64_t count) {
      row += place.offsets[0].value;
      int64_t begin = column + place.offsets[1].value;
      int64_t end = begin + count;
      if (isBounded) {
        begin = std::max<int64_t>(begin, 0);
        end = std::min(end, place.width.value);
      }
      if (begin < end && (!isBounded || (row >= 0 && row < place.height.value)))
        append(runs, row * place.pitch.value + begin, end - begin);
    };
    if (elements < type.getNumElements() * type.getArrayLength())
      forEachInFragment(type, elements, [&](int64_t row, int64_t column) { add(row, column, 1); });
    else
      for (int64_t row = 0; row < (type.getRank() > 1 ? type.getDimSize(0) : 1); ++row)
        add(row, 0, type.getShape().back() * type.getArrayLength());
    return runs;
  }

  void accessBlock(auto access) {
    xegpu::TensorDescType type = access.getTensorDescType();
    Value value = access.getValue();
    AbstractValue target = moved(access.getTensorDesc(), access.getMixedOffsets());
    if (!target.descriptor || bytesOf(value) == 0 || elementCountOf(value) > maxElements)
      return accessRuns(target, std::nullopt, value);
    if (type.getRank() > 1 && type.getMemorySpace() != xegpu::MemorySpace::SLM)
      checkBlockRules(*target.descriptor, *target.view->memory, bytesOf(value));
    accessRuns(target, runsOfBlock(*target.descriptor, type, elementCountOf(value)), value);
  }

  void access(xegpu::LoadNdOp load) { accessBlock(load); }
  void access(xegpu::StoreNdOp store) { accessBlock(store); }

  void accessChunks(Value source, Value offsets, Value mask, Value value) {
    AbstractValue target =
        offsets ? scattered(baseOf(source), offsets) : interpreter.valueOf(source);
    std::optional<SmallVector<int64_t>> isEnabled = interpreter.lanesOf(mask);
    if (!target.descriptor || !isEnabled || !llvm::all_of(target.descriptor->offsets, isUsable))
      return accessRuns(target, std::nullopt, value);
    ArrayRef<Scalar> chunks = target.descriptor->offsets;
    Runs runs;
    for (auto [at, first] : llvm::enumerate(chunks))
      if ((*isEnabled)[at * isEnabled->size() / chunks.size()])
        append(runs, first.value, elementCountOf(value) / std::ssize(chunks));
    accessRuns(target, std::move(runs), value);
  }

  void access(xegpu::LoadGatherOp load) {
    accessChunks(load.getSource(), load.getOffsets(), load.getMask(), load.getValue());
  }
  void access(xegpu::StoreScatterOp store) {
    accessChunks(store.getDest(), store.getOffsets(), store.getMask(), store.getValue());
  }
  void access(xegpu::AtomicRMWOp atomic) {
    accessChunks(atomic.getTensorDesc(), {}, atomic.getMask(), atomic.getValue());
  }

  /// A vector of the matrix's rank is a block of it, and any other value is contiguous in memory.
  void accessMatrix(auto access, Value value) {
    AbstractValue target = interpreter.valueOf(access.getMemDesc());
    auto matrix = cast<xegpu::MemDescType>(access.getMemDesc().getType());
    SmallVector<Scalar> origin = scalarsOf(access.getMixedOffsets());
    SmallVector<int64_t> block = matrix.getBlockShape();
    int64_t count = elementCountOf(value);
    if (!target.descriptor || !llvm::all_of(origin, isUsable) || origin.size() != block.size() ||
        matrix.getStrideAttr().size() != block.size() || count > maxElements ||
        llvm::any_of(block, [](int64_t size) { return size < 1; }))
      return accessRuns(target, std::nullopt, value);
    // The strides of the blocks are followed by those of the elements within a block.
    SmallVector<int64_t> strides = matrix.getStrideShape();
    bool isBlocked = !llvm::equal(block, matrix.getShape());
    auto positionOf = [&](ArrayRef<int64_t> distance) {
      int64_t position = 0;
      for (size_t at = 0; at < block.size(); ++at) {
        int64_t index = origin[at].value + (distance.empty() ? 0 : distance[at]);
        position += isBlocked ? index / block[at] * strides[at] +
                                    index % block[at] * strides[block.size() + at]
                              : index * strides[block.size() + at];
      }
      return position;
    };
    Runs runs;
    auto type = dyn_cast<VectorType>(value.getType());
    if (access.getSubgroupBlockIo() && kernel.subgroups.level == KernelLevel::Lane) {
      for (int64_t at = 0; at < count; ++at)
        append(runs, positionOf({}) + at * kernel.subgroups.size + laneId(), 1);
    } else if (!type || type.getRank() != std::ssize(origin)) {
      append(runs, positionOf({}), count);
    } else {
      SmallVector<int64_t> ofValue = computeStrides(type.getShape());
      for (int64_t at = 0; at < count; ++at)
        append(runs, positionOf(delinearize(at, ofValue)), 1);
    }
    accessRuns(target, std::move(runs), value);
  }

  void access(xegpu::LoadMatrixOp load) { accessMatrix(load, load.getRes()); }
  void access(xegpu::StoreMatrixOp store) { accessMatrix(store, store.getData()); }

  /// The elements of a larger access are not followed, since the checker records each of them.
  static constexpr int64_t maxElements = 1 << 18;

  AbstractInterpreter &interpreter;
  Kernel &kernel;
  Operation *op;
};

bool AbstractInterpreter::interpretXeGpuOp(Operation *op) {
  return kernel && isa_and_present<xegpu::XeGPUDialect>(op->getDialect()) &&
         XeGpuInterpreter(*this, op).run();
}

} // namespace passlight::compiler
