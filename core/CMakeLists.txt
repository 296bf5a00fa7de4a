# Each layer links the layers that it may use. core/Layers.h has the same order.

passlight_library(support FOLDER support EXCEPT support/qt)
# The engine and passlight-run must not load Qt, so they link only the library above.
passlight_library(support_qt FOLDER support/qt LINKS passlight_support Qt6::Core Qt6::Concurrent)
set_target_properties(passlight_support_qt PROPERTIES AUTOMOC ON)

passlight_library(target FOLDER target LINKS passlight_support)

passlight_library(protocol FOLDER protocol LINKS passlight_target nlohmann_json::nlohmann_json)
compile_as_one(passlight_protocol)

passlight_library(checker FOLDER checker LINKS passlight_protocol)

add_subdirectory(compiler)

# The runtime is an object library, since only a loaded bundle refers to most of what it exports.
passlight_library(runtime OBJECT FOLDER runtime
  LINKS passlight_checker Boost::context Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(passlight_runtime PRIVATE ${LevelZero_INCLUDE_DIR})

passlight_library(ir FOLDER ir LINKS passlight_protocol Qt6::Core)
target_link_libraries(passlight_ir PRIVATE PkgConfig::Graphviz PkgConfig::Pcre2 ZLIB::ZLIB)

passlight_library(client FOLDER client
  LINKS passlight_ir passlight_support_qt passlight_resources Qt6::Network)
target_compile_definitions(passlight_client PUBLIC PASSLIGHT_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")
target_precompile_headers(passlight_client PRIVATE <QtCore> <nlohmann/json.hpp>)

passlight_library(tools FOLDER tools LINKS passlight_client)
target_precompile_headers(passlight_tools REUSE_FROM passlight_client)

passlight_library(workbench FOLDER workbench LINKS passlight_tools)
target_precompile_headers(passlight_workbench REUSE_FROM passlight_client)

set_target_properties(passlight_client passlight_tools passlight_workbench PROPERTIES AUTOMOC ON)
