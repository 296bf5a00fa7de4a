#include "app/commands/Reading.h"

#include "core/client/workers/GraphWorker.h"
#include "core/ir/graph/ControlFlowGraph.h"
#include "core/ir/navigation/Outline.h"

namespace passlight::app {
namespace {

struct CfgOptions : CommonOptions {
  std::string function;
  std::optional<int> line;
  bool dot = false;
  bool svg = false;
};

/// Returns the entry of the function with this name, or without a name of the only function.
int chooseCfgFunction(const Listing &listing, const std::vector<OutlineEntry> &outline,
                      const std::string &name) {
  constexpr size_t maxListed = 20;
  std::vector<int> found = findInOutline(outline, name);
  bool isKnown = !found.empty();
  for (int entry = 0; name.empty() && entry < std::ssize(outline); ++entry)
    if (!outline[entry].name.empty() && (outline[entry].kind == OutlineKind::Function ||
                                         outline[entry].kind == OutlineKind::Kernel))
      found.push_back(entry);
  // A gpu.module often has the name of its kernel.
  if (found.size() == 1 && outline[found[0]].kind == OutlineKind::Module)
    found = findInOutline(outline, pathOf(outline, found[0]) + "::" + name);
  std::erase_if(found, [&](int entry) {
    OpIndex op = outline[entry].op;
    return outline[entry].kind == OutlineKind::Declaration ||
           functionAround(listing, listing.ops[op].line) != op;
  });
  // An op that exports a function may have the same name, and a body of its own.
  auto isOther = [&](int entry) { return outline[entry].kind == OutlineKind::Other; };
  if (!std::ranges::all_of(found, isOther))
    std::erase_if(found, isOther);
  if (found.size() == 1)
    return found[0];
  if (found.empty())
    throw InputError(name.empty() ? "this stage has no function with a body"
                     : isKnown    ? "'" + name + "' is not a function with a body"
                                  : "this stage has no function called '" + name +
                                        "'; 'passlight outline' lists those that it has");
  std::vector<std::string> paths;
  for (int entry : std::span(found).first(std::min(found.size(), maxListed)))
    paths.push_back(pathOf(outline, entry));
  throw InputError("choose a function with --function or --line: " + join(paths, ", ") +
                   (found.size() > maxListed ? ", ..." : ""));
}

/// Returns the entry of the function that has the op at a line.
int cfgFunctionAt(const Listing &listing, const std::vector<OutlineEntry> &outline, int line,
                  const Job &job) {
  auto op = std::ranges::find(listing.ops, line,
                              [&](const ListedOp &listed) { return job.lineOf(listed); });
  auto entry =
      std::ranges::find(outline, op == listing.ops.end() ? noOp : functionAround(listing, op->line),
                        &OutlineEntry::op);
  if (entry == outline.end())
    throw InputError("no op of a function starts at line " + std::to_string(line) + " of stage " +
                     std::to_string(job.chosenIndex()));
  return static_cast<int>(entry - outline.begin());
}

/// Returns the lines of a node's first op, since the line of a label in the user's file is unknown.
ListedOp placeOfCfgNode(const Listing &listing, const CfgNode &node) {
  return {.line = node.line,
          .sourceLine = node.ops.empty() ? 0 : listing.ops[node.ops[0]].sourceLine};
}

OrderedJson cfgAsJson(const Listing &listing, const ControlFlowGraph &graph,
                      const std::string &function, const Job &job) {
  OrderedJson nodes = OrderedJson::array();
  for (const CfgNode &node : graph.nodes) {
    OrderedJson names = OrderedJson::array();
    for (OpIndex op : node.ops)
      names.push_back(listing.nameOf(op));
    nodes.push_back({{"id", nodes.size()},
                     {"title", node.title},
                     {"label", orNull(node.label)},
                     {"ops", names},
                     {"reachable", node.isReachable}});
    job.addLines(nodes.back(), placeOfCfgNode(listing, node));
  }
  OrderedJson edges = OrderedJson::array();
  for (const CfgEdge &edge : graph.edges)
    edges.push_back({{"from", edge.from},
                     {"to", edge.to},
                     {"label", orNull(edge.label)},
                     {"kind", nameOf(edge.kind)},
                     {"back", edge.isBackEdge}});
  return {{"function", function}, {"stage", job.chosenIndex()}, {"nodes", nodes}, {"edges", edges}};
}

std::string cfgAsText(const Listing &listing, const ControlFlowGraph &graph, const Job &job) {
  std::vector<std::vector<std::string>> successors(graph.nodes.size());
  for (const CfgEdge &edge : graph.edges) {
    std::vector<std::string> notes;
    if (!edge.label.empty())
      notes.push_back(edge.label);
    if (edge.kind == CfgEdgeKind::Unknown || edge.isBackEdge)
      notes.emplace_back(edge.kind == CfgEdgeKind::Unknown ? "maybe" : "back");
    successors[edge.from].push_back(std::to_string(edge.to) +
                                    (notes.empty() ? "" : " (" + join(notes, ", ") + ")"));
  }
  std::vector<std::vector<std::string>> rows{{"node", "line", "block", "ops", "last op", "to"}};
  for (size_t index = 0; const CfgNode &node : graph.nodes) {
    int line = job.lineOf(placeOfCfgNode(listing, node));
    rows.push_back({std::to_string(index), line ? std::to_string(line) : "",
                    describeNode(listing, node).front(), std::to_string(node.ops.size()),
                    node.ops.empty() ? "" : listing.nameOf(node.ops.back()),
                    join(successors[index], ", ")});
    ++index;
  }
  return formatColumns(rows, "rrlrll");
}

ExitStatus showCfg(const CfgOptions &options) {
  Job job(options, options.file);
  std::shared_ptr<const Listing> listing = listingToRead(job);
  if (!listing)
    return job.fail();
  std::vector<OutlineEntry> outline = outlineOf(*listing);
  int entry = options.line ? cfgFunctionAt(*listing, outline, *options.line, job)
                           : chooseCfgFunction(*listing, outline, options.function);
  std::string path = pathOf(outline, entry);
  ControlFlowGraph graph = controlFlowOf(*listing, outline[entry].op);
  if (options.json) {
    printJson(cfgAsJson(*listing, graph, path, job));
  } else if (options.dot) {
    std::cout << toDot(*listing, graph, path);
  } else if (options.svg) {
    auto svg = job.awaitAndReport(
        renderSvgInWorker(&job.session(), toDot(*listing, graph, path), options.limits));
    if (!svg)
      return Fault;
    std::cout << *svg;
  } else {
    std::cout << path << '\n' << cfgAsText(*listing, graph, job);
  }
  return Success;
}

} // namespace

Action declareCfg(CLI::App &command) {
  auto options = declareCommon<CfgOptions>(command);
  options->declareStage(command, "The stage to show; default: the last");
  command.add_option("--function", options->function,
                     "The function, as NAME or MODULE::NAME; default: the only one");
  command
      .add_option("--line", options->line,
                  "The line of any op in the function, in place of its name")
      ->excludes("--function");
  CLI::Option *dot = command.add_flag("--dot", options->dot, "Print the graph in Graphviz's DOT")
                         ->excludes("--json");
  command.add_flag("--svg", options->svg, "Print the graph as SVG")
      ->excludes(dot)
      ->excludes("--json");
  return [options] { return showCfg(*options); };
}

} // namespace passlight::app
