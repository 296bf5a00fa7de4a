passlight_library(diff
  Alignment.cpp
  Arrangement.cpp
  Diff.cpp
  DiffText.cpp
  Lineage.cpp
  MatchedSide.cpp
  Matching.cpp
  MovedOps.cpp
  LINKS passlight_model)
