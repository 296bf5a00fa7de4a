#include "core/ir/text/DumpLog.h"
#include "core/ir/text/PrefixedLog.h"
#include "core/ir/text/StrayPrints.h"
#include "core/support/InputError.h"
#include "core/support/Text.h"

#include <QTest>

#include <rapidcheck.h>

using namespace passlight::views;

static std::string after(const std::string &pass, const std::string &ir) {
  return "// -----// IR Dump After Pass (" + pass + ") //----- //\n" + ir + "\n";
}

static std::string before(const std::string &pass, const std::string &ir) {
  return "// -----// IR Dump Before Pass (" + pass + ") //----- //\n" + ir + "\n";
}

static std::string inside(const std::string &head, const std::string &ops) {
  QByteArray body = QByteArray::fromStdString(ops).chopped(1).replace("\n", "\n  ");
  return head + " {\n  " + body.toStdString() + "\n}\n";
}

static std::string function(const std::string &name, const std::string &op) {
  return inside("func.func @" + name + "()", "x." + op + "\n");
}

static std::string module(const std::string &ops) { return inside("module", ops); }
/// Returns the log's passes without their nests.
static std::string passesOf(const DumpLog &log) {
  return printPipeline(log.passes().edited([](PassStep &step) { step.anchor.clear(); }));
}

class DumpLogTest : public QObject {
  Q_OBJECT

private slots:
  void readsHeaders_data() {
    QTest::addColumn<QString>("header");
    QTest::addColumn<QString>("pass");
    QTest::addColumn<bool>("hasFailed");
    auto row = [](const char *header, const char *pass, bool hasFailed = false) {
      QTest::newRow(header) << header << pass << hasFailed;
    };
    row("*** IR Dump After CSE ***", "CSE");
    row("// *** IR Dump After (anonymous namespace)::Tile ***", "Tile");
    row("// *** IR Dump After CSE Failed *** ('func' operation: @f)", "CSE", true);
    row("// -----// IR Dump After CSE //----- //", "CSE");
    row("// -----// IR Dump After CSE (cse) //----- //", "cse");
    row("// -----// IR Dump After mlir::Nameless () //----- //", "Nameless");
    row("// -----// IR Dump After CSE Failed (cse) //----- //", "cse", true);
    row("// -----// IR Dump After CSE (cse) ('builtin.module' operation) //----- //", "cse");
    row("// -----// IR Dump After CSEPass: cse //----- //", "cse");
    row("// -----// IR Dump After TilePass: tile{size=4 by={a (b)} } //----- //",
        "tile{size=4 by={a (b)}}");
    row("// -----// IR Dump After TilePass Failed: tile{} //----- //", "tile", true);
    row("a print with no line end// -----// IR Dump After CSE (cse) //----- //", "cse");
  }

  void readsHeaders() {
    QFETCH(QString, header);
    QFETCH(QString, pass);
    QFETCH(bool, hasFailed);
    std::string text = header.toStdString() + "\n" + module(function("f", "a"));
    DumpLog log(text);
    QCOMPARE(passesOf(log), "builtin.module(" + pass.toStdString() + ")");
    QCOMPARE(log.textOf(1), module(function("f", "a")));
    QCOMPARE(log.outcomeOf(1).diagnostics.size(), hasFailed);
  }

  void takesNoCommentOrLlvmDumpForAHeader() {
    QCOMPARE(countDumps("// CHECK: // -----// IR Dump After CSE (cse) //----- //\n"
                        "// CHECK-NEXT: *** IR Dump After CSE ***\n"
                        "; *** IR Dump After InstCombinePass on f ***\n",
                        9),
             0);
  }

  void stitchesFunctionsInAnyOrderOfThreads() {
    QVERIFY(rc::check([] {
      const std::vector<std::string> passes{"cse", "tile", "cse"};
      auto all = [](const std::string &op) {
        return module(function("f0", op) + function("f1", op) + function("f2", op));
      };
      std::string text = after("first", all("v0"));
      std::vector<int> threads{0, 0, 0, 1, 1, 1, 2, 2, 2};
      std::shuffle(threads.begin(), threads.end(), std::mt19937(*rc::gen::arbitrary<unsigned>()));
      std::array<int, 3> done{};
      for (int thread : threads) {
        int pass = done[thread]++;
        text += after(passes[pass],
                      function("f" + std::to_string(thread), "v" + std::to_string(pass + 1)));
      }
      DumpLog log(text);
      RC_ASSERT(passesOf(log) == "builtin.module(first,cse,tile,cse)");
      for (int stage = 1; stage <= 4; ++stage)
        RC_ASSERT(log.textOf(stage) == all("v" + std::to_string(stage - 1)));
    }));
  }

