#include "app/commands/Reading.h"

#include "core/ir/navigation/Outline.h"
#include "core/ir/navigation/Sigils.h"

namespace passlight::app {

static ExitStatus showOutline(const CommonOptions &options) {
  Job job(options, options.file);
  std::shared_ptr<const Listing> listing = listingToRead(job);
  if (!listing)
    return job.fail();
  std::vector<OutlineEntry> outline = outlineOf(*listing);
  OrderedJson entries = OrderedJson::array();
  std::vector<std::vector<std::string>> rows{{"line", "name", "kind", "op"}};
  for (int index = 0; const OutlineEntry &entry : outline) {
    const ListedOp &listed = listing->ops[entry.op];
    const std::string &op = listing->nameOf(entry.op);
    std::string name(bareSymbolName(entry.name));
    entries.push_back({{"name", orNull(name)},
                       {"path", orNull(pathOf(outline, index++))},
                       {"kind", nameOf(entry.kind)},
                       {"op", op},
                       {"parent", orNull(entry.parent, -1)}});
    job.addLines(entries.back(), listed);
    rows.push_back({job.lineOf(listed) ? std::to_string(job.lineOf(listed)) : "",
                    std::string(2 * entry.depth, ' ') + (name.empty() ? op : '@' + name),
                    nameOf(entry.kind), op});
  }
  printResult(options.json, {{"stage", job.chosenIndex()}, {"outline", entries}},
              formatColumns(rows, "rlll"));
  return Success;
}

Action declareOutline(CLI::App &command) {
  auto options = declareCommon<CommonOptions>(command);
  options->declareStage(command, "The stage to show; default: the last");
  return [options] { return showOutline(*options); };
}

} // namespace passlight::app
