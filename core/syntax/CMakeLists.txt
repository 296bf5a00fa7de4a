passlight_library(syntax ChangedSpans.cpp Tokens.cpp LINKS Qt6::Core)
