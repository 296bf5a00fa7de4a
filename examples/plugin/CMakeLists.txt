# It also builds by itself: cmake -S examples/plugin -B build-plugin && cmake --build build-plugin
cmake_minimum_required(VERSION 3.25)
project(DemoPlugin LANGUAGES C CXX)
find_package(MLIR 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)

add_library(demo-plugin MODULE DemoPlugin.cpp)
target_compile_features(demo-plugin PRIVATE cxx_std_17)
target_include_directories(demo-plugin SYSTEM PRIVATE ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
# The shared libraries, since a copy of MLIR in the plugin would have a pass registry of its own.
target_link_libraries(demo-plugin PRIVATE MLIR LLVM)
