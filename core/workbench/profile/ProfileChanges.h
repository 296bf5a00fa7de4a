#pragma once

#include "core/protocol/profile/Profile.h"

#include <map>

namespace passlight::workbench {

/// How a pass changed the transactions of one access.
struct AccessChange {
  /// The mean transactions of a request before the pass.
  double earlierPerRequest = 0;
  /// The change in words, such as "took the store from 32 sectors a request to 4".
  std::string text;
};

/// The accesses of a profile that differ from those of the stage before.
struct ProfileChanges {
  /// The keys point into the later profile.
  std::map<const AccessProfile *, AccessChange> byAccess;
  /// The text of the change that saves or costs the most transactions.
  std::string largest;

  /// Returns the change of an access of the later profile, or null if it has none.
  const AccessChange *of(const AccessProfile &access) const {
    auto found = byAccess.find(&access);
    return found == byAccess.end() ? nullptr : &found->second;
  }
  /// Returns a sentence on the largest change, or an empty string if there is none.
  std::string summarize() const;
};

ProfileChanges compareProfiles(const Profile &before, const Profile &after);

} // namespace passlight::workbench
