#pragma once

// The presets and examples that are built into Passlight, from resources/.

#include "core/model/Pipeline.h"
#include "core/session/Source.h"

namespace passlight {

struct Preset {
  QString name;
  QString description;
  Pipeline pipeline;
};

struct Example {
  QString name;
  /// From the file's first two lines, which are comments.
  QString title;
  QString description;
  Source source;
};

const std::vector<Preset> &presets();
const std::vector<Example> &examples();

/// Both throw InputError, listing what there is.
const Preset &findPreset(const QString &name);
const Example &findExample(const QString &name);

/// The preset that examples open with.
constexpr const char *examplePreset = "offload";

} // namespace passlight
