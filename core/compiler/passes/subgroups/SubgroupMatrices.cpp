// A !gpu.mma_matrix becomes a vector in each lane, its fragment. In subgroups of S, element e of
// lane l's fragment is element e * S + l of the matrix, in row-major order.

#include "core/compiler/passes/subgroups/SubgroupMatrices.h"

#include "core/compiler/passes/lowering/StandardLowering.h"
#include "core/compiler/passes/subgroups/VectorBuffers.h"

namespace passlight::compiler {
namespace {

VectorType fragmentTypeOf(Type type, int64_t subgroupSize) {
  auto matrix = cast<gpu::MMAMatrixType>(type);
  return VectorType::get(llvm::product_of(matrix.getShape()) / subgroupSize,
                         signlessTypeOf(matrix.getElementType()));
}

class MatrixExpander {
public:
  explicit MatrixExpander(Operation *op) : op(op), b(op) {}

  void expand() {
    Value result =
        TypeSwitch<Operation *, Value>(op)
            .Case<gpu::SubgroupMmaLoadMatrixOp, gpu::SubgroupMmaStoreMatrixOp,
                  gpu::SubgroupMmaComputeOp, gpu::SubgroupMmaElementwiseOp>(
                [&](auto each) { return build(each); })
            .Case([&](gpu::SubgroupMmaConstantMatrixOp each) {
              return vector::BroadcastOp::create(b, resultType(), b.signless(each.getValue()));
            })
            .Case([&](gpu::SubgroupMmaExtractThreadLocalOp each) {
              return vector::ExtractOp::create(b, fragmentOf(each.getMatrix()),
                                               OpFoldResult(each.getIndices().back()));
            })
            .Case([&](gpu::SubgroupMmaInsertThreadLocalOp each) {
              return vector::InsertOp::create(b, b.signless(each.getValue()),
                                              fragmentOf(each.getMatrix()),
                                              OpFoldResult(each.getIndices().back()));
            });
    if (result)
      op->getResult(0).replaceAllUsesWith(b.retype(result, op->getResult(0).getType()));
    op->erase();
  }

private:
  VectorType resultType() const {
    return fragmentTypeOf(op->getResult(0).getType(), b.subgroupSize);
  }
  Value fragmentOf(Value matrix) {
    return b.retype(matrix, fragmentTypeOf(matrix.getType(), b.subgroupSize));
  }

  /// Calls `build` in a loop over the lane's elements, with each one's position, row and column.
  void forEachOwnElement(gpu::MMAMatrixType type, function_ref<void(Value, Value, Value)> build) {
    Value lane = b.laneId();
    Value columns = b.constant(type.getShape()[1]);
    b.forEach(fragmentTypeOf(type, b.subgroupSize).getNumElements(), [&](Value at) {
      Value element = b.scale(at, b.subgroupSize, lane);
      build(at, b.divide(element, columns), b.remainder(element, columns));
    });
  }

  /// Calls `build` for each of the lane's elements, with a flat view of the memref and an index.
  void forEachAddress(auto access, Value memref, gpu::MMAMatrixType type,
                      function_ref<void(Value, Value, Value)> build) {
    int64_t leading = access.getLeadDimension().getSExtValue();
    bool isTransposed = access.getTranspose().has_value();
    auto metadata = memref::ExtractStridedMetadataOp::create(b, memref);
    Value offset = b.offsetOf(metadata, access.getIndices());
    int64_t span = (type.getShape()[isTransposed] - 1) * leading + type.getShape()[!isTransposed];
    Value flat = memref::ReinterpretCastOp::create(
        b, metadata.getBaseBuffer(), OpFoldResult(offset),
        ArrayRef<OpFoldResult>(b.getIndexAttr(span)), ArrayRef<OpFoldResult>(b.getIndexAttr(1)));
    forEachOwnElement(type, [&](Value at, Value row, Value column) {
      build(at, flat, isTransposed ? b.scale(column, leading, row) : b.scale(row, leading, column));
    });
  }

  Value build(gpu::SubgroupMmaLoadMatrixOp load) {
    VectorBuffer fragment = b.newBuffer(resultType());
    forEachAddress(load, load.getSrcMemref(), cast<gpu::MMAMatrixType>(load.getType()),
                   [&](Value at, Value memref, Value index) {
                     b.store(b.signless(memref::LoadOp::create(b, memref, index)), fragment, at);
                   });
    return b.valueIn(fragment, resultType());
  }

  Value build(gpu::SubgroupMmaStoreMatrixOp store) {
    VectorBuffer fragment = b.bufferOf(fragmentOf(store.getSrc()));
    forEachAddress(store, store.getDstMemref(), cast<gpu::MMAMatrixType>(store.getSrc().getType()),
                   [&](Value at, Value memref, Value index) {
                     Value element = b.retype(b.load(fragment, at), getElementTypeOrSelf(memref));
                     memref::StoreOp::create(b, element, memref, index);
                   });
    return {};
  }

