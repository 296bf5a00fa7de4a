set(generated ${PROJECT_BINARY_DIR}/generated/core/passes/Passes.h.inc)
find_program(MLIR_TBLGEN mlir-tblgen HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated/core/passes)
add_custom_command(
  OUTPUT ${generated}
  COMMAND ${MLIR_TBLGEN} -gen-pass-decls -name Passlight "-I$<JOIN:${MLIR_INCLUDE_DIRS},;-I>"
          ${CMAKE_CURRENT_SOURCE_DIR}/Passes.td -o ${generated}
  DEPENDS Passes.td
  COMMAND_EXPAND_LISTS)

passlight_library(passes
  ${generated}
  DecomposeTensorOps.cpp
  DeviceMirrors.cpp
  FindParallelLoops.cpp
  InsertGpuAllocs.cpp
  KernelPatterns.cpp
  LoopLegality.cpp
  LowerKernels.cpp
  MapToThreads.cpp
  Registration.cpp
  StagingPlan.cpp
  StandardLowering.cpp
  LINKS passlight_analysis)
target_precompile_headers(passlight_passes REUSE_FROM passlight_analysis)
