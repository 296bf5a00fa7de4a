option(PASSLIGHT_WERROR "Treat warnings as errors" ON)
option(PASSLIGHT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(PASSLIGHT_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

# Designated initializers leave fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
                    $<$<BOOL:${PASSLIGHT_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  # Without timestamps in them, ccache can reuse precompiled headers.
  add_compile_options("SHELL:-Xclang -fno-pch-timestamp")
else()
  # GCC 12 raises these falsely, inside the standard library, when it optimizes.
  add_compile_options(-Wno-array-bounds -Wno-restrict -Wno-maybe-uninitialized -Wno-stringop-overread
                      -Wno-stringop-overflow)
endif()
add_compile_definitions(PASSLIGHT_VERSION="${PROJECT_VERSION}" QT_NO_FOREACH)
include_directories(${PROJECT_SOURCE_DIR})
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/generated)

# passlight_library(NAME SOURCES... LINKS LIBRARIES...)
# The links are all that the folder may use, so that a wrong dependency does not build.
function(passlight_library name)
  cmake_parse_arguments(arg "" "" "LINKS" ${ARGN})
  add_library(passlight_${name} STATIC ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(passlight_${name} PUBLIC ${arg_LINKS})
endfunction()
