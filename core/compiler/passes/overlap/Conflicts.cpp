#include "core/compiler/passes/overlap/Conflicts.h"

#include "core/compiler/analysis/Aliasing.h"
#include "core/compiler/analysis/Buffers.h"

#include "llvm/Support/CheckedArithmetic.h"

namespace passlight::compiler {
namespace {

/// Returns whether the op is an outlined kernel's launch that may go beyond its operands.
bool launchExceedsOperands(Operation *op, ModuleSummary &summary) {
  auto launch = dyn_cast<gpu::LaunchFuncOp>(op);
  if (!launch)
    return false;
  auto holdsBuffers = [](Value operand) {
    return isBuffer(operand) && isBufferType(getElementTypeOrSelf(operand));
  };
  Operation *module =
      summary.getSymbols().lookupNearestSymbolFrom(op, launch.getKernelModuleName());
  return !module || findOpIn(module, mayExceedSource) ||
         llvm::any_of(launch.getKernelOperands(), holdsBuffers);
}

/// Returns the subview of a buffer from outside the loop that contains this buffer, or null.
memref::SubViewOp chunkAround(Value buffer, scf::ForOp loop) {
  for (; !loop.isDefinedOutsideOfLoop(buffer); buffer = viewSourceOf(buffer)) {
    Operation *view = buffer.getDefiningOp();
    if (!isa_and_present<memref::SubViewOp, memref::CastOp, memref::ExpandShapeOp,
                         memref::CollapseShapeOp>(view))
      break;
    if (auto chunk = dyn_cast<memref::SubViewOp>(view);
        chunk && loop.isDefinedOutsideOfLoop(chunk.getSource()))
      return chunk.getSourceType().getLayout().isIdentity() ? chunk : nullptr;
  }
  return nullptr;
}

/// Returns how much the offset grows in each iteration, or 0 if that is not known.
int64_t advanceOf(OpFoldResult offset, scf::ForOp loop) {
  int64_t step = getConstantIntValue(loop.getStep()).value_or(0);
  auto value = dyn_cast<Value>(offset);
  if (value == loop.getInductionVar())
    return step;
  auto product = value ? value.getDefiningOp<arith::MulIOp>() : nullptr;
  for (unsigned side = 0; product && side < 2; ++side)
    if (product->getOperand(side) == loop.getInductionVar())
      return llvm::checkedMul(step, getConstantIntValue(product->getOperand(1 - side)).value_or(0))
          .value_or(0);
  return 0;
}

/// Returns whether the buffers are in chunks that no two iterations share.
bool areInSeparateChunks(Value a, Value b, scf::ForOp loop) {
  memref::SubViewOp first = chunkAround(a, loop);
  memref::SubViewOp second = chunkAround(b, loop);
  if (!first || !second || first.getSource() != second.getSource())
    return false;
  for (auto [at, offset, other] :
       llvm::enumerate(first.getMixedOffsets(), second.getMixedOffsets())) {
    int64_t advance = offset == other ? advanceOf(offset, loop) : 0;
    auto fits = [advance, dimension = at](memref::SubViewOp chunk) {
      std::optional<int64_t> size = getConstantIntValue(chunk.getMixedSizes()[dimension]);
      return size && *size <= advance && isOneInteger(chunk.getMixedStrides()[dimension]);
    };
    if (advance > 0 && fits(first) && fits(second))
      return true;
  }
  return false;
}

/// Returns whether each iteration allocates the buffer anew, and hands it to no other.
bool isLocalToIteration(Value buffer, scf::ForOp loop, const BufferAnalysis &analysis) {
  return llvm::none_of(loop.getResults(), isBuffer) &&
         llvm::all_of(analysis.rootsOf(buffer), [&](Value root) {
           return isFresh(root) && !loop.isDefinedOutsideOfLoop(root) &&
                  analysis.kindOf(root) == RootKind::NonEscaping;
         });
}

/// One token stands for all the iterations of an op. So disjoint views of one base are told apart
/// only if that base is the same memory in all of them.
bool mayEverOverlap(Value a, Value b, const FunctionAliases &aliases) {
  Value base = viewBaseOf(a);
  return (base == viewBaseOf(b) && !isFresh(base) && !isArgumentOrGlobal(base)) ||
         aliases.mayOverlap(a, b);
}

/// Returns whether the host's buffer may be in a host-shared allocation that the device uses. Some
/// drivers move such an allocation as a whole, so the two must not use it at once in any way.
bool sharesAllocation(const Access &onDevice, Value onHost, const FunctionAliases &aliases) {
  for (Value root : aliases.rootsOf(onDevice.buffer))
    for (Value other : aliases.rootsOf(onHost))
      if ((isLaunch(onDevice.op) || isOnDevice(root)) && aliases.mayOverlap(root, other))
        return true;
  return false;
}

} // namespace

Footprint::Footprint(Operation *op, ModuleSummary &summary) : isOnHost(!isDeviceWork(op)) {
  llvm::MapVector<Value, Effects> effects;
  op->walk([&](Operation *inner) {
    for (const Access &access : summary.accessesOf(inner))
      effects[access.buffer] |= access.effects;
    isUnbounded |= summary.hasHiddenAccesses(inner) || launchExceedsOperands(inner, summary);
  });
  for (auto [buffer, total] : effects)
    accesses.push_back({op, buffer, total});
}

bool footprintsConflict(const Footprint &first, const Footprint &second,
                        const FunctionAliases &aliases, scf::ForOp loop) {
  if (first.isUnbounded || second.isUnbounded)
    return true;
  auto changes = [](const Access &access) { return access.effects.writes || access.effects.frees; };
  auto areApart = [&](Value a, Value b) {
    return !mayEverOverlap(a, b, aliases) ||
           (loop && (isLocalToIteration(a, loop, aliases) || areInSeparateChunks(a, b, loop)));
  };
  for (const Access &a : first.accesses)
    for (const Access &b : second.accesses)
      if (((changes(a) || changes(b)) && !areApart(a.buffer, b.buffer)) ||
          (second.isOnHost && sharesAllocation(a, b.buffer, aliases)))
        return true;
  return false;
}

} // namespace passlight::compiler
