#include "app/commands/Reading.h"

#include "core/ir/navigation/NameIndex.h"
#include "core/ir/navigation/Regions.h"

namespace passlight::app {
namespace {

struct UsesOptions : CommonOptions {
  std::string name;
  std::optional<int> line;
};

/// Returns a mention's lines. In the user's file, a label counts as on the line of its first op.
ListedOp placeOfMention(const Listing &listing, const Mention &mention) {
  return {.line = mention.line,
          .sourceLine = listing.sourceLineAt(mention.line + isBlockLabel(listing, mention.line))};
}

/// Returns one mention of each thing that has the name, and is mentioned on the line if one is
/// given.
std::vector<const Mention *> findMentions(const NameIndex &index, const UsesOptions &options,
                                          const Job &job) {
  std::set<const char *> symbols;
  if (options.name.find_first_of("%^#!") != 0)
    for (int entry : findInOutline(index.outline(), options.name))
      symbols.insert(index.outline()[entry].name.data());
  std::vector<const Mention *> found;
  std::set<int> seen;
  for (int line = 1; line <= index.listing().lineCount(); ++line) {
    for (const Mention &mention : index.mentionsOn(line)) {
      const Mention *definition = index.definitionOf(mention);
      bool hasName = symbols.empty() ? mention.text == options.name ||
                                           (definition && definition->text == options.name)
                                     : definition && symbols.contains(definition->text.data());
      if (hasName && mention.role != Mention::Role::Comment &&
          (!options.line || job.lineOf(placeOfMention(index.listing(), mention)) == options.line) &&
          seen.insert(mention.referent).second)
        found.push_back(mention.text == options.name ? &mention : definition);
    }
  }
  return found;
}

ExitStatus showUses(const UsesOptions &options) {
  Job job(options, options.file);
  std::shared_ptr<const Listing> listing = listingToRead(job);
  if (!listing)
    return job.fail();
  NameIndex index(listing);
  std::vector<const Mention *> found = findMentions(index, options, job);
  if (found.empty())
    throw InputError((options.line ? "line " + std::to_string(*options.line) + " of " : "") +
                     "stage " + std::to_string(job.chosenIndex()) + " does not mention '" +
                     options.name + "'");
  OrderedJson names = OrderedJson::array();
  std::vector<std::vector<std::string>> rows;
  auto add = [&](const char *role, const Mention &mention) {
    ListedOp place = placeOfMention(*listing, mention);
    OpIndex op = listing->opAtLine(mention.line);
    OrderedJson json{{"op", orNull(op == noOp ? "" : listing->nameOf(op))}};
    job.addLines(json, place);
    rows.push_back({role, job.lineOf(place) ? std::to_string(job.lineOf(place)) : "",
                    std::string(trim(listing->lineText(mention.line)).substr(0, 160))});
    return json;
  };
  for (const Mention *mention : found) {
    const Mention *definition = index.definitionOf(*mention);
    if (!definition)
      rows.push_back({"undefined", "", options.name});
    names.push_back({{"definition", definition ? add("definition", *definition) : OrderedJson()},
                     {"uses", OrderedJson::array()}});
    for (const Mention *use : index.usesOf(*mention))
      names.back()["uses"].push_back(add("  use", *use));
  }
  printResult(options.json, {{"stage", job.chosenIndex()}, {"names", names}},
              formatColumns(rows, "lrl"));
  return Success;
}

} // namespace

Action declareUses(CLI::App &command) {
  auto options = declareCommon<UsesOptions>(command);
  options->declareStage(command, "The stage to look in; default: the last");
  command
      .add_option("--name", options->name, "A %value, ^block, #alias, @symbol or @outer::@inner")
      ->required();
  command.add_option("--line", options->line,
                     "A line that mentions the name, to choose among things with the same name");
  return [options] { return showUses(*options); };
}

} // namespace passlight::app
