#include "core/model/Bundle.h"

#include "core/model/Json.h"

namespace passlight {

static bool isConsistent(const ValueSpec &spec) {
  return findElementType(spec.element) && spec.isDynamic.size() == spec.shape.size() &&
         spec.strides.size() == spec.shape.size();
}

Manifest parseManifest(const std::string &name, std::string_view text) {
  return readStoredJson(name, text, [&](const Json &json) {
    if (json.at("version") > bundle::formatVersion)
      throw InputError(name + " was made by a newer Passlight");
    Manifest manifest = json;
    if (manifest.sites.empty() || !std::ranges::all_of(manifest.entry.arguments, isConsistent) ||
        !std::ranges::all_of(manifest.entry.results, isConsistent))
      throw InputError(name + " is damaged: its parts do not fit together");
    return manifest;
  });
}

} // namespace passlight
