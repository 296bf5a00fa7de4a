// Expands ops on large vectors into loops over buffers. A tile of a workgroup can have 65,536
// elements, and LLVM would give each of them instructions of its own.
//
//   %c = arith.addf %a, %b : vector<256x256xf32>   =>   scf.for %i { %c[%i] = %a[%i] + %b[%i] }

#include "core/compiler/passes/xegpu/Emulation.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

#include <numeric>

namespace passlight::compiler {
namespace {

constexpr int64_t maxRegisterElements = 64;

/// Tests whether a type is a vector of more than `limit` elements.
struct IsLarge {
  int64_t limit = maxRegisterElements;

  bool operator()(Type type) const {
    auto vector = dyn_cast<VectorType>(type);
    return vector && !vector.isScalable() && vector.getNumElements() > limit;
  }
};

class LargeVectorExpander {
public:
  explicit LargeVectorExpander(Operation *op) : op(op), b(op) {}

  /// Leaves an op that it does not know as it is, to get real vectors from finishVectorBuffers().
  void expand() {
    TypeSwitch<Operation *>(op)
        .Case<arith::ConstantOp, vector::TransposeOp, vector::BroadcastOp, vector::ExtractOp,
              vector::ExtractStridedSliceOp, vector::InsertOp, vector::InsertStridedSliceOp,
              vector::ShuffleOp, vector::BitCastOp, vector::MultiDimReductionOp,
              vector::ReductionOp, vector::ContractionOp>([&](auto each) { build(each); })
        .Case([&](VectorTransferOpInterface transfer) { buildTransfer(transfer); })
        .Case<vector::LoadOp, vector::StoreOp>([&](auto access) {
          VectorType type = access.getVectorType();
          buildAccess(access.getBase(), access.getIndices(), type,
                      AffineMap::getMinorIdentityMap(access.getIndices().size(), type.getRank(),
                                                     b.getContext()),
                      nullptr);
        })
        .Case([&](vector::InterleaveOp interleave) { buildInterleave(interleave); })
        .Case([&](vector::ShapeCastOp cast) { b.replace(op, b.bufferOf(cast.getSource())); })
        .Case([&](ub::PoisonOp) { b.replace(op, b.newBuffer(result().getType())); })
        .Case([&](vector::StepOp) { generate([](ValueRange at) { return at[0]; }); })
        .Case([&](vector::CreateMaskOp) { buildMask(getAsOpFoldResult(op->getOperands())); })
        .Case([&](vector::ConstantMaskOp mask) {
          buildMask(getAsIndexOpFoldResult(b.getContext(), mask.getMaskDimSizes()));
        })
        .Default([&](Operation *) {
          if (isa<vector::FMAOp>(op) ||
              (OpTrait::hasElementwiseMappableTraits(op) && !isOfDialect(op, "gpu")))
            buildElementwise();
        });
  }

private:
  Value result() const { return op->getResult(0); }

  Value elementOf(Value value, ValueRange indices) {
    if (!isa<VectorType>(value.getType()))
      return value;
    return b.load(b.bufferOf(value), b.linearize(indices, shapeOf(value)));
  }

  /// Replaces the op by the vector whose elements `element` builds from their indices.
  void generate(function_ref<Value(ValueRange)> element) {
    VectorBuffer buffer = b.newBuffer(result().getType());
    ArrayRef<int64_t> shape = shapeOf(result());
    b.forEachIndex(shape,
                   [&](ValueRange at) { b.store(element(at), buffer, b.linearize(at, shape)); });
    b.replace(op, buffer);
  }

  /// Returns a new buffer for the result, which starts with the elements of `value`.
  VectorBuffer copyOf(Value value) {
    VectorBuffer buffer = b.newBuffer(value.getType());
    b.copy(b.bufferOf(value), buffer);
    return buffer;
  }

  /// Returns indices of that rank: `origin`, padded with zeros, plus `inner` in the last
  /// dimensions.
  SmallVector<Value> shifted(ArrayRef<OpFoldResult> origin, ValueRange inner, size_t rank) {
    SmallVector<Value> indices = getValueOrCreateConstantIndexOp(b, b.getLoc(), origin);
    indices.resize(rank, b.constant(0));
    for (auto [index, step] : llvm::zip(MutableArrayRef(indices).take_back(inner.size()), inner))
      index = b.add(index, step);
    return indices;
  }

