# One pass in several builds: two that differ as if it had been edited, one that crashes, and three
# for another LLVM.
add_library(marking_pass OBJECT MarkingPass.cpp)
target_link_libraries(marking_pass PUBLIC Passlight::MLIR)

add_library(other_mlir SHARED Build.c)
target_compile_definitions(other_mlir PRIVATE MARK="" VERSION="")
set_target_properties(other_mlir PROPERTIES OUTPUT_NAME MLIR SOVERSION 19.1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/other-mlir)

add_custom_target(test_plugins)
function(test_plugin name mark version)
  add_library(${name}-plugin MODULE Build.c)
  target_compile_definitions(${name}-plugin PRIVATE MARK="${mark}" VERSION="${version}")
  target_link_libraries(${name}-plugin PRIVATE marking_pass)
  add_dependencies(test_plugins ${name}-plugin)
endfunction()

test_plugin(first first v0.1)
test_plugin(second second v0.1)
test_plugin(crashing "" v0.1)
target_compile_definitions(crashing-plugin PRIVATE CRASHES)
target_compile_options(crashing-plugin PRIVATE -g -fno-sanitize=all)
test_plugin(old-version "" 18.1.8)
test_plugin(old-library "" v0.1)
target_link_libraries(old-library-plugin PRIVATE -Wl,--no-as-needed other_mlir)
test_plugin(old-symbol "" v0.1)
target_compile_definitions(old-symbol-plugin PRIVATE NEEDS_OLD_SYMBOL)
