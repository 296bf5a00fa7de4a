passlight_library(diff
  Alignment.cpp
  Diff.cpp
  DiffText.cpp
  Lineage.cpp
  Matching.cpp
  LINKS passlight_model)
