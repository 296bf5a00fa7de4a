passlight_library(text
  DumpLog.cpp
  Dumps.cpp
  LineScanner.cpp
  OpLine.cpp
  Outline.cpp
  TextListing.cpp
  ToolOutput.cpp
  LINKS passlight_model)
