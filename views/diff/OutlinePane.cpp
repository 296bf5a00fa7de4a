#include "views/diff/OutlinePane.h"

#include "core/ir/navigation/Outline.h"
#include "core/ir/navigation/Sigils.h"
#include "views/common/Theme.h"

namespace passlight::views {

static ListedPlaces placesOfOutline(const Listing &listing) {
  ListedPlaces places;
  for (const OutlineEntry &entry : outlineOf(listing)) {
    int line = listing.ops[entry.op].line;
    std::string_view text = listing.lineText(line);
    size_t offset =
        entry.nameLine == line && !entry.name.empty() ? entry.name.data() - text.data() : 0;
    QString op = toQt(listing.nameOf(entry.op));
    QString name = entry.name.empty() ? op : '@' + toQt(bareSymbolName(entry.name));
    places.push_back({{true, line, static_cast<int>(toQt(text.substr(0, offset)).size())},
                      listing.lastLineOf(entry.op),
                      QString(entry.depth, ' ') + name,
                      entry.kind == OutlineKind::Other ? op.section('.', -1) : nameOf(entry.kind)});
  }
  return places;
}

OutlinePane::OutlinePane(DiffView *view) : PlaceList(view, "Outline") {
  connect(view, &DiffView::diffChanged, this, &OutlinePane::refresh);
}

void OutlinePane::refresh() {
  std::shared_ptr<const Listing> listing = view->shownDiff() ? view->shownDiff()->after : nullptr;
  if (!isVisible() || (listing && listing == outlined.lock()))
    return;
  outlined = listing;
  QObject *context = outlining.renew();
  setPlaces("Outline", {});
  if (!listing)
    return;
  inBackground(context, [listing] {
    return placesOfOutline(*listing);
  }).then(context, [this](const Result<ListedPlaces> &places) {
    setPlaces(places.value && places.value->empty() ? "No symbols" : "Outline", places.value);
  });
}

} // namespace passlight::views
