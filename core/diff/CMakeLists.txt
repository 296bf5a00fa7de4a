passlight_library(diff
  Alignment.cpp
  Arrangement.cpp
  Diff.cpp
  DiffText.cpp
  Lineage.cpp
  Matching.cpp
  LINKS passlight_model)
