passlight_library(checker Allocation.cpp MemoryChecker.cpp RaceDetector.cpp LINKS passlight_model)
