// A token and a group become the runtime's handles. An async value becomes the address of a cell,
// which holds its region's token and then the value. The values that a region captures are passed
// to its function in one struct, the frame.

#include "core/compiler/codegen/AsyncRegions.h"

#include "core/compiler/codegen/AsyncOps.h"
#include "core/compiler/codegen/RuntimeCall.h"
#include "core/compiler/passes/common/IndexBuilder.h"
#include "core/compiler/passes/lowering/StandardLowering.h"

#include "mlir/Dialect/Async/IR/Async.h"
#include "mlir/Transforms/RegionUtils.h"

namespace passlight::compiler {
namespace {

bool isAsyncHandle(Type type) {
  return isa<async::TokenType, async::GroupType, async::ValueType>(type);
}

class RegionOutliner {
public:
  RegionOutliner(ModuleOp module, const LLVMTypeConverter &converter,
                 const HostLoweringContext &context)
      : module(module), converter(converter), context(context), symbols(module) {}

  void run(ArrayRef<Operation *> ops) {
    for (Operation *op : ops)
      if (DenseSet<Operation *> visited; isa<async::ExecuteOp>(op) && mayPrint(op, visited))
        printing.insert(op);
    for (Operation *op : ops) {
      IndexBuilder b(op->getLoc(), op);
      op->replaceAllUsesWith(lower(b, op));
      op->erase();
    }
    replaceTypes(module, [&](Type type) { return isAsyncHandle(type) ? pointerType : Type(); });
  }

private:
  /// Returns whether the op may print, or call a function that is not known to be thread-safe.
  bool mayPrint(Operation *root, DenseSet<Operation *> &visited) {
    return visited.insert(root).second && findOpIn(root, [&](Operation *op) {
             if (auto launch = dyn_cast<gpu::LaunchFuncOp>(op)) {
               auto kernel = context.kernelIndices.find(launch.getKernel());
               return kernel != context.kernelIndices.end() &&
                      context.kernels[kernel->second].prints;
             }
             auto call = dyn_cast<CallOpInterface>(op);
             if (!call)
               return isa<vector::PrintOp>(op);
             auto name = dyn_cast_if_present<SymbolRefAttr>(call.getCallableForCallee());
             auto callee =
                 name ? symbols.lookup<FunctionOpInterface>(name.getLeafReference()) : nullptr;
             if (callee && callee.isExternal())
               return !callee.getName().starts_with("mgpu") &&
                      !callee.getName().starts_with("passlight_");
             return !callee || mayPrint(callee, visited);
           });
  }

  Type loweredTypeOf(Type type) const {
    Type lowered = isAsyncHandle(type) ? pointerType : converter.convertType(type);
    return lowered ? lowered : type;
  }

  Value lowered(IndexBuilder &b, Value value) const {
    return b.retype(value, loweredTypeOf(value.getType()));
  }

  /// Returns a struct without padding, whose fields are accessed without any alignment.
  Type packedStructOf(TypeRange types) const {
    return LLVM::LLVMStructType::getLiteral(
        pointerType.getContext(),
        llvm::map_to_vector(types, [&](Type type) { return loweredTypeOf(type); }),
        /*isPacked=*/true);
  }

  Type cellTypeOf(Value value) const {
    return packedStructOf({pointerType, cast<async::ValueType>(value.getType()).getValueType()});
  }

  Value sizeOf(IndexBuilder &b, Type type) const {
    Value end = LLVM::GEPOp::create(b, pointerType, type, LLVM::ZeroOp::create(b, pointerType),
                                    ArrayRef<LLVM::GEPArg>{1});
    return LLVM::PtrToIntOp::create(b, b.getI64Type(), end);
  }

  Value fieldOf(IndexBuilder &b, Type type, Value address, size_t index) const {
    return LLVM::GEPOp::create(b, pointerType, type, address,
                               ArrayRef<LLVM::GEPArg>{0, static_cast<int32_t>(index)});
  }

  Value load(IndexBuilder &b, Type type, Value address) const {
    return b.retype(LLVM::LoadOp::create(b, loweredTypeOf(type), address, /*alignment=*/1), type);
  }

  Value tokenOf(IndexBuilder &b, Value handle) const {
    return isa<async::ValueType>(handle.getType()) ? load(b, pointerType, lowered(b, handle))
                                                   : lowered(b, handle);
  }

  Value call(IndexBuilder &b, StringRef name, ValueRange arguments, Type result = {}) const {
    return createLlvmCall(b, b.getLoc(), module, name, arguments, result);
  }

  /// Waits for a token, a group or a value. Returns what a value holds, or else null.
  Value await(IndexBuilder &b, Value handle) const {
    call(b, "passlight_await", tokenOf(b, handle));
    auto type = dyn_cast<async::ValueType>(handle.getType());
    return type
               ? load(b, type.getValueType(), fieldOf(b, cellTypeOf(handle), lowered(b, handle), 1))
               : Value();
  }

