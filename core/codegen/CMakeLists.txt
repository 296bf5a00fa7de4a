passlight_library(codegen
  ArgumentSizes.cpp
  Compile.cpp
  Constants.cpp
  CpuKernels.cpp
  EntryPoint.cpp
  FaultLines.cpp
  HostLibrary.cpp
  HostLowering.cpp
  InstrumentAccesses.cpp
  InstrumentBuffers.cpp
  KernelIdentity.cpp
  LlvmTarget.cpp
  LoopOutlining.cpp
  OpaqueValues.cpp
  PtxKernels.cpp
  ReferenceChecks.cpp
  SpirvAtomics.cpp
  SpirvKernels.cpp
  SpirvLegalization.cpp
  SpirvTypes.cpp
  WorkCounters.cpp
  LINKS passlight_findings)
# GNU's linker has linked a bundle before lld has loaded LLVM.
find_program(BUNDLE_LINKER ld REQUIRED)
find_file(LIBCLC nvptx64--.bc PATHS /usr/lib/clc /usr/lib64/clc /usr/share/clc REQUIRED)
target_compile_definitions(passlight_codegen PRIVATE PASSLIGHT_LINKER="${BUNDLE_LINKER}" PASSLIGHT_LIBCLC="${LIBCLC}")
target_precompile_headers(passlight_codegen REUSE_FROM passlight_analysis)
