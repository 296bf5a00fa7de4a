file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} presets/* examples/* icons/* lessons/*)
# An object library, since nothing refers to the code that registers the files.
add_library(passlight_resources OBJECT)
qt_add_resources(passlight_resources resources PREFIX / FILES ${files} roofs.mlir report.css)
qt_add_resources(passlight_resources guides PREFIX / BASE ../docs FILES ../docs/passes.md)
target_link_libraries(passlight_resources PUBLIC Qt6::Core)
target_link_libraries(passlight_resources INTERFACE $<TARGET_OBJECTS:passlight_resources>)
