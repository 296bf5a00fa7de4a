#pragma once

namespace passlight {

/// From now on, a fatal signal prints its name and a stack trace to standard error. SIGXCPU does so
/// too: the session sends it to a worker that is past its time, to learn where it hangs.
void reportCrashes();

} // namespace passlight
