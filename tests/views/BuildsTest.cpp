// An incomplete lowering, and two builds or logs, in the real window.

#include "tests/support/WindowDriver.h"
#include "views/debug/DialectChart.h"

using namespace passlight::test;

class BuildsTest : public QObject {
  Q_OBJECT

  static QString loopFile() {
    return fileWith("loop.mlir", R"(func.func @fill(%m: memref<16xi32>, %n: index, %x: i32) {
  %c1 = arith.constant 1 : index
  %sum = arith.addi %x, %x : i32
  scf.for %i = %c1 to %n step %c1 {
    memref.store %sum, %m[%i] : memref<16xi32>
  }
  return
})");
  }

  static QByteArray dumpOf(const QByteArray &pass, const QByteArray &op) {
    return "// -----// IR Dump After Pass (" + pass + ") //----- //\nmodule {\n" +
           "  llvm.func @f(%arg0: i32) -> i32 {\n    %0 = " + op +
           " %arg0, %arg0 : i32\n    llvm.return %0 : i32\n  }\n}\n\n";
  }

  static void chooseTool(WindowDriver &ui, const QString &tool) {
    ui.find<QLineEdit>("otherTool").setText(tool);
    QTest::keyClick(&ui.find<QLineEdit>("otherTool"), Qt::Key_Return);
  }

  static QString diffText(WindowDriver &ui, bool isNew) {
    return ui.find<DiffView>("buildsDiff").unfoldedText(isNew).join('\n');
  }

private slots:
  void leftoversAreShownAndOneClickLowersThem() {
    WindowDriver ui({.file = loopFile(),
                     .pipeline = parsePipeline("convert-arith-to-llvm,convert-func-to-llvm,"
                                               "convert-scf-to-cf,reconcile-unrealized-casts")});
    ui.settle(4);
    WAIT_UNTIL(ui.window.findChild<QWidget *>("advice"));
    QVERIFY(ui.textOf("adviceBanner").startsWith("The lowering to LLVM is incomplete."));
    QVERIFY(ui.textOf("adviceBanner").contains("(made by convert-scf-to-cf)"));

    ui.pressButtonOf("adviceBanner");
    auto &list = ui.find<QTreeWidget>("leftovers");
    WAIT_UNTIL(list.isVisible());
    QVERIFY(WindowDriver::rowsOf(list).front().startsWith("memref.store\t1\tthere from the start"));
    list.setCurrentItem(list.topLevelItem(0));
    Selection &selection = ui.window.workbench().selection();
    WAIT_UNTIL(selection.stageIndex() == 4 && selection.line() > 0);
    QCOMPARE(selection.line(), ui.lineWith("memref.store"));

    auto &chart = static_cast<DialectChart &>(ui.find<Chart>("dialectChart"));
    WAIT_UNTIL(chart.describe(3).startsWith("3 convert-scf-to-cf\n"));
    QVERIFY(chart.describe(3).contains("-scf") && chart.describe(3).contains("cf: 3 ops"));
    ui.click(chart, 2);
    QCOMPARE(selection.stageIndex(), 2);

    ui.pressButtonOf("advice");
    WAIT_UNTIL_EQUAL(ui.textOf("loweringSummary"), "The lowering to LLVM is complete.");
    QVERIFY(ui.rowOf("convert-scf-to-cf") < ui.rowOf("convert-arith-to-llvm"));
    QVERIFY(ui.passNames().contains("finalize-memref-to-llvm"));
    QVERIFY(!list.isVisible());
  }

  void anotherToolIsComparedAndFollowsThePipeline() {
    qputenv("EDIT", "s/addi/subi/");
    qputenv("PATH", PASSLIGHT_LLVM_TOOLS ":" + qgetenv("PATH"));
    WindowDriver ui({.file = loopFile(), .pipeline = parsePipeline("canonicalize,cse,symbol-dce")});
    ui.settle(3);
    ui.press({"Ctrl+Alt+O"});
    chooseTool(ui, "no-such-opt");
    QVERIFY(ui.textOf("otherToolError").contains("there is no such program"));
    chooseTool(ui, PASSLIGHT_TESTS "/cli/Inputs/other-build");
    WAIT_UNTIL_EQUAL(ui.textOf("buildsBanner"), "The first difference is at stage 2, cse.");
    auto &table = ui.find<QTreeWidget>("alignedPasses");
    QVERIFY(WindowDriver::rowsOf(table)[1].contains(
        QRegularExpression("^1\t1\tcanonicalize\tsame\t.+s\t.+s$")));
    WAIT_UNTIL(diffText(ui, false).contains("arith.subi"));
    QVERIFY(diffText(ui, true).contains("arith.addi"));

    table.setCurrentItem(table.topLevelItem(1));
    WAIT_UNTIL_EQUAL(ui.textOf("buildsDiffTitle"), "canonicalize, from A to B: no changes");
    ui.trigger("Go to the First Difference");
    WAIT_UNTIL(ui.textOf("buildsDiffTitle").startsWith("cse, from A to B: 1 added"));

    ui.tickPass("cse");
    WAIT_UNTIL_EQUAL(ui.textOf("buildsBanner"), "No stage differs.");
    QCOMPARE(table.topLevelItemCount(), 3);
    ui.trigger("Pin as A");
    QVERIFY(!table.isVisible());
    WAIT_UNTIL(ui.textOf("compareSummary").startsWith("A and B are the same"));
  }

  void aLogIsExplainedAndComparedWithAnother() {
    QByteArray start = dumpOf("convert-func-to-llvm", "arith.addi");
    QString old = fileWith("old.log", start + dumpOf("convert-arith-to-llvm", "llvm.add") +
                                          dumpOf("cse", "llvm.add"));
    WindowDriver ui({.file = fileWith("new.log", start + dumpOf("cse", "arith.addi"))});
    ui.settle(2);
    WAIT_UNTIL(ui.textOf("adviceBanner").endsWith("No edit can be tried in a log."));
    QVERIFY(ui.textOf("adviceBanner").contains("Left: arith.addi"));

    ui.press({"Ctrl+Alt+A"});
    emit ui.find<QFileDialog>().fileSelected(old);
    WAIT_UNTIL_EQUAL(
        ui.textOf("buildsBanner"),
        "The first difference is at stage 2 of A, convert-arith-to-llvm, which B does not run.");
    QCOMPARE(WindowDriver::rowsOf(ui.find<QTreeWidget>("alignedPasses")).mid(2),
             (QStringList{"2\t–\tconvert-arith-to-llvm\tdiffers", "3\t2\tcse\tdiffers"}));
    WAIT_UNTIL(diffText(ui, false).contains("llvm.add"));
  }
};

QTEST_MAIN(BuildsTest)
#include "BuildsTest.moc"