  /// Collects the whole matrix in this lane, in row-major order.
  VectorBuffer gather(Value matrix, Type element) {
    bool isUnsigned =
        cast<gpu::MMAMatrixType>(matrix.getType()).getElementType().isUnsignedInteger();
    VectorType fragment = fragmentTypeOf(matrix.getType(), b.subgroupSize);
    int64_t count = fragment.getNumElements();
    VectorBuffer byLane =
        b.newBuffer(VectorType::get(count * b.subgroupSize, fragment.getElementType()));
    for (auto [lane, value] : llvm::enumerate(b.readAllLanes(fragmentOf(matrix))))
      b.store(value, byLane, b.constant(static_cast<int64_t>(lane) * count));
    VectorBuffer whole = b.newBuffer(VectorType::get(byLane.count(), element));
    b.forEachIndex({b.subgroupSize, count}, [&](ValueRange at) {
      Value value = b.convert(b.load(byLane, b.scale(at[0], count, at[1])), element, isUnsigned);
      b.store(value, whole, b.scale(at[1], b.subgroupSize, at[0]));
    });
    return whole;
  }

  Value build(gpu::SubgroupMmaComputeOp compute) {
    auto type = cast<gpu::MMAMatrixType>(compute.getType());
    Type wide = type.getElementType().isF16() ? b.getF32Type() : type.getElementType();
    int64_t depth = cast<gpu::MMAMatrixType>(compute.getOpA().getType()).getShape()[1];
    VectorBuffer left = gather(compute.getOpA(), wide);
    VectorBuffer right = gather(compute.getOpB(), wide);
    VectorBuffer start = b.bufferOf(fragmentOf(compute.getOpC()));
    VectorBuffer result = b.newBuffer(resultType());
    forEachOwnElement(type, [&](Value at, Value row, Value column) {
      scf::ForOp loop = b.enterLoop(b.constant(0), b.constant(depth), b.constant(1),
                                    b.convert(b.load(start, at), wide));
      Value k = loop.getInductionVar();
      Value a = b.load(left, b.scale(row, depth, k));
      Value sum = b.multiplyAdd(a, b.load(right, b.scale(k, type.getShape()[1], column)),
                                loop.getRegionIterArg(0));
      scf::YieldOp::create(b, sum);
      b.setInsertionPointAfter(loop);
      b.store(loop.getResult(0), result, at);
    });
    return b.valueIn(result, resultType());
  }

  Value build(gpu::SubgroupMmaElementwiseOp elementwise) {
    auto operands = llvm::map_to_vector(op->getOperands(), [&](Value v) { return fragmentOf(v); });
    if (elementwise.getOpType() == gpu::MMAElementwiseOp::NEGATES)
      operands.insert(operands.begin(), b.zeroOf(resultType()));
    StringRef name = llvm::StringSwitch<StringRef>(stringifyEnum(elementwise.getOpType()))
                         .Case("maxf", "maximumf")
                         .Case("minf", "minimumf")
                         .Case("divs", "divsi")
                         .Case("divu", "divui")
                         .Case("negatef", "negf")
                         .Case("negates", "subi")
                         .Default(stringifyEnum(elementwise.getOpType()));
    OperationState state(b.getLoc(), ("arith." + name).str(), operands, resultType());
    return b.OpBuilder::create(state)->getResult(0);
  }

  Operation *op;
  VectorBuilder b;
};

bool isMatrixOp(Operation *op) {
  return op->getName().getStringRef().starts_with("gpu.subgroup_mma_");
}

LogicalResult checkMatrixOp(Operation *op, int64_t subgroupSize) {
  SmallVector<Type> types(op->getOperandTypes());
  llvm::append_range(types, op->getResultTypes());
  for (Type type : types) {
    auto matrix = dyn_cast<gpu::MMAMatrixType>(type);
    if (matrix && llvm::product_of(matrix.getShape()) % subgroupSize != 0)
      return emitError(op->getLoc())
             << type << " cannot be divided among " << subgroupSize << " lanes";
    if (isa<MemRefType>(type) && isa<VectorType>(getElementTypeOrSelf(type)))
      return emitError(op->getLoc())
             << "there is no lowering for '" << op->getName() << "' of a memref of vectors";
  }
  if (isa<gpu::SubgroupMmaExtractThreadLocalOp, gpu::SubgroupMmaInsertThreadLocalOp>(op) &&
      llvm::count_if(op->getOperandTypes(), llvm::IsaPred<IndexType>) != 1)
    return emitError(op->getLoc())
           << "there is a lowering for '" << op->getName() << "' only with one index";
  return success();
}

} // namespace

LogicalResult expandSubgroupMatrices(gpu::GPUModuleOp module) {
  SmallVector<Operation *> ops;
  module.walk([&](Operation *op) {
    if (isMatrixOp(op))
      ops.push_back(op);
  });
  if (ops.empty())
    return success();
  int64_t subgroupSize = SubgroupBuilder(ops.front()).subgroupSize;
  for (Operation *op : ops) {
    if (SubgroupBuilder(op).subgroupSize != subgroupSize)
      return emitError(op->getLoc())
             << "kernels with matrices and different subgroup sizes need a gpu.module each";
    if (failed(checkMatrixOp(op, subgroupSize)))
      return failure();
    MatrixExpander(op).expand();
  }
  replaceTypes(module, [&](Type type) -> Type {
    return isa<gpu::MMAMatrixType>(type) ? fragmentTypeOf(type, subgroupSize) : nullptr;
  });
  for (auto function : module.getOps<FunctionOpInterface>())
    finishVectorBuffers(function, /*hasHeap=*/false);
  return success();
}

} // namespace passlight::compiler
