passlight_library(text
  DumpHeader.cpp
  DumpLog.cpp
  Dumps.cpp
  GzipStream.cpp
  LinePrefix.cpp
  LineScanner.cpp
  LogStreams.cpp
  NestedPasses.cpp
  OpLine.cpp
  Outline.cpp
  PastedIr.cpp
  PrefixedLog.cpp
  StrayPrints.cpp
  TextListing.cpp
  ToolOutput.cpp
  LINKS passlight_model)
target_link_libraries(passlight_text PRIVATE ZLIB::ZLIB)