  void ordersPassesThatChangedOnlySomeFunctions() {
    std::string text = after("first", module(function("f", "v0") + function("g", "v0"))) +
                       after("b", function("f", "b")) + after("a", function("g", "a")) +
                       after("b", function("g", "b"));
    DumpLog log(text);
    QCOMPARE(passesOf(log), "builtin.module(first,a,b)");
    QCOMPARE(log.textOf(2), module(function("f", "v0") + function("g", "a")));
  }

  void followsPipelinesThatAreNestedSeveralDeep() {
    auto variant = [](const std::string &name, const std::string &op,
                      const std::string &mark = "") {
      return inside("hal.variant public @" + name + mark,
                    inside("builtin.module", function(name, op)));
    };
    std::string text = after("first", module(variant("f", "v0") + variant("g", "v0")));
    for (const char *name : {"f", "g"})
      text += after("a", function(name, "a")) + after("b", module(function(name, "b"))) +
              after("c", variant(name, "b", " done")) + after("a", function(name, "end"));
    DumpLog log(text);
    QCOMPARE(passesOf(log), "builtin.module(first,a,b,c,a)");
    QCOMPARE(log.textOf(2), module(variant("f", "a") + variant("g", "a")));
    QCOMPARE(log.textOf(5), module(variant("f", "end", " done") + variant("g", "end", " done")));
  }

  void findsNestedModulesAfterSeveralDumpsOfTheWhole() {
    auto whole = [](const std::string &outer, const std::string &inner) {
      return module(function("f", outer) + module(function("g", inner)));
    };
    std::string text = after("a", whole("a", "a")) + after("b", whole("b", "b")) +
                       after("c", whole("c", "c")) + after("d", module(function("g", "d"))) +
                       after("e", whole("e", "e")) + after("f", function("f", "f"));
    DumpLog log(text);
    QCOMPARE(passesOf(log), "builtin.module(a,b,c,d,e,f)");
    QCOMPARE(log.textOf(3), whole("c", "c"));
    QCOMPARE(log.textOf(4), whole("c", "d"));
    QCOMPARE(log.textOf(6), whole("f", "e"));
  }

  void findsANameThatFollowsAttributes() {
    auto recipe = [](const std::string &name, const std::string &type) {
      return "omp.private {type = private} @" + name + " : " + type + "\n";
    };
    DumpLog log(after("a", module(recipe("i", "i32") + recipe("x", "f32"))) +
                after("b", recipe("i", "i64")) + after("b", recipe("x", "f64")));
    QCOMPARE(passesOf(log), "builtin.module(a,b)");
    QCOMPARE(log.textOf(2), module(recipe("i", "i64") + recipe("x", "f64")));
  }

  void tellsKernelsOfOneNameApart() {
    auto kernels = [](const std::string &one, const std::string &other) {
      return module(inside("gpu.module @m", function("k", one)) +
                    inside("gpu.module @m_0", function("k", other)));
    };
    std::string text = after("first", kernels("v0", "v0")) + after("a", function("k", "one")) +
                       after("a", function("k", "other"));
    DumpLog log(text);
    QCOMPARE(passesOf(log), "builtin.module(first,a)");
    QCOMPARE(log.textOf(2), kernels("one", "other"));
  }

  void takesTheOpInScopeFromADumpOfItsModule() {
    auto whole = [](const std::string &f1, const std::string &f) {
      return module(function("f1", f1 + " @f") + function("f", f));
    };
    auto scoped = [](const std::string &name, const std::string &ir) {
      return "// -----// IR Dump After Pass (a) ('func.func' operation: @" + name +
             ") //----- //\n" + ir + "\n";
    };
    std::string text = after("first", whole("v0", "v0")) + scoped("f1", whole("v1", "v0")) +
                       scoped("f", whole("v1", "v1")) + scoped("f1", whole("v2", "v1")) +
                       scoped("f", whole("v2", "v2"));
    DumpLog log(text);
    QCOMPARE(passesOf(log), "builtin.module(first,a,a)");
    QCOMPARE(log.textOf(2), whole("v1", "v1"));
    QCOMPARE(log.textOf(3), whole("v2", "v2"));
  }

  void writesOutAliasesThatWouldClash() {
    std::string text =
        after("first", "#map = one\n" + module(function("f", "a #map") + function("g", "a #map"))) +
        after("a", "#map = other\n" + function("g", "a #map"));
    QCOMPARE(DumpLog(text).textOf(2),
             "#map = one\n" + module(function("f", "a #map") + function("g", "a other")));
  }

  void nestsEachPassUnderTheOpsThatItRanOn() {
    std::string global = "fir.global @x {\n  v0\n}\n";
    DumpLog log(after("first", module(function("f", "v0"))) + after("a", function("f", "v1")) +
                after("b", function("f", "v2")) + after("b", global));
    QCOMPARE(printPipeline(log.passes()), "builtin.module(first,func.func(a),any(b))");
  }

