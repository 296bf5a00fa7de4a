#pragma once

#include "core/protocol/pipeline/Pipeline.h"

namespace passlight::tools {

/// A pipeline that remembers how it differs from the user's, so that it can say so.
class PipelinePlan {
public:
  explicit PipelinePlan(const Pipeline &original);

  int size() const { return static_cast<int>(entries.size()); }
  const PassStep &operator[](int position) const { return entries[position].step; }
  Pipeline pipeline() const;
  /// Returns the position of the step that makes the stage, or -1 for the input.
  int positionOfStage(int stage) const;
  /// Returns the position in the user's pipeline that the step had, or that it was added at.
  int originOf(int position) const { return entries[position].origin; }
  bool isAdded(int position) const { return entries[position].isAdded; }
  /// Returns whether the step was added on a guess, and may not be needed.
  bool isTentative(int position) const { return entries[position].isTentative; }

  /// These return the plan with one more edit. A step is put before the one now at `position`.
  PipelinePlan added(int position, const PassStep &step, bool isTentative) const;
  PipelinePlan moved(int from, int position) const;
  PipelinePlan changed(int position, const PassStep &step) const;
  /// Takes back the addition of a step.
  PipelinePlan without(int position) const;

  /// Returns the edits in words, such as "add lower-affine before convert-scf-to-cf".
  std::vector<std::string> describeEdits() const;

private:
  struct Entry {
    PassStep step;
    int origin = 0;
    bool isAdded = false;
    bool isMoved = false;
    bool isTentative = false;

    bool isLandmark() const { return step.enabled && !isAdded && !isMoved; }
  };

  std::string nameAt(int position) const;
  std::string describePlace(int first, int end, bool prefersAfter) const;

  std::vector<PassStep> original;
  std::vector<Entry> entries;
};

} // namespace passlight::tools
