passlight_library(engine
  Catalog.cpp
  CrashReport.cpp
  DiagnosticCollector.cpp
  ForkServer.cpp
  Lister.cpp
  Parsing.cpp
  PassRunner.cpp
  Plugins.cpp
  Requests.cpp
  Rewrites.cpp
  Shrinking.cpp
  Stamps.cpp
  LINKS passlight_codegen passlight_findings)
target_precompile_headers(passlight_engine REUSE_FROM passlight_analysis)
