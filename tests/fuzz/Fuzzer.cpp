// The entry for libFuzzer. PASSLIGHT_PARSERS says which parsers to try.

#include "tests/fuzz/Parsers.h"

#include <cstdlib>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  static const char *kind = std::getenv("PASSLIGHT_PARSERS");
  passlight::test::tryParsers(kind ? kind : "logs", {data, size});
  return 0;
}
