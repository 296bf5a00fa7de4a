#include "core/engine/Stamps.h"

namespace passlight {

static bool isStamp(OpaqueLoc location) {
  return location && location.getUnderlyingTypeID() == TypeID::get<ListedOp>();
}

/// Fused locations are made anew, so that parts which are equal again are merged.
static Location withoutStamps(Location location) {
  if (auto stamp = dyn_cast<OpaqueLoc>(location); isStamp(stamp))
    return stamp.getFallbackLocation();
  if (auto fused = dyn_cast<FusedLoc>(location))
    return FusedLoc::get(llvm::map_to_vector(fused.getLocations(), withoutStamps),
                         fused.getMetadata(), fused.getContext());
  if (auto call = dyn_cast<CallSiteLoc>(location))
    return CallSiteLoc::get(withoutStamps(call.getCallee()), withoutStamps(call.getCaller()));
  if (auto named = dyn_cast<NameLoc>(location))
    return NameLoc::get(named.getName(), withoutStamps(named.getChildLoc()));
  return location;
}

/// An opaque location prints as the one that it wraps, so passes that print locations act alike.
OpIndex stampOps(ModuleOp module) {
  bool hasStamps = isStamp(dyn_cast<OpaqueLoc>(module.getLoc()));
  uintptr_t index = 0;
  module->walk<WalkOrder::PreOrder>([&](Operation *op) {
    op->setLoc(OpaqueLoc::get(index++, TypeID::get<ListedOp>(),
                              hasStamps ? withoutStamps(op->getLoc()) : op->getLoc()));
    if (!hasStamps)
      return;
    for (Region &region : op->getRegions())
      for (Block &block : region)
        for (BlockArgument argument : block.getArguments())
          argument.setLoc(withoutStamps(argument.getLoc()));
  });
  return static_cast<OpIndex>(index);
}

OpIndex readStamp(Location location) {
  auto stamp = dyn_cast<OpaqueLoc>(location);
  stamp = stamp ? stamp : location->findInstanceOf<OpaqueLoc>();
  return isStamp(stamp) ? static_cast<OpIndex>(stamp.getUnderlyingLocation()) : noOp;
}

std::vector<OpIndex> readStamps(ModuleOp module) {
  std::vector<OpIndex> origins;
  module->walk<WalkOrder::PreOrder>(
      [&](Operation *op) { origins.push_back(readStamp(op->getLoc())); });
  return origins;
}

} // namespace passlight
