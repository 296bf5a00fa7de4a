passlight_library(codegen
  ArgumentSizes.cpp
  Compile.cpp
  CpuKernels.cpp
  EntryPoint.cpp
  HostLibrary.cpp
  HostLowering.cpp
  InstrumentAccesses.cpp
  InstrumentBuffers.cpp
  LlvmTarget.cpp
  PtxKernels.cpp
  SpirvKernels.cpp
  SpirvLegalization.cpp
  SpirvTypes.cpp
  WorkCounters.cpp
  LINKS passlight_passes passlight_checker)
# GNU's linker has linked a bundle before lld has loaded LLVM.
find_program(BUNDLE_LINKER ld REQUIRED)
set_source_files_properties(HostLibrary.cpp PROPERTIES COMPILE_DEFINITIONS PASSLIGHT_LINKER="${BUNDLE_LINKER}")
find_file(LIBCLC nvptx64--.bc PATHS /usr/lib/clc /usr/lib64/clc /usr/share/clc REQUIRED)
set_source_files_properties(PtxKernels.cpp PROPERTIES COMPILE_DEFINITIONS PASSLIGHT_LIBCLC="${LIBCLC}")
target_precompile_headers(passlight_codegen REUSE_FROM passlight_analysis)
