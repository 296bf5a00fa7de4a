passlight_library(analysis
  Accesses.cpp
  AffineBounds.cpp
  AffineDependence.cpp
  Aliasing.cpp
  BufferAnalysis.cpp
  Buffers.cpp
  CallSiteAliases.cpp
  CalleeEffects.cpp
  Copies.cpp
  Coverage.cpp
  FlowBuilder.cpp
  GraphBuilder.cpp
  GraphNodes.cpp
  ModuleSummary.cpp
  SourceNames.cpp
  TensorWrites.cpp
  Uniformity.cpp
  LINKS passlight_model Passlight::MLIR)
target_precompile_headers(passlight_analysis PRIVATE Mlir.h)