  SmallVector<OpFoldResult> indicesIn(ArrayAttr offsets) {
    return getAsIndexOpFoldResult(b.getContext(), extractFromIntegerArrayAttr<int64_t>(offsets));
  }

  void buildSlice(Value source, ArrayRef<OpFoldResult> origin) {
    generate([&](ValueRange at) {
      return elementOf(source, shifted(origin, at, shapeOf(source).size()));
    });
  }

  void buildInsertion(Value part, Value whole, ArrayRef<OpFoldResult> origin) {
    VectorBuffer buffer = copyOf(whole);
    b.forEachIndex(shapeOf(part), [&](ValueRange at) {
      b.store(elementOf(part, at), buffer,
              b.linearize(shifted(origin, at, shapeOf(whole).size()), shapeOf(whole)));
    });
    b.replace(op, buffer);
  }

  void build(vector::ExtractOp extract) {
    buildSlice(extract.getSource(), extract.getMixedPosition());
  }
  void build(vector::ExtractStridedSliceOp extract) {
    buildSlice(extract.getSource(), indicesIn(extract.getOffsets()));
  }
  void build(vector::InsertOp insert) {
    buildInsertion(insert.getValueToStore(), insert.getDest(), insert.getMixedPosition());
  }
  void build(vector::InsertStridedSliceOp insert) {
    buildInsertion(insert.getValueToStore(), insert.getDest(), indicesIn(insert.getOffsets()));
  }

  VectorBuffer bufferOfConstant(DenseElementsAttr elements) {
    VectorBuffer buffer = b.newBuffer(elements.getType());
    if (elements.isSplat()) {
      Value value = arith::ConstantOp::create(b, elements.getSplatValue<TypedAttr>());
      b.forEach(buffer.count(), [&](Value at) { b.store(value, buffer, at); });
      return buffer;
    }
    auto all = llvm::to_vector(elements.getValues<Attribute>());
    for (int64_t at = 0; at < buffer.count(); at += maxRegisterElements) {
      ArrayRef<Attribute> part = ArrayRef(all).drop_front(at).take_front(maxRegisterElements);
      auto type = VectorType::get(std::ssize(part), buffer.element);
      b.store(arith::ConstantOp::create(b, DenseElementsAttr::get(type, part)), buffer,
              b.constant(at));
    }
    return buffer;
  }

  void build(arith::ConstantOp constant) {
    if (auto elements = dyn_cast<DenseElementsAttr>(constant.getValue()))
      b.replace(op, bufferOfConstant(elements));
  }

  void build(vector::TransposeOp transpose) {
    generate([&](ValueRange at) {
      SmallVector<Value> indices(at.size());
      for (auto [index, dimension] : llvm::zip(at, transpose.getPermutation()))
        indices[dimension] = index;
      return elementOf(transpose.getVector(), indices);
    });
  }

  void build(vector::BroadcastOp broadcast) {
    ArrayRef<int64_t> shape = shapeOf(broadcast.getSource());
    generate([&](ValueRange at) {
      SmallVector<Value> indices;
      for (auto [index, size] : llvm::zip(at.take_back(shape.size()), shape))
        indices.push_back(size == 1 ? b.constant(0) : index);
      return elementOf(broadcast.getSource(), indices);
    });
  }

  void build(vector::ShuffleOp shuffle) {
    VectorBuffer first = b.bufferOf(shuffle.getV1());
    VectorBuffer second = b.bufferOf(shuffle.getV2());
    VectorBuffer both = b.newBuffer(VectorType::get(first.count() + second.count(), first.element));
    b.copy(first, both);
    b.forEach(second.count(), [&](Value at) {
      b.store(b.load(second, at), both, b.add(at, b.constant(first.count())));
    });
    // A negative index asks for poison, for which any element will do.
    auto mask =
        llvm::map_to_vector(shuffle.getMask(), [](int64_t at) { return std::max<int64_t>(at, 0); });
    VectorBuffer chosen = bufferOfConstant(DenseElementsAttr::get(
        VectorType::get(std::ssize(mask), b.getIndexType()), ArrayRef(mask)));
    generate([&](ValueRange at) {
      SmallVector<Value> indices(at);
      indices[0] = b.load(chosen, at[0]);
      return b.load(both, b.linearize(indices, shapeOf(result())));
    });
  }

