#include "tests/support/Support.h"

namespace passlight::test {

void waitFor(const std::function<bool()> &condition, const char *what) {
  if (!QTest::qWaitFor(condition, patienceMs))
    throw std::runtime_error(std::string("gave up waiting for ") + what);
}

void load(Session &session, const QByteArray &text, const std::string &pipeline) {
  session.setPipeline(parsePipeline(pipeline));
  session.setInput({{"test.mlir", {}, text}});
  waitFor([&] { return session.isSettled(); }, "the stages");
}

QByteArray slowInput() { return readSource(PASSLIGHT_TESTS "/cli/Inputs/hangs.mlir").bytes; }

} // namespace passlight::test
