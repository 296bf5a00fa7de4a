passlight_library(analysis
  Accesses.cpp
  BufferAnalysis.cpp
  Buffers.cpp
  CallSiteAliases.cpp
  CalleeEffects.cpp
  GraphBuilder.cpp
  GraphNodes.cpp
  LINKS passlight_model Passlight::MLIR)
target_precompile_headers(passlight_analysis PRIVATE Mlir.h)