  void takesWhatAPassGotForWhatTheLastOneLeft() {
    std::string text = before("a", module(function("f", "v0"))) + before("b", function("f", "v1")) +
                       before("c", module(function("f", "v2")));
    DumpLog crashed(text);
    QCOMPARE(passesOf(crashed), "builtin.module(a,b,c)");
    for (int stage = 0; stage < 3; ++stage)
      QCOMPARE(crashed.textOf(stage), module(function("f", "v" + std::to_string(stage))));
    QVERIFY(crashed.outcomeOf(3).diagnostics.at(0).message.starts_with("the log ends without"));

    text += "#map = result\n" + module(function("f", "v3"));
    DumpLog finished(text);
    QCOMPARE(finished.textOf(2), module(function("f", "v2")));
    QCOMPARE(finished.textOf(3), "#map = result\n" + module(function("f", "v3")));
    QVERIFY(finished.outcomeOf(3).diagnostics.empty());
  }

  void blamesNoPassForThoseThatWereNotDumped() {
    std::string text;
    for (const char *pass : {"a", "b"})
      text += before(pass, module(function("f", std::string("before_") + pass))) +
              after(pass, module(function("f", pass)));
    DumpLog log(text);
    QCOMPARE(passesOf(log), "builtin.module(a,(passes that were not dumped),b)");
    QCOMPARE(log.textOf(1), module(function("f", "a")));
  }

  void keepsStrayPrintsAndACrashOutOfTheIr() {
    std::string text =
        "starting\n" + after("a", module(function("f", "a"))) + "tile: 4 {\n" +
        after("b", "module {\n  func.func @f() {\n    x.cutPLEASE submit a bug report\n"
                   "Stack dump:\n #0 0x1234 main");
    DumpLog log(text);
    QCOMPARE(log.textOf(1), module(function("f", "a")));
    QCOMPARE(log.outcomeOf(1).log, "starting\n");
    QCOMPARE(log.textOf(2), "module {\n  func.func @f() {\n    x.cut\n");
    QCOMPARE(log.outcomeOf(2).log,
             "tile: 4 {\nPLEASE submit a bug report\nStack dump:\n #0 0x1234 main\n");
    QVERIFY(log.outcomeOf(2).diagnostics.at(0).message.find("cut off") != std::string::npos);
  }

  void removesAPrefixOfAnyShape() {
    const std::string clean = after("a", module(function("f", "a") + function("g", "a"))) +
                              after("b", function("f", "b")) + after("b", function("g", "b"));
    QVERIFY(rc::check([&] {
      // In a shape, each N stands for a number that grows from line to line.
      auto parts = *rc::gen::nonEmpty(rc::gen::container<std::vector<std::string>>(
          rc::gen::element<std::string>("[rank0]: ", "#9 N.5 ", "10:11:N ", "# | ", "E   ", "17: ",
                                        "(job pid=42) ", "<stderr>:", "2026-03-04T10:11:NZ ")));
      parts.resize(std::min<size_t>(parts.size(), 4));
      std::string prefixed;
      int number = *rc::gen::inRange(0, 100);
      for (std::string_view line : splitLines(clean)) {
        QByteArray prefix = QByteArray::fromStdString(join(parts, ""));
        prefixed += prefix.replace('N', QByteArray::number(++number)).toStdString();
        prefixed.append(line) += '\n';
      }
      prefixed.resize(removeLinePrefixes(prefixed).size);
      RC_ASSERT(trim(prefixed) == trim(clean));
    }));
  }

  void movesAPrintOutOfAnyLineOfADump() {
    const std::string clean = after("a", module(function("f", "a") + function("g", "a"))) +
                              after("b", function("f", "b"));
    const std::string print = "I0304 10:11:12.131415 42 cache.cc:88] miss\n";
    const DumpLog expected(clean);
    for (size_t at = clean.find('\n'); at != npos; at = clean.find('\n', at + 1)) {
      std::string text = std::string(clean).insert(at + 1, print);
      moveStrayPrints(text);
      DumpLog log(text);
      QCOMPARE(log.textOf(1), expected.textOf(1));
      QCOMPARE(log.textOf(2), expected.textOf(2));
      QCOMPARE(log.outcomeOf(1).log + log.outcomeOf(2).log, print);
    }
  }

  void refusesTooManyStages() {
    std::string text;
    for (int stage = 0; stage < DumpLog::maxStages; ++stage)
      text += after("a", "module {\n}\n");
    QCOMPARE(DumpLog(text).passes().size(), DumpLog::maxStages);
    text += after("a", "module {\n}\n");
    QVERIFY_THROWS_EXCEPTION(InputError, DumpLog{text});
  }
};

QTEST_GUILESS_MAIN(DumpLogTest)
#include "DumpLogTest.moc"
