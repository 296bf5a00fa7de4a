#include "core/runtime/profile/TraceCounts.h"

namespace passlight::runtime {

void TraceCounts::add(const TraceCounts &other, double weight) {
  for (size_t at = 0; at < accesses.size(); ++at) {
    for (size_t space = 0; space < accesses[at].size(); ++space) {
      Access &own = accesses[at][space];
      const Access &added = other.accesses[at][space];
      for (auto count : {&Access::requests, &Access::transactions, &Access::ideal})
        own.*count += weight * added.*count;
      if (added.worstExcess > own.worstExcess) {
        own.worstExcess = added.worstExcess;
        own.worstRequest = added.worstRequest;
      }
    }
  }
  for (size_t at = 0; at < blocks.size(); ++at)
    for (auto count : {&Block::executions, &Block::lanes, &Block::branches, &Block::divergent,
                       &Block::entries, &Block::enteringLanes})
      blocks[at].*count += weight * other.blocks[at].*count;
  for (auto count : {&TraceCounts::l1Passes, &TraceCounts::loadsPastL1, &TraceCounts::storesPastL1,
                     &TraceCounts::evicted, &TraceCounts::pastL2, &TraceCounts::atomics,
                     &TraceCounts::latencyCycles})
    this->*count += weight * other.*count;
}

} // namespace passlight::runtime
