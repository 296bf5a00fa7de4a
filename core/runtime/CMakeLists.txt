# An object library, since nothing but the loaded bundle refers to most of what it exports.
add_library(passlight_runtime OBJECT
  Arguments.cpp
  BufferSaver.cpp
  Device.cpp
  Devices.cpp
  Execution.cpp
  HostApi.cpp
  HostMemory.cpp
  LaunchLog.cpp
  OutputRecorder.cpp
  Recording.cpp
  Roofs.cpp
  Runner.cpp
  RunnerUtils.cpp
  Samples.cpp
  Sanitizer.cpp
  SanitizerApi.cpp
  StackOverflow.cpp
  ThreadRecorder.cpp
  Variant.cpp
  cpu/CpuDevice.cpp
  cpu/WorkerThreads.cpp
  cuda/CudaDevice.cpp
  cuda/Driver.cpp
  level_zero/Discovery.cpp
  level_zero/LevelZeroDevice.cpp
  level_zero/Loader.cpp)
compile_by_folder(passlight_runtime)
target_include_directories(passlight_runtime PRIVATE ${LevelZero_INCLUDE_DIR})
target_link_libraries(passlight_runtime
  PUBLIC passlight_checker Boost::context Threads::Threads ${CMAKE_DL_LIBS})
