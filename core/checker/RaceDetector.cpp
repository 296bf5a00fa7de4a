#include "core/checker/RaceDetector.h"

namespace passlight {

void RaceDetector::endKernel() {
  for (Allocation *memory : touched)
    memory->forgetRecentAccesses();
  touched.clear();
}

bool RaceDetector::recordQuietRead(Allocation &memory, int64_t first, int64_t last, int32_t thread,
                                   OpId op) const {
  if (!memory.hasRecentAccesses)
    return false;
  for (int64_t index = first; index <= last; ++index) {
    RecentAccesses &recent = memory.recentAt(index);
    if (recent.write.phase == phase || recent.atomics[0].phase == phase)
      return false;
    bool isSecond = recent.reads[0].phase == phase && recent.reads[0].thread != thread;
    recent.reads[isSecond] = {phase, thread, op};
    if (isSecond && index < std::ssize(memory.settledIn))
      memory.settledIn[index] = phase;
  }
  return true;
}

std::optional<RaceDetector::Race> RaceDetector::record(Allocation &memory, int64_t offset,
                                                       int64_t bytes, Touch touch, int32_t thread,
                                                       OpId op) {
  if (!memory.hasRecentAccesses) {
    memory.hasRecentAccesses = true;
    touched.push_back(&memory);
  }
  std::optional<Race> race;
  RecentAccesses::Entry own{phase, thread, op};
  for (int64_t index = memory.indexOf(offset), last = memory.indexOf(offset + bytes - 1);
       index <= last; ++index) {
    RecentAccesses &recent = memory.recentAt(index);
    auto meet = [&](const RecentAccesses::Entry &other, bool otherWrites) {
      if (other.phase == phase && other.thread != thread && !race) [[unlikely]]
        race = Race{index * memory.elementBytes, other, otherWrites};
    };
    meet(recent.write, true);
    for (size_t which : {0, 1}) {
      if (touch != Touch::Atomic)
        meet(recent.atomics[which], true);
      if (writes(touch))
        meet(recent.reads[which], false);
    }
    auto &pair = touch == Touch::Atomic ? recent.atomics : recent.reads;
    (writes(touch) && touch != Touch::Atomic
         ? recent.write
         : pair[pair[0].phase == phase && pair[0].thread != thread]) = own;
  }
  return race;
}

} // namespace passlight
