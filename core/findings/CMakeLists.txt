passlight_library(findings
  Arithmetic.cpp
  ControlFlow.cpp
  Findings.cpp
  Kernels.cpp
  LinalgOps.cpp
  Loops.cpp
  MemoryOps.cpp
  ParallelLoops.cpp
  RaceRisk.cpp
  TraceContext.cpp
  VectorOps.cpp
  ViewOps.cpp
  LINKS passlight_passes passlight_checker)
target_precompile_headers(passlight_findings REUSE_FROM passlight_analysis)
