#include "core/compiler/passes/common/KernelNames.h"

#include "core/compiler/passes/common/Remarks.h"

#include <set>

namespace passlight::compiler {
namespace {

using Words = SetVector<std::string, SmallVector<std::string>, std::set<std::string>>;

constexpr size_t maxWords = 3;

/// Returns whether the value is a zero, or an argument of a linalg op's body whose input is one.
bool isZeroOrZeroInput(Value value) {
  if (auto argument = dyn_cast<BlockArgument>(value))
    if (auto owner = dyn_cast<LinalgOp>(ownerOpOf(value));
        owner && argument.getArgNumber() < owner.getNumDpsInputs())
      value = owner->getOperand(argument.getArgNumber());
  return matchPattern(value, m_AnyZeroFloat()) || matchPattern(value, m_Zero());
}

/// Returns a word such as "add" or "tanh", or nothing for an op that only moves or addresses data.
std::string wordFor(Operation *op) {
  if (op->getNumResults() != 1 || op->getResult(0).getType().isIndex())
    return {};
  StringRef name = op->getName().stripDialect();
  if (isOfDialect(op, "math"))
    return name.starts_with("abs") ? "abs" : name.str();
  for (StringRef word : {"add", "sub", "mul", "div", "rem", "neg", "max", "min"})
    if (isOfDialect(op, "arith") && name.starts_with(word))
      return word == "max" && llvm::any_of(op->getOperands(), isZeroOrZeroInput) ? "relu"
                                                                                 : word.str();
  return {};
}

void addArithmetic(Operation *root, Words &words) {
  root->walk([&](Operation *op) {
    if (std::string word = wordFor(op); !word.empty())
      words.insert(word);
  });
}

/// Returns the sizes of the reduction loops that slide a window over the first input.
SmallVector<int64_t> windowOf(LinalgOp op) {
  SmallVector<int64_t> extents = op.getStaticLoopRanges();
  SmallVector<int64_t> window;
  for (AffineExpr subscript : op.getIndexingMapsArray().front().getResults())
    for (unsigned loop : reductionLoopsOf(op))
      if (!isa<AffineDimExpr>(subscript) && subscript.isFunctionOfDim(loop))
        window.push_back(extents[loop]);
  return window;
}

std::string describeReduction(LinalgOp op) {
  if (auto given = op->getAttrOfType<StringAttr>(computesAttribute))
    return given.str();
  StringRef name = op->getName().stripDialect();
  Operation *combiner = yieldsOf(op).front().getDefiningOp();
  std::string word = combiner ? wordFor(combiner) : "";
  word = word == "add" ? "sum" : word == "mul" ? "product" : word.empty() ? "reduce" : word;
  bool multiplies = op.getNumDpsInputs() > 1 && holdsAny<arith::MulFOp, arith::MulIOp>(op);
  std::string convolution = name.contains("depthwise") ? "depthwise_conv" : "conv";
  if (SmallVector<int64_t> window = windowOf(op); !window.empty())
    return (multiplies ? convolution : word + "_pool") +
           (ShapedType::isDynamicShape(window) ? "" : '_' + describeShape(window));
  if (!isa<linalg::GenericOp, linalg::ReduceOp>(op))
    return name.str();
  if (op.getNumDpsInits() > 1 && holdsAny<arith::SelectOp>(op))
    return holdsAny<linalg::IndexOp>(op) ? "arg_reduce" : "reduce";
  return linalg::isaContractionOpInterface(op) ? "contraction" : word;
}

std::string joined(const Words &words) {
  return llvm::join(words.getArrayRef().take_front(maxWords), "_");
}

} // namespace

std::string describeComputation(ArrayRef<LinalgOp> ops) {
  Words reductions;
  Words others;
  for (LinalgOp op : ops) {
    if (hasNoReduction(op))
      addArithmetic(op, others);
    else
      reductions.insert(describeReduction(op));
  }
  if (reductions.empty())
    return others.empty() ? ops.front()->getName().stripDialect().str() : joined(others);
  if (reductions.contains("max") && reductions.contains("sum") && others.contains("exp") &&
      others.contains("div"))
    return "softmax";
  // Beside a reduction, biases and scales are too common to tell one kernel from another.
  for (const std::string &word : others)
    if (!llvm::is_contained({"add", "sub", "mul", "div", "neg"}, word))
      reductions.insert(word);
  return joined(reductions);
}

std::string describeComputation(gpu::LaunchOp launch) {
  if (auto given = launch->getAttrOfType<StringAttr>(computesAttribute))
    return given.str();
  Words words;
  addArithmetic(launch, words);
  SmallVector<memref::LoadOp> loads;
  SmallVector<memref::StoreOp> stores;
  launch.walk([&](memref::LoadOp load) { loads.push_back(load); });
  launch.walk([&](memref::StoreOp store) { stores.push_back(store); });
  auto isMatrixInLoop = [](memref::LoadOp load) {
    return load.getMemRefType().getRank() > 1 && isa<scf::ForOp>(load->getParentOp());
  };
  if (joined(words) == "mul_add" && loads.size() == 3 && llvm::all_of(loads, isMatrixInLoop))
    return "matmul";
  if (!words.empty() || stores.empty())
    return words.empty() ? "kernel" : joined(words);
  if (loads.empty())
    return "fill";
  ValueRange from = loads.front().getIndices();
  ValueRange to = stores.front().getIndices();
  if (from.size() < to.size())
    return "broadcast";
  return from != to && std::is_permutation(from.begin(), from.end(), to.begin(), to.end())
             ? "transpose"
             : "copy";
}

} // namespace passlight::compiler