  void build(vector::BitCastOp cast) {
    VectorBuffer from = b.bufferOf(cast.getSource());
    VectorBuffer to = b.newBuffer(result().getType());
    int64_t groups = std::gcd(from.count(), to.count());
    b.forEach(groups, [&](Value at) {
      Value part =
          b.load(from, b.multiply(at, b.constant(from.count() / groups)), from.count() / groups);
      part = vector::BitCastOp::create(b, VectorType::get(to.count() / groups, to.element), part);
      b.store(part, to, b.multiply(at, b.constant(to.count() / groups)));
    });
    b.replace(op, to);
  }

  void buildInterleave(vector::InterleaveOp interleave) {
    VectorBuffer buffer = b.newBuffer(result().getType());
    for (int64_t side : {0, 1}) {
      VectorBuffer source = b.bufferOf(interleave->getOperand(side));
      b.forEach(source.count(), [&](Value at) {
        b.store(b.load(source, at), buffer, b.scale(at, 2, b.constant(side)));
      });
    }
    b.replace(op, buffer);
  }

  /// Returns whether a transfer touches the element, or null if it does so in any case.
  Value isTransferred(VectorTransferOpInterface transfer, ValueRange at, ValueRange indices) {
    Value isEnabled = transfer.getMask() ? elementOf(transfer.getMask(), at) : Value();
    for (auto [along, expr] : llvm::enumerate(transfer.getPermutationMap().getResults()))
      if (auto dimension = dyn_cast<AffineDimExpr>(expr);
          dimension && !transfer.isDimInBounds(along))
        isEnabled = b.both(isEnabled, b.isBelow(indices[dimension.getPosition()],
                                                b.createOrFold<memref::DimOp>(
                                                    transfer.getBase(), dimension.getPosition())));
    return isEnabled;
  }

  /// Builds a load or a store of a box of the memref. `map` gives the dimension of the memref along
  /// which each of the vector's runs, and `transfer` is the op if that has a mask and bounds.
  void buildAccess(Value memref, ValueRange origin, VectorType type, AffineMap map,
                   VectorTransferOpInterface transfer) {
    if (!isa<MemRefType>(memref.getType()) ||
        getElementTypeOrSelf(memref) != type.getElementType() || type != signlessTypeOf(type))
      return;
    bool isStore = op->getNumResults() == 0;
    VectorBuffer buffer = isStore ? b.bufferOf(op->getOperand(0)) : b.newBuffer(type);
    b.forEachIndex(type.getShape(), [&](ValueRange at) {
      SmallVector<Value> indices(origin);
      for (auto [index, expr] : llvm::zip(at, map.getResults()))
        if (auto dimension = dyn_cast<AffineDimExpr>(expr))
          indices[dimension.getPosition()] = b.add(indices[dimension.getPosition()], index);
      Value position = b.linearize(at, type.getShape());
      Value isEnabled = transfer ? isTransferred(transfer, at, indices) : Value();
      if (auto read = dyn_cast<vector::TransferReadOp>(op); read && isEnabled)
        b.store(read.getPadding(), buffer, position);
      b.buildIf(isEnabled, [&] {
        if (isStore)
          memref::StoreOp::create(b, b.load(buffer, position), memref, indices);
        else
          b.store(memref::LoadOp::create(b, memref, indices), buffer, position);
      });
    });
    isStore ? op->erase() : b.replace(op, buffer);
  }

  /// A mask is indexed as the memref is, so only with the identity is it indexed as the vector is.
  void buildTransfer(VectorTransferOpInterface transfer) {
    if (!transfer.getMask() || transfer.getPermutationMap().isMinorIdentity())
      buildAccess(transfer.getBase(), transfer.getIndices(), transfer.getVectorType(),
                  transfer.getPermutationMap(), transfer);
  }

  void buildMask(ArrayRef<OpFoldResult> bounds) {
    generate([&](ValueRange at) {
      Value isInside;
      for (auto [index, bound] : llvm::zip(at, bounds))
        isInside = b.both(
            isInside, arith::CmpIOp::create(b, arith::CmpIPredicate::slt, index, b.valueOf(bound)));
      return isInside;
    });
  }

