#pragma once

#include "views/diff/PlaceList.h"

namespace passlight::views {

/// Lists the modules, functions, kernels and globals of the new side. It computes nothing while
/// hidden.
class OutlinePane : public PlaceList {
public:
  explicit OutlinePane(DiffView *view);

protected:
  void showEvent(QShowEvent *) override { refresh(); }

private:
  void refresh();

  std::weak_ptr<const Listing> outlined;
  LatestRequest outlining;
};

} // namespace passlight::views
