passlight_library(analysis
  Accesses.cpp
  AffineBounds.cpp
  BufferAnalysis.cpp
  Buffers.cpp
  CallSiteAliases.cpp
  CalleeEffects.cpp
  Coverage.cpp
  GraphBuilder.cpp
  GraphNodes.cpp
  ModuleSummary.cpp
  Uniformity.cpp
  LINKS passlight_model Passlight::MLIR)
target_precompile_headers(passlight_analysis PRIVATE Mlir.h)
