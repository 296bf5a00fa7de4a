find_program(MLIR_TBLGEN mlir-tblgen HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
set(generated "")

function(generate source output)
  set(path ${PROJECT_BINARY_DIR}/generated/core/passes/${output})
  cmake_path(GET path PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(
    OUTPUT ${path}
    COMMAND ${MLIR_TBLGEN} ${ARGN} "-I$<JOIN:${MLIR_INCLUDE_DIRS},;-I>" --write-if-changed
            ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${path}
    DEPENDS ${source}
    COMMAND_EXPAND_LISTS)
  set(generated ${generated} ${path} PARENT_SCOPE)
endfunction()

generate(Passes.td Passes.h.inc -gen-pass-decls -name Passlight)
generate(allocs/RegionDialect.td allocs/RegionDialect.h.inc -gen-dialect-decls)
generate(allocs/RegionDialect.td allocs/RegionDialect.cpp.inc -gen-dialect-defs)
generate(allocs/RegionDialect.td allocs/RegionAttrs.h.inc -gen-attrdef-decls)
generate(allocs/RegionDialect.td allocs/RegionAttrs.cpp.inc -gen-attrdef-defs)
generate(allocs/RegionDialect.td allocs/RegionOps.h.inc -gen-op-decls)
generate(allocs/RegionDialect.td allocs/RegionOps.cpp.inc -gen-op-defs)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
passlight_library(passes ${generated} ${sources} LINKS passlight_analysis)
target_precompile_headers(passlight_passes REUSE_FROM passlight_analysis)