  void combine(vector::CombiningKind kind, Value value, VectorBuffer totals, Value position) {
    b.store(vector::makeArithReduction(b, b.getLoc(), kind, value, b.load(totals, position)),
            totals, position);
  }

  void build(vector::MultiDimReductionOp reduction) {
    VectorBuffer totals = copyOf(reduction.getAcc());
    b.forEachIndex(shapeOf(reduction.getSource()), [&](ValueRange at) {
      SmallVector<Value> kept;
      for (auto [index, isReduced] : llvm::zip(at, reduction.getReductionMask()))
        if (!isReduced)
          kept.push_back(index);
      combine(reduction.getKind(), elementOf(reduction.getSource(), at), totals,
              b.linearize(kept, shapeOf(result())));
    });
    b.replace(op, totals);
  }

  void build(vector::ReductionOp reduction) {
    VectorBuffer source = b.bufferOf(reduction.getVector());
    Value zero = b.constant(0);
    int64_t skipped = reduction.getAcc() ? 0 : 1;
    VectorBuffer total = copyOf(reduction.getAcc() ? reduction.getAcc() : b.load(source, zero));
    b.forEach(source.count() - skipped, [&](Value at) {
      combine(reduction.getKind(), b.load(source, b.add(at, b.constant(skipped))), total, zero);
    });
    b.replace(op, total);
  }

  void build(vector::ContractionOp contract) {
    VectorBuffer totals = copyOf(contract.getAcc());
    SmallVector<int64_t> bounds;
    contract.getIterationBounds(bounds);
    SmallVector<AffineMap, 4> maps = contract.getIndexingMapsArray();
    b.forEachIndex(bounds, [&](ValueRange range) {
      SmallVector<Value> at(range);
      auto factor = [&](unsigned operand) {
        Value element =
            elementOf(op->getOperand(operand), applyPermutationMap<Value>(maps[operand], at));
        return b.convert(element, totals.element);
      };
      Value left = factor(0);
      Value product =
          vector::makeArithReduction(b, b.getLoc(), vector::CombiningKind::MUL, left, factor(1));
      combine(contract.getKind(), product, totals,
              b.linearize(applyPermutationMap<Value>(maps[2], at), shapeOf(result())));
    });
    b.replace(op, totals);
  }

  void buildElementwise() {
    auto buffers =
        llvm::map_to_vector(op->getResultTypes(), [&](Type type) { return b.newBuffer(type); });
    b.forEach(buffers.front().count(), [&](Value at) {
      auto operands = llvm::map_to_vector(op->getOperands(), [&](Value value) {
        return isa<VectorType>(value.getType()) ? b.load(b.bufferOf(value), at) : value;
      });
      Operation *scalar = isa<vector::FMAOp>(op)
                              ? math::FmaOp::create(b, operands[0], operands[1], operands[2])
                              : b.clone(*op);
      scalar->setOperands(operands);
      for (auto [value, buffer] : llvm::zip(scalar->getResults(), buffers)) {
        value.setType(buffer.element);
        b.store(value, buffer, at);
      }
    });
    for (auto [value, buffer] : llvm::zip(op->getResults(), buffers))
      value.replaceAllUsesWith(b.valueIn(buffer, value.getType()));
    op->erase();
  }

