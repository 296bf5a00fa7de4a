#pragma once

#include "app/options/Job.h"

namespace passlight::app {

/// Returns the listing of the chosen stage, or the text of an input that does not parse. Reports a
/// failure and returns null if there is neither.
inline std::shared_ptr<const Listing> listingToRead(Job &job) {
  if (!job.hasParsed())
    return job.fallBackOnText();
  Stage *stage = job.chosenStage();
  return stage ? job.awaitAndReport(stage->listing(), "printing the stage") : nullptr;
}

} // namespace passlight::app
