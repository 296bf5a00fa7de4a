add_executable(passlight-opt Opt.cpp)
target_link_libraries(passlight-opt PRIVATE passlight_passes)

add_executable(passlight-engine Engine.cpp)
target_link_libraries(passlight-engine PRIVATE passlight_engine)

add_executable(passlight-run Run.cpp)
target_link_libraries(passlight-run PRIVATE passlight_runtime CLI11::CLI11)
# Bundles find the runtime's functions, and those of libm, in the program that loads them.
set_target_properties(passlight-run PROPERTIES ENABLE_EXPORTS ON)
target_link_options(passlight-run PRIVATE LINKER:--no-as-needed)
# It travels with bundles, to machines that may have an older C++ library. A GPU's driver brings its own.
target_link_options(passlight-run PRIVATE -static-libstdc++ LINKER:--exclude-libs,libstdc++.a)

passlight_library(options commands/Job.cpp commands/Options.cpp LINKS passlight_session CLI11::CLI11)
target_precompile_headers(passlight_options PRIVATE <QtCore> <CLI/CLI.hpp> <nlohmann/json.hpp>)

add_executable(passlight-window Window.cpp)
target_link_libraries(passlight-window PRIVATE passlight_options passlight_views)

add_executable(passlight
  Manual.cpp
  Passlight.cpp
  commands/Advise.cpp
  commands/Bisect.cpp
  commands/Buffers.cpp
  commands/Devices.cpp
  commands/Diff.cpp
  commands/Export.cpp
  commands/Findings.cpp
  commands/History.cpp
  commands/Kernels.cpp
  commands/MemoryOutput.cpp
  commands/Passes.cpp
  commands/Presets.cpp
  commands/Reduce.cpp
  commands/Report.cpp
  commands/Rewrites.cpp
  commands/Run.cpp
  commands/Sweep.cpp
  commands/Threads.cpp
  commands/Times.cpp
  commands/TimingOutput.cpp
  commands/Trace.cpp)
compile_by_folder(passlight)
target_link_libraries(passlight PRIVATE passlight_options)
target_precompile_headers(passlight REUSE_FROM passlight_options)
add_dependencies(passlight passlight-engine passlight-run passlight-window)
