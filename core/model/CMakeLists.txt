passlight_library(model
  Listing.cpp
  Message.cpp
  NpyFile.cpp
  OptCommand.cpp
  PassCatalog.cpp
  Pipeline.cpp
  Signature.cpp
  Text.cpp
  TextListing.cpp
  TimingTable.cpp
  LINKS nlohmann_json::nlohmann_json)
