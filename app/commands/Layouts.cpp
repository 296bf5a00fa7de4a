#include "app/options/Job.h"

namespace passlight::app {
namespace {

struct LayoutsOptions : CommonOptions {
  std::optional<int> line;
  Extents element;
};

OrderedJson toJson(const LayoutLevel &level, const Extents &shape) {
  if (!level.exists())
    return {};
  OrderedJson origins = OrderedJson::array();
  for (int64_t owner = 0; owner < level.count; ++owner)
    origins.push_back(level.originsOf(owner, shape));
  return {{"block", level.block}, {"origins", origins}};
}

bool hasElement(const TileLayout &tile, const Extents &index) {
  return tile.problem.empty() && std::ranges::equal(index, tile.shape, std::less());
}

OrderedJson toJson(const TileLayout &tile, const Extents &element) {
  OrderedJson json{{"values", tile.names},
                   {"role", orNull(tile.role)},
                   {"shape", tile.shape},
                   {"element_type", tile.element},
                   {"layout", tile.attribute},
                   {"problem", orNull(tile.problem)},
                   {"subgroups", toJson(tile.subgroups, tile.shape)},
                   {"instruction", tile.problem.empty() ? OrderedJson(tile.instruction) : nullptr},
                   {"lanes", toJson(tile.lanes, tile.instruction)}};
  if (hasElement(tile, element))
    json["element"] = {{"subgroups", tile.subgroupsOf(element)}, {"lanes", tile.lanesOf(element)}};
  return json;
}

/// Prints the owners of each block, under the index of its first column and after that of its row.
void printOwners(const std::string &heading, const LayoutLevel &level, const Extents &shape) {
  if (!level.exists())
    return;
  std::vector<std::vector<std::string>> rows{{"   ", ""}};
  for (int64_t column = 0; column < shape.back(); column += level.block.back())
    rows[0].push_back(std::to_string(column) + ":");
  for (const Extents &origin : originsIn(shape, level.block)) {
    if (Extents row(origin.begin(), origin.end() - 1); origin.back() == 0)
      rows.push_back({"", row.empty() ? "" : formatIndex(row)});
    rows.back().push_back(formatOwners(level.ownersOf(origin, shape)));
  }
  std::cout << "    " << heading << ":\n" << formatColumns(rows, std::string(rows[0].size(), 'r'));
}

void print(const TileLayout &tile, const LayoutsOptions &options) {
  std::cout << "  " << tile.title() << ": " << join(tile.describeLevels(), "; ") << '\n';
  if (hasElement(tile, options.element))
    std::cout << "    " << join(tile.describeElement(options.element), "; ") << '\n';
  if (!options.line || !options.element.empty())
    return;
  printOwners("The subgroups of each block", tile.subgroups, tile.shape);
  printOwners("The lanes of each block of an instruction tile", tile.lanes, tile.instruction);
}

ExitStatus showLayouts(const LayoutsOptions &options) {
  Job job(options, options.file);
  Stage *stage = job.chosenStage();
  auto report = stage ? job.awaitAndReport(stage->layouts()) : nullptr;
  if (!report)
    return job.fail();
  std::vector<OpLayouts> ops = report->ops;
  std::erase_if(ops, [&](const OpLayouts &op) {
    return options.line && job.lineOf(op.place) != *options.line;
  });
  if (options.line && ops.empty())
    throw InputError("no op with a layout begins at line " + std::to_string(*options.line));
  if (!options.element.empty() && std::ranges::none_of(ops.front().tiles, [&](const auto &tile) {
        return hasElement(tile, options.element);
      }))
    throw InputError("no value of this op has the element " + formatIndex(options.element));
  OrderedJson list = OrderedJson::array();
  for (const OpLayouts &op : ops) {
    OrderedJson json{{"op", op.op}};
    job.addLines(json, op.place);
    if (!options.json)
      std::cout << "line " << job.lineOf(op.place) << ": " << op.op << '\n';
    for (const TileLayout &tile : op.tiles)
      options.json ? json["tiles"].push_back(toJson(tile, options.element)) : print(tile, options);
    list.push_back(std::move(json));
  }
  printResult(options.json, {{"ops", list}},
              ops.empty() ? "No value of this stage has an XeGPU layout.\n" : "");
  return Success;
}

} // namespace

Action declareLayouts(CLI::App &command) {
  auto options = declareCommon<LayoutsOptions>(command);
  options->declareStage(command, "The stage to show; default: the last");
  CLI::Option *line = command.add_option("--line", options->line,
                                         "Only the op at this line, with the owners of each block");
  command.add_option("--element", options->element, "Say where this element goes, such as 3,17")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(0, INT_MAX).description(""))
      ->needs(line);
  return [options] { return showLayouts(*options); };
}

} // namespace passlight::app
