#include "core/compiler/analysis/CalleeEffects.h"
#include "core/compiler/analysis/Copies.h"
#include "core/compiler/analysis/GraphNodes.h"
#include "core/compiler/analysis/MemoryReports.h"
#include "core/protocol/run/TimingGroups.h"

#include <set>

namespace passlight::compiler {
namespace {

class FunctionGraph {
public:
  FunctionGraph(FunctionOpInterface function, BufferGraph &graph, CalleeEffects &callees,
                AsmState &names, PlaceLookup placeOf)
      : function(function), analysis(function, callees.getSymbols()), graph(graph),
        callees(callees), names(names), placeOf(placeOf), name(qualifiedNameOf(function)) {}

  void build() {
    auto addIfRoot = [&](Value value) {
      if (isBuffer(value) && analysis.sourcesOf(value).empty())
        nodeOfBuffer(value);
    };
    function->walk<WalkOrder::PreOrder>([&](Operation *op) {
      llvm::for_each(op->getResults(), addIfRoot);
      if (isLaunch(op))
        nodeOfCode(op);
      for (Region &region : op->getRegions())
        llvm::for_each(region.getArguments(), addIfRoot);
      addAccesses(op);
    });
  }

private:
  int addNode(GraphNode node, Operation *op) {
    OpPlace place = placeOf(op);
    node.function = name;
    node.line = place.line;
    node.sourceLine = place.sourceLine;
    graph.nodes.push_back(std::move(node));
    return static_cast<int>(graph.nodes.size()) - 1;
  }

  void addEdge(EdgeKind kind, int from, int to) {
    if (from != to && edges.emplace(kind, from, to).second)
      graph.edges.push_back({kind, from, to});
  }

  int nodeOfBuffer(Value value) {
    if (value.getDefiningOp<memref::GetGlobalOp>())
      value = analysis.rootsOf(value).front();
    if (auto found = bufferNodes.find(value); found != bufferNodes.end())
      return found->second;
    int node = addNode(describeBuffer(value, analysis, names), ownerOpOf(value));
    bufferNodes[value] = node;
    for (Value source : analysis.sourcesOf(value))
      addEdge(EdgeKind::Alias, nodeOfBuffer(source), node);
    return node;
  }

  /// Returns the launch around the op, or else its outermost ancestor that contains no launch.
  Operation *codeAround(Operation *op) {
    if (auto launch = op->getParentOfType<gpu::LaunchOp>())
      return launch;
    if (function->getParentOfType<gpu::GPUModuleOp>())
      return function;
    while (!isLaunch(op) && !isa<gpu::MemsetOp>(op) && op->getParentOp() != function &&
           !holdsLaunch(op->getParentOp()))
      op = op->getParentOp();
    return isSingleAccess(op) ? function : op;
  }

  bool holdsLaunch(Operation *op) {
    auto [entry, isNew] = launchHolders.try_emplace(op);
    if (isNew)
      entry->second = isLaunch(op) || findOpIn(op, isLaunch);
    return entry->second;
  }

  int nodeOfCode(Operation *op) {
    Operation *code = codeAround(op);
    auto [entry, isNew] = codeNodes.try_emplace(code);
    if (isNew) {
      GraphNode node = describeCode(code, function);
      node.family = node.kind == NodeKind::Kernel ? kindOfKernel(node.label) : node.label;
      if (auto launch = dyn_cast<gpu::LaunchOp>(code); launch && !launch.getFunction())
        node.label += " " + std::to_string(++unnamedKernels);
      entry->second = addNode(std::move(node), code == function ? op : code);
    } else if (code == function) {
      graph.nodes[entry->second].otherLines.push_back(placeOf(op).line);
    }
    return entry->second;
  }

  void addAccesses(Operation *op) {
    if (auto ends = copyOperandsOf(op)) {
      OpPlace place = placeOf(op);
      graph.edges.push_back({EdgeKind::Copy, nodeOfBuffer(ends->first), nodeOfBuffer(ends->second),
                             bytesCopiedBy(op), place.line, place.sourceLine});
      return;
    }
    for (const Access &access : callees.accessesOf(op)) {
      int buffer = nodeOfBuffer(access.buffer);
      if (access.effects.frees)
        graph.nodes[buffer].otherLines.push_back(placeOf(op).line);
      if (access.effects.reads)
        addEdge(EdgeKind::Read, buffer, nodeOfCode(op));
      if (access.effects.writes)
        addEdge(EdgeKind::Write, nodeOfCode(op), buffer);
    }
  }

  FunctionOpInterface function;
  BufferAnalysis analysis;
  BufferGraph &graph;
  CalleeEffects &callees;
  AsmState &names;
  PlaceLookup placeOf;
  std::string name;
  int unnamedKernels = 0;
  DenseMap<Value, int> bufferNodes;
  DenseMap<Operation *, int> codeNodes;
  DenseMap<Operation *, bool> launchHolders;
  std::set<std::tuple<EdgeKind, int, int>> edges;
};

/// Returns whether the kernel needs no graph of its own, because it is launched and has no memory
/// besides the buffers of its launch.
bool isShownByItsLaunch(FunctionOpInterface function, const DenseSet<Operation *> &launched) {
  auto allocates = [](Operation *op) { return llvm::any_of(op->getResults(), isFresh); };
  return isa<gpu::GPUFuncOp>(*function) && launched.contains(function) &&
         llvm::none_of(function.getArguments(), isAttribution) && !findOpIn(function, allocates);
}

} // namespace

BufferGraph buildBufferGraph(ModuleOp module, AsmState &names, PlaceLookup placeOf) {
  BufferGraph graph;
  CalleeEffects callees;
  DenseSet<Operation *> launched;
  module.walk([&](Operation *op) {
    graph.hasTensors |= llvm::any_of(op->getOperandTypes(), llvm::IsaPred<TensorType>);
    if (auto launch = dyn_cast<gpu::LaunchFuncOp>(op))
      launched.insert(callees.getSymbols().lookupNearestSymbolFrom(op, launch.getKernel()));
  });
  module.walk<WalkOrder::PreOrder>([&](FunctionOpInterface function) {
    if (!function.isExternal() && !isShownByItsLaunch(function, launched))
      FunctionGraph(function, graph, callees, names, placeOf).build();
    return WalkResult::skip();
  });
  return graph;
}

} // namespace passlight::compiler
