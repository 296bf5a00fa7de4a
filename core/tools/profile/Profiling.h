#pragma once

#include "core/client/run/Run.h"
#include "core/protocol/profile/Profile.h"

namespace passlight::tools {

struct ProfileOptions {
  EntryCall call;
  Limits limits;
  ProfileMode mode = ProfileMode::Sampled;
  /// Whether to ask the vendor's compiler for the registers, which takes about as long again.
  bool asksForRegisters = true;
  /// This is called before a failure that is the fault of `call`, and not of the program.
  std::function<void()> onBadCall;
};

/// Profiles a stage for the chip of its target, and fails if that is not a GPU. The stage must have
/// succeeded. If its kernels are lowered for a GPU and their paths depend on data, the last stage
/// before that lowering is profiled instead. Deleting `owner` cancels the work.
Future<Profile> profileStage(QObject &owner, Stage *given, ProfileOptions options);

} // namespace passlight::tools
