#include "core/tools/profile/Profiling.h"

#include "core/support/qt/Coroutine.h"
#include "core/support/qt/ScratchFile.h"
#include "core/tools/perf/ChipCode.h"

namespace passlight::tools {

/// Gives each kernel the registers and spills that the vendor's compiler found, and the occupancy
/// that follows from them.
static Profile withResources(Profile profile, const ChipCode &code) {
  for (KernelProfile &kernel : profile.kernels) {
    auto compiled = std::ranges::find(code.kernels, kernel.name, &KernelCode::name);
    if (compiled == code.kernels.end())
      continue;
    kernel.launch.resources.registers = compiled->resources.registers;
    kernel.launch.resources.spillBytes = compiled->resources.spillBytes;
    kernel.occupancy = computeOccupancy(profile.chip, kernel.demand());
  }
  return profile;
}

Future<Profile> profileStage([[maybe_unused]] QObject &owner, Stage *given,
                             ProfileOptions options) {
  TargetInfo chip = given->target().resolve();
  if (chip.vendor == Vendor::None)
    co_return Outcome::failure(Status::Error,
                               "a profile is for a GPU; choose a chip as the target");
  // The work belongs to this object, so that it ends with the coroutine.
  QObject work;
  QPointer<Stage> stage = given;
  RunOptions running{.call = options.call, .profile = options.mode, .limits = options.limits};
  Future<RunResult> tracing = runOnce(stage, running, &work);
  std::optional<Future<ChipCode>> compiling;
  if (options.asksForRegisters)
    compiling = findResources(work, stage, running, findChip(chip.name));

  Result<RunResult> ran = co_await tracing;
  if (!ran.value->hasStarted && stage && stage->lastRunnableAs(KernelFormat::Cpu) != stage) {
    stage = stage->lastRunnableAs(KernelFormat::Cpu);
    ran = co_await runOnce(stage, running, &work);
  }
  if (ran.value->badCall && options.onBadCall)
    options.onBadCall();
  if (!ran.value->outcome.ok())
    co_return ran.value->outcome;
  int index = stage ? stage->index() : 0;
  Future<Profile> reading = inBackground(&work, [path = ran.value->profileFile, index] {
    Profile profile = parseProfile(contentsOf(path));
    profile.stage = index;
    return profile;
  });
  Result<Profile> profile = co_await reading;
  if (!profile.value || !compiling)
    co_return profile;
  Result<ChipCode> code = co_await *compiling;
  co_return code.value ? withResources(*profile.value, *code.value) : *profile.value;
}

} // namespace passlight::tools
