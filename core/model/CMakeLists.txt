passlight_library(model
  FindingHistory.cpp
  Listing.cpp
  MemoryFlow.cpp
  Message.cpp
  NpyFile.cpp
  OptCommand.cpp
  PassCatalog.cpp
  Pipeline.cpp
  RunTables.cpp
  Signature.cpp
  TestFiles.cpp
  Text.cpp
  TextListing.cpp
  LINKS nlohmann_json::nlohmann_json)
