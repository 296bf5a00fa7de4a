#pragma once

#include "core/ir/navigation/NameIndex.h"
#include "views/diff/PlaceList.h"

namespace passlight::views {

/// Goes to the definition and the uses of the name at a DiffView's text cursor, and back. It also
/// marks that name's other mentions. A side is indexed in the background, when it is first needed.
class NameNavigator : public QObject {
public:
  NameNavigator(DiffView *view, PlaceList *usesList);

  /// Goes to the name's definition, or from there to its first use.
  void goToDefinition();
  /// Goes to the next use in a direction, 1 or -1, and wraps around.
  void goToUse(int direction);
  void listUses();
  /// Goes to a place, and remembers the way back.
  void jumpTo(const TextPlace &place);
  /// Undoes a jump for -1, and makes it again for 1.
  void retrace(int direction);

private:
  using Index = std::shared_ptr<const NameIndex>;
  struct Side {
    std::shared_ptr<const Listing> listing;
    Future<NameIndex> index;
  };

  Future<NameIndex> indexOf(bool isAfter);
  /// Calls `use` with the name at the text cursor, or else with the most telling one in its line.
  void withName(const std::function<void(const Index &, const Mention &, bool isAfter)> &use);
  void jumpToMention(const NameIndex &index, const Mention &mention, bool isAfter);
  void markMentions();
  void forgetDiff();

  DiffView *view;
  PlaceList *usesList;
  /// The old side and the new one.
  std::array<Side, 2> sides;
  std::vector<TextPlace> back;
  std::vector<TextPlace> forward;
  LatestRequest command;
  LatestRequest listing;
  LatestRequest marking;
};

} // namespace passlight::views
