// The part of DiffView that folds regions and blocks.

#include "views/diff/DiffView.h"

#include "core/ir/navigation/Regions.h"
#include "core/support/Text.h"

namespace passlight::views {

/// Returns the line that opens the body of a symbol, or 0.
static int bodyStartOfSymbol(const Listing &listing, OpIndex op) {
  const ListedOp &listed = listing.ops[op];
  for (int line = listed.line; listed.symbol && listing.opAtLine(line) == op; ++line)
    if (isRegionStart(listing, line))
      return line;
  return 0;
}

std::optional<Folding::Region> DiffView::regionOpenedBy(int line, bool isAfter) const {
  const Listing &listing = listingOf(*diff, isAfter);
  if (rowOf(line, isAfter) < 0 || !canFoldAt(listing, line))
    return std::nullopt;
  int last = lastFoldedLine(listing, line);
  int first = rowOf(line, isAfter) + 1;
  int end = rowOf(last, isAfter) + 1;
  // What only the other side has at the region's end is inside it too.
  if (int closing = rowOf(last + 1, isAfter); closing > end)
    end = closing;
  if (end <= first)
    return std::nullopt;
  auto changed = std::count_if(diff->rows.begin() + first, diff->rows.begin() + end,
                               std::mem_fn(&DiffRow::isChange));
  return Folding::Region{first, end, static_cast<int>(changed)};
}

void DiffView::foldRegionOf(int line, bool isAfter) {
  std::optional<Folding::Region> region = regionOpenedBy(line, isAfter);
  if (!region)
    return;
  heldY.reset();
  folding.foldRegions({*region}, /*showsHeaders=*/true);
  updateMetrics();
  if (currentRow() >= region->firstRow && currentRow() < region->endRow)
    pickRow(region->firstRow - 1, !isAfter);
}

void DiffView::foldRegion() {
  std::optional<TextPlace> place = cursorPlace();
  if (!place)
    return showHint("Select a line first.");
  const Listing &listing = listingOf(*diff, place->isAfter);
  bool opensOne = canFoldAt(listing, place->line) && !folding.regionAt(currentRow() + 1);
  foldRegionOf(opensOne ? place->line : enclosingRegionStart(listing, place->line), place->isAfter);
}

void DiffView::unfoldRegion() {
  for (int row : {currentRow(), currentRow() + 1})
    if (row > 0 && row < std::ssize(diff->rows) && isFoldedAway(row)) {
      folding.unfold(folding.at(folding.itemOf(row)));
      return updateMetrics();
    }
}

void DiffView::foldFunctions() {
  if (!diff)
    return;
  std::vector<Folding::Region> regions;
  for (bool isAfter : {false, true}) {
    const Listing &listing = listingOf(*diff, isAfter);
    for (OpIndex op = 0; op < listing.opCount(); ++op)
      if (listing.nameOf(op).ends_with("func") && (isAfter || diff->matching.newOf[op] == noOp))
        if (auto region = regionOpenedBy(bodyStartOfSymbol(listing, op), isAfter))
          regions.push_back(*region);
  }
  heldY.reset();
  keepsOverscroll = false;
  folding.foldRegions(regions, /*showsHeaders=*/true);
  updateMetrics();
  if (currentRow() >= 0)
    scrollToRow(currentRow());
}

void DiffView::unfoldAllRegions() {
  folding.unfoldRegions(0, INT_MAX);
  updateMetrics();
  if (currentRow() >= 0)
    scrollToRow(currentRow());
}

/// Tells a function from one of the same name in another module, and a kernel from its module.
static uint64_t foldKeyOf(const Listing &listing, OpIndex op) {
  OpIndex parent = listing.ops[op].parent;
  return mixHash(listing.ops[op].symbol, parent == noOp ? 0 : listing.ops[parent].symbol);
}

void DiffView::rememberFoldedSymbols() {
  foldedSymbols.clear();
  for (const auto &[firstRow, region] : folding.foldedRegions()) {
    int line = diff->rows[firstRow - 1].after.line;
    if (OpIndex op = diff->after->opAtLine(line);
        op != noOp && bodyStartOfSymbol(*diff->after, op) == line)
      foldedSymbols.insert(foldKeyOf(*diff->after, op));
  }
}

void DiffView::restoreFoldedSymbols() {
  if (!diff || foldedSymbols.empty())
    return;
  const Listing &listing = *diff->after;
  std::vector<Folding::Region> regions;
  for (OpIndex op = 0; op < listing.opCount(); ++op)
    if (listing.ops[op].symbol && foldedSymbols.contains(foldKeyOf(listing, op)))
      if (auto region = regionOpenedBy(bodyStartOfSymbol(listing, op), /*isAfter=*/true))
        regions.push_back(*region);
  folding.foldRegions(regions, /*showsHeaders=*/false);
  updateMetrics();
}

} // namespace passlight::views
