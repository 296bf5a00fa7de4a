passlight_library(findings
  Arithmetic.cpp
  ControlFlow.cpp
  Findings.cpp
  Kernels.cpp
  MemoryOps.cpp
  ShapedOps.cpp
  ViewOps.cpp
  LINKS passlight_passes passlight_checker)
target_precompile_headers(passlight_findings REUSE_FROM passlight_analysis)
