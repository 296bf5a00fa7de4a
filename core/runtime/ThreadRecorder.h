#pragma once

#include "core/checker/RaceDetector.h"
#include "core/model/ThreadTrace.h"

namespace passlight {

/// Keeps what the threads of one chosen workgroup touch, as the sanitizer tells it.
class ThreadRecorder {
public:
  ThreadRecorder(ThreadChoice choice, const std::vector<Site> &sites);

  void beginKernel(int64_t site, const std::array<int64_t, 3> &grid,
                   const std::array<int64_t, 3> &block);
  void beginWorkgroup() { isOn = workgroupsToGo-- == 0; }
  void endWorkgroup() { isOn = false; }
  void endKernel() { workgroupsToGo = -1; }
  void beginPhase();
  void switchToThread(int64_t number) { thread = static_cast<int32_t>(number); }

  bool isRecording() const { return isOn; }
  void record(const Allocation &memory, int64_t offset, int64_t bytes, Touch touch, int line);

  const ThreadTrace &finish();

private:
  void dropRepeats();

  ThreadChoice choice;
  /// Negative once it has run.
  int64_t awaitedSite = -1;
  int64_t workgroupsToGo = -1;
  bool isOn = false;
  int32_t thread = 0;
  std::vector<const Allocation *> buffers;
  /// In the phases before the latest, and in that one when it was last made unique.
  size_t earlierTouches = 0;
  size_t uniqueTouches = 0;
  ThreadTrace trace;
};

} // namespace passlight
