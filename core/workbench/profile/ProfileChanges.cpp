#include "core/workbench/profile/ProfileChanges.h"

#include "core/support/Text.h"
#include "core/tools/profile/ProfileText.h"

#include <cmath>

namespace passlight::workbench {

std::string ProfileChanges::summarize() const {
  auto others = std::ssize(byAccess) - 1;
  if (others < 0)
    return {};
  std::string rest = ", and changed " + std::to_string(others) +
                     (others == 1 ? " other access" : " other accesses");
  return "This pass " + largest + (others > 0 ? rest : "") + '.';
}

ProfileChanges compareProfiles(const Profile &before, const Profile &after) {
  ProfileChanges changes;
  double largest = -1;
  for (const KernelProfile &kernel : after.kernels) {
    for (const AccessProfile &access : kernel.accesses) {
      std::optional<AccessProfile> earlier = findEarlierAccess(before, after, access);
      std::string text = earlier ? describeAccessChange(*earlier, access, after.chip) : "";
      if (text.empty())
        continue;
      changes.byAccess[&access] = {earlier->perRequest(), text};
      double difference = std::abs(earlier->perRequest() - access.perRequest()) *
                          static_cast<double>(access.requests);
      if (difference > largest) {
        largest = difference;
        changes.largest = text;
      }
    }
  }
  return changes;
}

} // namespace passlight::workbench
