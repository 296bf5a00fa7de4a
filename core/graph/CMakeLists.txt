passlight_library(graph
  Dot.cpp
  FlowGrid.cpp
  FlowHistory.cpp
  FlowLayout.cpp
  Graphviz.cpp
  Overview.cpp
  Ranking.cpp
  Repeats.cpp
  Slots.cpp
  LINKS passlight_model)
target_link_libraries(passlight_graph PRIVATE PkgConfig::Graphviz)
