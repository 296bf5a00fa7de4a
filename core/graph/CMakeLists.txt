passlight_library(graph
  Dot.cpp
  Graphviz.cpp
  LINKS passlight_model)
target_link_libraries(passlight_graph PRIVATE PkgConfig::Graphviz)