  SmallVector<Value> lower(IndexBuilder &b, Operation *op) {
    if (auto execute = dyn_cast<async::ExecuteOp>(op))
      return lowerRegion(b, execute);
    if (isa<async::CreateGroupOp>(op))
      return {
          b.retype(call(b, "passlight_create_group", {}, pointerType), op->getResultTypes()[0])};
    if (auto add = dyn_cast<async::AddToGroupOp>(op)) {
      call(b, "passlight_add_to_group", {lowered(b, add.getGroup()), tokenOf(b, add.getOperand())});
      return {b.constant(0)};
    }
    Value held = await(b, op->getOperand(0));
    return SmallVector<Value>(op->getNumResults(), held);
  }

  /// Makes the region wait for its operands and store its results by itself.
  void makeSelfContained(async::ExecuteOp execute, ValueRange cells) {
    Block &body = *execute.getBody();
    IndexBuilder b(execute.getLoc(), &body.front());
    for (Value token : execute.getDependencies())
      await(b, token);
    for (auto [argument, value] : llvm::zip(body.getArguments(), execute.getBodyOperands()))
      argument.replaceAllUsesWith(await(b, value));
    body.eraseArguments(0, body.getNumArguments());
    Operation *yield = body.getTerminator();
    b.setInsertionPoint(yield);
    for (auto [value, result, cell] :
         llvm::zip(yield->getOperands(), execute.getBodyResults(), cells))
      LLVM::StoreOp::create(b, lowered(b, value), fieldOf(b, cellTypeOf(result), cell, 1),
                            /*alignment=*/1);
    func::ReturnOp::create(b);
    yield->erase();
  }

  /// Moves the region into a new function, and returns that and the frame to call it with.
  std::pair<func::FuncOp, Value> outline(IndexBuilder &b, Region &region) {
    SetVector<Value> captured;
    getUsedValuesDefinedAbove(region, captured);
    IndexBuilder inside(b.getLoc(), &region.front().front());
    captured.remove_if([&](Value value) {
      bool isConstant = matchPattern(value, m_Constant());
      if (isConstant)
        replaceAllUsesInRegionWith(value, inside.clone(*value.getDefiningOp())->getResult(0),
                                   region);
      return isConstant;
    });
    Type frameType = packedStructOf(ValueRange(captured.getArrayRef()).getTypes());
    Value frame = LLVM::PoisonOp::create(b, frameType);
    Value address = region.addArgument(pointerType, b.getLoc());
    for (auto [at, value] : llvm::enumerate(captured)) {
      replaceAllUsesInRegionWith(
          value, load(inside, value.getType(), fieldOf(inside, frameType, address, at)), region);
      frame = LLVM::InsertValueOp::create(b, frame, lowered(b, value), static_cast<int64_t>(at));
    }
    auto function =
        func::FuncOp::create(b.getLoc(), "passlight_region", b.getFunctionType(pointerType, {}));
    function.setPrivate();
    function.getBody().takeBody(region);
    symbols.insert(function);
    return {function, frame};
  }

  SmallVector<Value> lowerRegion(IndexBuilder &b, async::ExecuteOp execute) {
    auto cells = llvm::map_to_vector(execute.getBodyResults(), [&](Value result) {
      return call(b, "passlight_cell", sizeOf(b, cellTypeOf(result)), pointerType);
    });
    makeSelfContained(execute, cells);
    auto [function, frame] = outline(b, execute.getBodyRegion());
    Value body =
        func::ConstantOp::create(b, function.getFunctionType(), SymbolRefAttr::get(function));

    RuntimeCall runtime(execute, b);
    // A region that prints runs at once, so that the output has the same order every time.
    Value token =
        runtime.call("passlight_execute",
                     {runtime.constant(context.addSite(execute, EventKind::Host, "async.execute")),
                      b.retype(body, pointerType), runtime.spill(frame), sizeOf(b, frame.getType()),
                      runtime.constant(printing.contains(execute))},
                     /*returnsPointer=*/true);
    SmallVector<Value> results{b.retype(token, execute.getToken().getType())};
    for (auto [cell, result] : llvm::zip(cells, execute.getBodyResults())) {
      LLVM::StoreOp::create(b, token, cell);
      results.push_back(b.retype(cell, result.getType()));
    }
    return results;
  }

  ModuleOp module;
  const LLVMTypeConverter &converter;
  const HostLoweringContext &context;
  SymbolTable symbols;
  Type pointerType = LLVM::LLVMPointerType::get(module.getContext());
  DenseSet<Operation *> printing;
};

} // namespace

void outlineAsyncRegions(ModuleOp module, const LLVMTypeConverter &converter,
                         const HostLoweringContext &context) {
  SmallVector<Operation *> ops = findAsyncDialectOps(module);
  if (ops.empty())
    return;
  module.getContext()->loadDialect<arith::ArithDialect, func::FuncDialect>();
  RegionOutliner(module, converter, context).run(ops);
}

} // namespace passlight::compiler
