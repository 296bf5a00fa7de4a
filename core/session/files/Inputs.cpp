#include "core/session/files/Inputs.h"

#include "core/model/NamedFiles.h"
#include "core/session/Encoding.h"
#include "core/session/Source.h"

namespace passlight {

InputPaths Inputs::paths() const {
  InputPaths all;
  for (const QString &source : sources)
    for (const QString &file : filesOfSource(source))
      all.push_back(encodeLosslessly(file).toStdString());
  for (const Workspace &workspace : workspaces)
    std::ranges::copy(filesNamedBy(workspace), std::back_inserter(all));
  return all;
}

} // namespace passlight
