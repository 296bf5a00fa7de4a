#include "core/ir/graph/Dot.h"

#include "core/protocol/memory/Finding.h"
#include "core/support/Text.h"

#include <iomanip>
#include <set>
#include <sstream>

namespace passlight::ir {

std::vector<std::string> functionsOf(const BufferGraph &graph) {
  std::vector<std::string> functions;
  std::set<std::string_view> seen;
  for (const GraphNode &node : graph.nodes)
    if ((functions.empty() || node.function != functions.back()) &&
        seen.insert(node.function).second)
      functions.push_back(node.function);
  return functions;
}

BufferGraph partOf(const BufferGraph &graph, const std::string &function) {
  BufferGraph part{.hasTensors = graph.hasTensors};
  std::vector<int> renumbered(graph.nodes.size(), -1);
  for (size_t index = 0; index < graph.nodes.size(); ++index) {
    if (graph.nodes[index].function == function) {
      renumbered[index] = static_cast<int>(part.nodes.size());
      part.nodes.push_back(graph.nodes[index]);
    }
  }
  for (GraphEdge edge : graph.edges) {
    edge.from = renumbered[edge.from];
    edge.to = renumbered[edge.to];
    if (edge.from >= 0 && edge.to >= 0)
      part.edges.push_back(edge);
  }
  return part;
}

std::vector<std::string> describeNode(const GraphNode &node) {
  if (node.kind == NodeKind::Buffer)
    return {node.label, node.detail, node.space + " · " + formatBytes(node.bytes)};
  if (node.kind == NodeKind::View)
    return {node.label, node.origin + " · " + node.detail};
  if (node.kind == NodeKind::Group)
    return {node.label, node.detail, node.origin};
  return {node.label, node.detail};
}

std::string describeCopy(const GraphEdge &edge) {
  return edge.bytes == dynamicSize ? "copy" : "copy " + formatBytes(edge.bytes);
}

/// Kernels are orange and host code is grey. Memory is blue on the host, green on the device, teal
/// if it is host-shared, violet in a workgroup, and otherwise pink.
uint32_t fillColorOf(const GraphNode &node) {
  if (node.kind == NodeKind::Kernel || node.kind == NodeKind::Group || node.kind == NodeKind::Fill)
    return 0xffe2b8;
  if (node.kind == NodeKind::HostCode)
    return 0xe9e9ec;
  using enum MemorySpace;
  static const std::map<MemorySpace, uint32_t> bySpace = {
      {Host, 0xd6e6fb}, {Device, 0xd3f0d8}, {HostShared, 0xcdeeee}, {Workgroup, 0xe9dafa}};
  auto found = bySpace.find(parseEnum<MemorySpace>(node.space).value_or(Unknown));
  return found == bySpace.end() ? 0xfadbe6 : found->second;
}

std::string quoteLabel(const std::vector<std::string> &lines, bool isLeftAligned) {
  std::string quoted = "\"";
  for (char c : join(lines, "\n") + (isLeftAligned ? "\n" : "")) {
    if (c == '\n')
      quoted += isLeftAligned ? "\\l" : "\\n";
    else if (c == '&')
      quoted += "&amp;";
    else if (c == '"' || c == '\\')
      quoted += {'\\', c};
    else
      quoted += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
  }
  return quoted + '"';
}

static std::string labelWithNote(std::vector<std::string> lines, int line,
                                 const GraphNotes &notes) {
  if (auto note = notes.byLine.find(line); note != notes.byLine.end())
    lines.push_back(note->second);
  return quoteLabel(lines);
}

static void writeNode(std::ostream &out, const GraphNode &node, size_t index,
                      const GraphNotes &notes) {
  constexpr const char *stylesByKind[] = {
      "filled",         "filled,dashed",       "filled,rounded,bold",
      "filled,rounded", "filled,rounded,bold", "filled,rounded"};
  out << "    n" << index
      << " [label=" << labelWithNote(describeNode(node), isCode(node.kind) ? node.line : 0, notes)
      << ", style=\"" << stylesByKind[static_cast<int>(node.kind)] << "\", fillcolor=\"#"
      << std::hex << std::setw(6) << std::setfill('0') << fillColorOf(node) << std::dec << "\"];\n";
}

static void writeEdge(std::ostream &out, const GraphEdge &edge, const GraphNotes &notes,
                      bool isPacked) {
  out << "  n" << edge.from << " -> n" << edge.to;
  if (edge.kind == EdgeKind::Copy)
    out << " [penwidth=2, color=\"#2f6fc4\", "
        << (isPacked ? "minlen=3, labeldistance=4, taillabel=" : "label=")
        << labelWithNote({describeCopy(edge)}, edge.line, notes) << "]";
  else if (edge.kind == EdgeKind::Alias)
    out << " [style=dashed, arrowhead=none]";
  out << ";\n";
}

std::string toDot(const BufferGraph &graph, const GraphNotes &notes) {
  // Packing many functions is far quicker than one layout, but drops the ordinary labels of edges.
  constexpr size_t maxUnpacked = 12;
  bool isPacked = functionsOf(graph).size() > maxUnpacked;
  std::ostringstream out;
  out << "digraph buffers {\n"
      << (isPacked ? "  graph [pack=16, packmode=array_u];\n" : "")
      << "  graph [rankdir=LR, nslimit=4, fontname=\"sans-serif\", "
         "fontsize=11, label="
      << quoteLabel({notes.caption}) << "];\n"
      << "  node [shape=box, fontname=\"sans-serif\", fontsize=10, color=\"#555555\"];\n"
      << "  edge [fontname=\"sans-serif\", fontsize=9, color=\"#555555\"];\n";
  std::map<std::string, std::vector<size_t>> nodesOf;
  for (size_t index = 0; index < graph.nodes.size(); ++index)
    nodesOf[graph.nodes[index].function].push_back(index);
  for (const std::string &function : functionsOf(graph)) {
    out << "  subgraph cluster_" << nodesOf[function].front() << " {\n"
        << "    graph [color=\"#bbbbbb\", label=" << quoteLabel({'@' + function}) << "];\n";
    for (size_t index : nodesOf[function])
      writeNode(out, graph.nodes[index], index, notes);
    out << "  }\n";
  }
  for (const GraphEdge &edge : graph.edges)
    writeEdge(out, edge, notes, isPacked);
  out << "}\n";
  return out.str();
}

} // namespace passlight::ir
