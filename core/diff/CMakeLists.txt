passlight_library(diff
  Alignment.cpp
  Diff.cpp
  DiffText.cpp
  Matching.cpp
  LINKS passlight_model)
