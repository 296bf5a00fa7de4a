#include "views/diff/NameNavigator.h"

#include "core/support/Text.h"
#include "views/common/Theme.h"

namespace passlight::views {

NameNavigator::NameNavigator(DiffView *view, PlaceList *usesList)
    : QObject(view), view(view), usesList(usesList) {
  connect(view, &DiffView::definitionRequested, this, &NameNavigator::goToDefinition);
  connect(view, &DiffView::cursorMoved, this, &NameNavigator::markMentions);
  connect(view, &DiffView::diffChanged, this, &NameNavigator::forgetDiff);
}

void NameNavigator::forgetDiff() {
  for (LatestRequest *request : {&command, &listing, &marking})
    request->renew();
  back.clear();
  forward.clear();
  if (usesList->isAncestorOf(usesList->window()->focusWidget()))
    view->setFocus();
  usesList->hide();
  usesList->setPlaces({}, {});
  // After a step to the next stage, the new side has become the old one.
  std::array<Side, 2> known = std::exchange(sides, {});
  if (const std::shared_ptr<const Diff> &diff = view->shownDiff())
    for (const Side &side : known)
      for (bool isAfter : {false, true})
        if (side.listing == (isAfter ? diff->after : diff->before))
          sides[isAfter] = side;
}

Future<NameIndex> NameNavigator::indexOf(bool isAfter) {
  Side &side = sides[isAfter];
  if (!side.listing) {
    side.listing = isAfter ? view->shownDiff()->after : view->shownDiff()->before;
    side.index = inBackground(this, [text = side.listing] { return NameIndex(text); });
  }
  return side.index;
}

void NameNavigator::markMentions() {
  QObject *context = marking.renew();
  view->setNameMarks(nullptr);
  std::optional<TextPlace> place = view->cursorPlace();
  if (!place)
    return;
  indexOf(place->isAfter).then(context, [this, place](const Result<NameIndex> &result) {
    const Mention *name =
        result.value ? result.value->mentionAt(place->line, place->column) : nullptr;
    if (!name)
      return;
    view->setNameMarks([index = result.value, name, place](bool isAfter, int line) {
      DiffView::ColumnRanges ranges;
      const char *start = isAfter == place->isAfter ? index->listing().lineText(line).data() : "";
      for (const Mention &other : index->mentionsOn(isAfter == place->isAfter ? line : 0))
        if (NameIndex::isSameName(*name, other) &&
            std::cmp_less(other.text.data() - start, maxShownColumns))
          ranges.push_back(index->columnsOf(other));
      return ranges;
    });
  });
}

/// Returns the callee of a call or the successor of a branch, or else the line's first name.
static const Mention *mainMentionOn(const NameIndex &index, int line) {
  std::span<const Mention> mentions = index.mentionsOn(line);
  auto found = std::ranges::find_if(
      mentions, [](const Mention &mention) { return mention.text.find_first_of("@^\"") == 0; });
  while (found != mentions.end() && found + 1 != mentions.end() &&
         found[1].text.data() == found->text.data() + found->text.size() + 2 &&
         found->text.data()[found->text.size()] == ':' && found[1].text.starts_with('@'))
    ++found;
  return found != mentions.end() ? &*found : mentions.empty() ? nullptr : &mentions.front();
}

void NameNavigator::withName(
    const std::function<void(const Index &, const Mention &, bool isAfter)> &use) {
  std::optional<TextPlace> place = view->cursorPlace();
  if (!place)
    return view->showHint("Click a value, a block or a symbol first.");
  indexOf(place->isAfter).then(command.renew(), [=, this](const Result<NameIndex> &index) {
    if (!index.value)
      return view->showHint(asSentence(toQt(index.outcome.errorMessage())));
    const Mention *name = index.value->mentionAt(place->line, place->column);
    name = name ? name : mainMentionOn(*index.value, place->line);
    name ? use(index.value, *name, place->isAfter)
         : view->showHint("This line has no value, block or symbol.");
  });
}

void NameNavigator::jumpTo(const TextPlace &place) {
  std::optional<TextPlace> from = view->cursorPlace();
  if (!view->goTo(place))
    return view->showHint(
        QString("That is in line %1, which Only the Function hides.").arg(place.line));
  if (from && from != place) {
    back.push_back(*from);
    forward.clear();
  }
}

void NameNavigator::jumpToMention(const NameIndex &index, const Mention &mention, bool isAfter) {
  jumpTo({isAfter, mention.line, index.columnsOf(mention).first});
}

void NameNavigator::retrace(int direction) {
  std::vector<TextPlace> &from = direction < 0 ? back : forward;
  if (from.empty())
    return;
  if (std::optional<TextPlace> here = view->cursorPlace())
    (direction < 0 ? forward : back).push_back(*here);
  TextPlace place = from.back();
  from.pop_back();
  view->goTo(place);
}

void NameNavigator::goToDefinition() {
  withName([this](const Index &index, const Mention &name, bool isAfter) {
    const Mention *target = index->definitionOf(name);
    if (!target)
      return view->showHint(name.role == Mention::Role::Comment && name.text == "^bb0"
                                ? "^bb0 is the entry block, which has no label."
                                : toQt(name.text) + " is not defined in this stage.");
    if (target == &name) {
      std::vector<const Mention *> uses = index->usesOf(name);
      if (uses.empty())
        return view->showHint(toQt(name.text) + " has no uses.");
      target = uses.front();
    }
    jumpToMention(*index, *target, isAfter);
  });
}

void NameNavigator::goToUse(int direction) {
  withName([this, direction](const Index &index, const Mention &name, bool isAfter) {
    // The steps from a definition such as %0:2 go through the uses of all its results.
    const Mention *definition = index->definitionOf(name);
    std::vector<const Mention *> uses = index->usesOf(definition ? *definition : name);
    if (uses.empty())
      return view->showHint(toQt(name.text) + " has no uses.");
    auto at = direction > 0 ? std::ranges::upper_bound(uses, &name) - uses.begin()
                            : std::ranges::lower_bound(uses, &name) - uses.begin() - 1;
    jumpToMention(*index, *uses[(at + std::ssize(uses)) % std::ssize(uses)], isAfter);
  });
}

static ListedPlaces placesOfUses(const NameIndex &index, const Mention &name, bool isAfter) {
  constexpr size_t maxColumns = 200;
  std::vector<const Mention *> mentions = index.usesOf(name);
  ListedPlaces places;
  for (const Mention *mention : mentions)
    places.push_back({{isAfter, mention->line, index.columnsOf(*mention).first},
                      mention->line,
                      toQt(trim(index.listing().lineText(mention->line)).substr(0, maxColumns)),
                      {}});
  return places;
}

void NameNavigator::listUses() {
  withName([this](const Index &index, const Mention &name, bool isAfter) {
    QObject *context = listing.renew();
    inBackground(context, [index, name, isAfter] {
      return placesOfUses(*index, name, isAfter);
    }).then(context, [this, text = toQt(name.text), isAfter](const Result<ListedPlaces> &uses) {
      if (!uses.value || uses.value->empty())
        return view->showHint(text + " has no uses.");
      usesList->clearFilter();
      usesList->open();
      usesList->setPlaces(toQt(countOf(std::ssize(*uses.value), "use")) + " of " + text +
                              (isAfter ? "" : ", before"),
                          uses.value);
    });
  });
}

} // namespace passlight::views
