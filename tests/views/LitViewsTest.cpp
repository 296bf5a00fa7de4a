#include "tests/support/WindowDriver.h"
#include "views/input/CodeEditor.h"
#include "views/lit/TestPanel.h"
#include "views/window/FileActions.h"

using namespace passlight::test;

static QStringList resultsOfRunLines(WindowDriver &ui) {
  QStringList results;
  for (const QString &row : WindowDriver::rowsOf(ui.find<QTreeWidget>("runLines")))
    results += row.section('\t', 1, 1);
  return results;
}

static void pickRunLine(WindowDriver &ui, int row) {
  auto &list = ui.find<QTreeWidget>("runLines");
  QTest::mouseClick(list.viewport(), Qt::LeftButton, {},
                    list.visualItemRect(list.topLevelItem(row)).center());
}

/// Returns the output that stands beside the check with this text.
static QString outputBeside(WindowDriver &ui, const QString &check) {
  const QAbstractItemModel &rows = *ui.find<CheckView>().model();
  for (int row = 0; row < rows.rowCount(); ++row)
    if (rows.index(row, CheckView::CheckText).data() == check)
      return rows.index(row, CheckView::OutputText).data().toString().trimmed();
  return "no such check";
}

class LitViewsTest : public QObject {
  Q_OBJECT

  const QByteArray test = "// DEFINE: %{passes} = --cse --symbol-dce\n"
                          "// RUN: mlir-opt %s -split-input-file %{passes} | FileCheck %s\n"
                          "// RUN: mlir-opt %s -split-input-file --canonicalize -o %t\n"
                          "// RUN: mlir-opt %t -split-input-file --sccp \\\n"
                          "// RUN:   | FileCheck %s --check-prefix=FOLD\n"
                          "// CHECK: @f\n"
                          "func.func @f() { return }\n"
                          "// -----\n"
                          "// The sum is folded.\n"
                          "// CHECK: arith.addi\n"
                          "// FOLD: arith.constant 3 : i32\n"
                          "func.func @g() -> i32 {\n"
                          "  %one = arith.constant 1 : i32\n"
                          "  %two = arith.addi %one, %one : i32\n"
                          "  return %two : i32\n"
                          "}\n";
  const QStringList lastFails{"pass", "pass", "fail"};
  const QStringList allPass{"pass", "pass", "pass"};

private slots:
  void showsChecksBesideTheirLinesAndLoadsAPipeline() {
    WindowDriver ui({.file = fileWith("test.mlir", test)});
    ui.settle(2);
    QCOMPARE(ui.passNames(), QStringList({"cse", "symbol-dce"}));
    QVERIFY(resultsOfRunLines(ui).isEmpty());
    ui.press({"F10"});
    WAIT_UNTIL_EQUAL(resultsOfRunLines(ui), lastFails);
    QCOMPARE(ui.textOf("testVerdict"), "Line 11: FOLD: expected string not found in input");
    QCOMPARE(outputBeside(ui, "FOLD: arith.constant 3 : i32"), "%c2_i32 = arith.constant 2 : i32");

    ui.trigger("Load Its Pipeline");
    WAIT_UNTIL_EQUAL(ui.passNames(), QStringList({"canonicalize", "sccp"}));
    QVERIFY(ui.window.workbench().session().input().source.bytes.contains("@g"));
    QVERIFY(!ui.window.workbench().session().input().source.bytes.contains("@f"));

    pickRunLine(ui, 0);
    QCOMPARE(ui.textOf("testVerdict"), "");
    QCOMPARE(outputBeside(ui, "CHECK: arith.addi"), "%0 = arith.addi %c1_i32, %c1_i32 : i32");
  }

  void regeneratesChecksAndUndoesThat() {
    QString path = fileWith("test.mlir", test);
    WindowDriver ui({.file = path});
    ui.settle(2);
    ui.press({"F10"});
    WAIT_UNTIL_EQUAL(resultsOfRunLines(ui), lastFails);
    auto &editor = ui.find<CodeEditor>();
    ui.trigger("Regenerate the CHECK Lines");
    WAIT_UNTIL_EQUAL(resultsOfRunLines(ui), allPass);
    QVERIFY(editor.toBytes().contains("= arith.constant 2 : i32"));
    QVERIFY(editor.toBytes().contains("// The sum is folded.\n// CHECK: arith.addi\n// FOLD"));
    QCOMPARE(readSource(path).bytes, test);

    ui.pressButtonOf("testNotice");
    WAIT_UNTIL_EQUAL(resultsOfRunLines(ui), lastFails);
    QCOMPARE(editor.toBytes(), test);
    QCOMPARE(ui.textOf("testNotice"), "");

    ui.trigger("Regenerate the CHECK Lines");
    WAIT_UNTIL_EQUAL(resultsOfRunLines(ui), allPass);
    ui.press({"Alt+3"});
    ui.press(QKeySequence::Undo);
    QCOMPARE(editor.toBytes(), test);
    ui.press({"F10"});
    WAIT_UNTIL_EQUAL(resultsOfRunLines(ui), lastFails);
  }

  void followsTheFileButRunsNoNewOneUnasked() {
    WindowDriver ui({.file = fileWith("test.mlir", test)});
    ui.settle(2);
    ui.press({"F10"});
    WAIT_UNTIL_EQUAL(resultsOfRunLines(ui), lastFails);
    fileWith("test.mlir", QByteArray(test).replace("constant 3", "constant 2"));
    WAIT_UNTIL_EQUAL(resultsOfRunLines(ui), allPass);

    ui.find<FileActions>().openFile(
        fileWith("other.mlir", "// REQUIRES: asserts\n// RUN: mlir-opt %s --cse\n// RUN: ls\n"));
    ui.settle(1);
    QVERIFY(resultsOfRunLines(ui).isEmpty());
    ui.press({"F10"});
    WAIT_UNTIL_EQUAL(ui.textOf("testVerdict"), "Unsupported: line 1 requires asserts.");
    QTest::keyClicks(&ui.find<QLineEdit>("testFeatures"), "asserts\r");
    WAIT_UNTIL_EQUAL(resultsOfRunLines(ui), QStringList({"pass", "unsupported"}));
  }
};

QTEST_MAIN(LitViewsTest)
#include "LitViewsTest.moc"
