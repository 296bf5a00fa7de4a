find_package(OpenCL REQUIRED)
find_program(LLVM_SPIRV llvm-spirv-15 REQUIRED)
add_library(ze_test_driver MODULE Driver.cpp Pocl.cpp Spirv.cpp UnusedTables.cpp)
target_include_directories(ze_test_driver PRIVATE ${LevelZero_INCLUDE_DIR})
target_compile_definitions(ze_test_driver PRIVATE
  CL_TARGET_OPENCL_VERSION=200 PASSLIGHT_LLVM_SPIRV="${LLVM_SPIRV}")
target_link_libraries(ze_test_driver PRIVATE OpenCL::OpenCL)
# UnusedTables.cpp does without the headers that declare its functions.
set_source_files_properties(UnusedTables.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
