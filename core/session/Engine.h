#pragma once

#include "core/model/PassCatalog.h"
#include "core/model/Pipeline.h"
#include "core/session/Later.h"
#include "core/session/Process.h"

namespace passlight {

struct Server;

/// The engine's first process, of which all stages are forks. It is started when it is needed, and
/// again if it has died.
class Engine : public QObject {
public:
  Engine() = default;
  Engine(const Engine &) = delete;
  Engine &operator=(const Engine &) = delete;
  ~Engine() override;

  Limits limits;

  Later<Server> server();
  /// The engine removes it, even if this process is killed.
  QString scratchFolder();
  Later<PassCatalog> catalog();

  /// Checks names and options, fixes the nesting, and expands registered pipelines.
  Later<Pipeline> resolve(const Pipeline &pipeline);

private:
  void start();

  QProcess *process = nullptr;
  QString folderPath;
  Later<Server> listening;
  std::optional<Later<PassCatalog>> passes;
};

} // namespace passlight