  Operation *op;
  VectorBuilder b;
};

/// Makes the value a buffer. Its users get the vector in `contents`, or else in that buffer.
void retypeAsBuffer(VectorBuilder &b, Value value, std::optional<VectorBuffer> contents) {
  Type type = value.getType();
  Value vector = b.valueIn(contents.value_or(VectorBuffer{value}), type);
  value.replaceAllUsesExcept(vector, vector.getDefiningOp());
  value.setType(VectorBuilder::bufferTypeOf(type));
}

/// Gives the block's large arguments buffers of their own. What the last iteration has passed on
/// is about to be overwritten, and may even be the own buffer of another argument.
void copyArgumentsOnEntry(VectorBuilder &b, Block &block, IsLarge isLarge) {
  auto arguments = llvm::filter_to_vector(block.getArguments(),
                                          [&](Value each) { return isLarge(each.getType()); });
  SmallVector<std::pair<VectorBuffer, VectorBuffer>> copies;
  for (Value argument : arguments) {
    b.setInsertionPointToStart(&block);
    Type type = argument.getType();
    VectorBuffer own = b.newBuffer(type);
    retypeAsBuffer(b, argument, own);
    VectorBuffer incoming{argument, own.element};
    if (arguments.size() > 1) {
      VectorBuffer saved = b.newBuffer(type);
      copies.insert(copies.begin(), {incoming, saved});
      incoming = saved;
    }
    copies.emplace_back(incoming, own);
  }
  b.setInsertionPointToStart(&block);
  for (auto [from, to] : copies)
    b.copy(from, to);
}

/// Lets a loop or a branch pass buffers in place of large vectors.
void passBuffersThrough(Operation *op, IsLarge isLarge) {
  VectorBuilder b(op);
  SmallVector<Operation *> senders{op};
  for (Region &region : op->getRegions())
    for (Block &block : region) {
      copyArgumentsOnEntry(b, block, isLarge);
      senders.push_back(block.getTerminator());
    }
  b.setInsertionPointAfter(op);
  for (Value result : op->getResults())
    if (isLarge(result.getType()))
      retypeAsBuffer(b, result, std::nullopt);
  for (Operation *sender : senders)
    for (OpOperand &operand : sender->getOpOperands())
      if (isLarge(operand.get().getType()))
        operand.set(b.bufferOf(operand.get()).memref);
}

} // namespace

void inlineCallsWithLargeVectors(gpu::GPUModuleOp module) {
  for (auto callee : llvm::make_early_inc_range(module.getOps<func::FuncOp>())) {
    if ((llvm::none_of(callee.getArgumentTypes(), IsLarge()) &&
         llvm::none_of(callee.getResultTypes(), IsLarge())) ||
        !callee.getBody().hasOneBlock())
      continue;
    SmallVector<func::CallOp> calls;
    module.walk([&](func::CallOp call) {
      if (call.getCallee() == callee.getName() && !callee->isAncestor(call))
        calls.push_back(call);
    });
    for (func::CallOp call : calls) {
      IRRewriter rewriter(call);
      IRMapping mapping;
      mapping.map(callee.getArguments(), call.getOperands());
      for (Operation &op : callee.front().without_terminator())
        rewriter.clone(op, mapping);
      rewriter.replaceOp(call,
                         llvm::map_to_vector(callee.front().getTerminator()->getOperands(),
                                             [&](Value value) { return mapping.lookup(value); }));
    }
    if (SymbolTable::symbolKnownUseEmpty(callee, module))
      callee.erase();
  }
}

LogicalResult checkVectorSizes(FunctionOpInterface function) {
  constexpr int64_t maxElements = 4096;
  IsLarge isHuge{maxElements};
  Operation *op = findOpIn(function, [&](Operation *each) {
    return !isRegisterAccess(each) && (llvm::any_of(each->getOperandTypes(), isHuge) ||
                                       llvm::any_of(each->getResultTypes(), isHuge));
  });
  if (!op)
    return success();
  return emitError(op->getLoc()) << "there is no lowering for '" << op->getName()
                                 << "' on a vector of more than " << maxElements
                                 << " elements; distribute the kernel first, or use smaller tiles";
}

void expandLargeVectors(FunctionOpInterface function) {
  // A lane's fragments are meant for its registers.
  bool hasFragments = recordedSubgroupModel(function).level == KernelLevel::Lane;
  IsLarge isLarge{hasFragments ? maxFragmentElements : maxRegisterElements};
  SmallVector<Operation *> ops;
  function.walk([&](Operation *op) {
    if (!isa_and_present<vector::MaskOp>(op->getParentOp()) &&
        (llvm::any_of(op->getOperandTypes(), isLarge) ||
         llvm::any_of(op->getResultTypes(), isLarge)))
      ops.push_back(op);
  });
  for (Operation *op : ops) {
    if (isa<scf::ForOp, scf::IfOp, scf::WhileOp, scf::IndexSwitchOp>(op))
      passBuffersThrough(op, isLarge);
    else
      LargeVectorExpander(op).expand();
  }
}

} // namespace passlight::compiler
