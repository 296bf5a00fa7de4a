add_executable(bench-flow-layout FlowLayout.cpp)
target_link_libraries(bench-flow-layout PRIVATE passlight_session)
add_dependencies(bench-flow-layout passlight-engine)
