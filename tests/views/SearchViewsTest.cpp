#include "tests/support/WindowDriver.h"
#include "views/pipeline/PipelineModel.h"
#include "views/search/SearchPanel.h"
#include "views/window/ToolchainAction.h"

#include <QClipboard>

using namespace passlight::test;

/// Returns the pass column of the pipeline's list, with the headings of nests.
static QString listed(WindowDriver &ui) {
  QStringList names;
  for (int row = 1; row < ui.passes().model()->rowCount(); ++row)
    names += ui.passes().model()->index(row, PipelineModel::PassColumn).data().toString();
  return names.join(" | ");
}

class SearchViewsTest : public QObject {
  Q_OBJECT

  const QByteArray twoFunctions = "func.func @loop(%m: memref<8xf32>, %v: f32) {\n"
                                  "  linalg.fill ins(%v : f32) outs(%m : memref<8xf32>)\n"
                                  "  return\n"
                                  "}\n"
                                  "func.func @twice(%a: f32) -> f32 {\n"
                                  "  %0 = math.exp %a : f32\n"
                                  "  %1 = math.exp %a : f32\n"
                                  "  %2 = arith.addf %0, %1 : f32\n"
                                  "  return %2 : f32\n"
                                  "}\n";

  StartUp withNest() const {
    return {.file = fileWith("two.mlir", twoFunctions),
            .pipeline = parsePipeline("symbol-dce,func.func(convert-linalg-to-affine-loops,sccp,"
                                      "cse),lower-affine")};
  }

private slots:
  void findsWhereAnOpAppearsAndFollowsEdits() {
    WindowDriver ui(withNest());
    ui.settle(5);
    ui.press({"Ctrl+Shift+H"});
    ui.choose(ui.find<QComboBox>("searchKind"), "Op");
    ui.find<QLineEdit>("searchField").setFocus();
    ui.type("affine");
    ui.press(Qt::Key_Return);
    WAIT_UNTIL_EQUAL(ui.textOf("searchSummary"),
                     "It first appears at stage 2 (convert-linalg-to-affine-loops), and is gone at "
                     "stage 5 (lower-affine).");
    WAIT_UNTIL_EQUAL(ui.window.workbench().display().current().stage, 2);
    WAIT_UNTIL_EQUAL(ui.window.workbench().selection().line(), ui.lineWith("affine.for"));
    QVERIFY(!ui.passes().isColumnHidden(PipelineModel::MatchesColumn));
    QStringList counts;
    for (int row = 0; row <= 5; ++row)
      counts += ui.cell(row, PipelineModel::MatchesColumn);
    QCOMPARE(counts, QStringList({"", "", "2", "2", "2", "0"}));
    QCOMPARE(ui.find<QTreeWidget>("searchStages").topLevelItemCount(), 2);
    QCOMPARE(ui.find<QTreeWidget>("searchLines").topLevelItemCount(), 2);

    ui.tickPass("lower-affine");
    WAIT_UNTIL(ui.textOf("searchSummary").endsWith("is still in the last stage."));
    ui.choose(ui.find<QComboBox>("searchKind"), "Regular");
    ui.find<QLineEdit>("searchField").setText("(");
    QVERIFY(ui.textOf("searchSummary").contains("malformed"));
    QVERIFY(ui.passes().isColumnHidden(PipelineModel::MatchesColumn));
  }

  void hidesPassesThatChangedNothingOrNotTheFunction() {
    WindowDriver ui(withNest());
    ui.settle(5);
    ui.selectPass("lower-affine");
    ui.press({"Ctrl+Alt+H"});
    QCOMPARE(listed(ui), "func.func | convert-linalg-to-affine-loops | cse | lower-affine");
    QCOMPARE(ui.textOf("filterBanner"), "2 of 5 passes changed nothing.");
    ui.press({"Ctrl+PgUp"});
    ui.press({"Ctrl+PgUp"});
    QCOMPARE(ui.window.workbench().selection().row(), 2);

    ui.selectPass("cse");
    ui.window.workbench().selection().selectLine(ui.lineWith("math.exp"));
    ui.press({"Ctrl+Alt+N"});
    WAIT_UNTIL_EQUAL(listed(ui), "func.func | cse");
    QCOMPARE(ui.textOf("filterBanner"), "4 of 5 passes did not touch @twice.");
    ui.pressButtonOf("filterBanner");
    QCOMPARE(ui.passNames().size(), 5);
  }

  void foldsANest() {
    WindowDriver ui(withNest());
    ui.settle(5);
    ui.selectPass("symbol-dce");
    ui.passes().setFocus();
    ui.press(Qt::Key_Down);
    QCOMPARE(ui.window.workbench().selection().row(), 2);
    ui.press(Qt::Key_Left);
    QCOMPARE(listed(ui), "symbol-dce | func.func, 3 passes | lower-affine");
    QCOMPARE(ui.window.workbench().selection().row(), 4);
    QCOMPARE(ui.cell(4, PipelineModel::OpsColumn), "±0");
    ui.tickPass("lower-affine");
    QCOMPARE(listed(ui), "symbol-dce | func.func, 3 passes | lower-affine");
    QCOMPARE(ui.cell(5, PipelineModel::OpsColumn), "off");
    // A pass that is selected from elsewhere is never concealed.
    ui.window.workbench().selection().selectRow(3);
    QCOMPARE(ui.passes().currentIndex().data(), "sccp");
  }

  void showsTheNestsAndTheLongNumbersOfALog() {
    QByteArray log;
    for (int round = 0; round < 60; ++round)
      for (const char *pass : {"first", "second"})
        log += "// -----// IR Dump After Pass (" + QByteArray(pass) +
               ") //----- //\nfunc.func @f() {\n  return\n}\n\n";
    WindowDriver ui({.file = fileWith("long.log", log)});
    ui.settle(120);
    QVERIFY(listed(ui).startsWith("func.func | first | second"));
    QModelIndex last = ui.indexOf(120, PipelineModel::NumberColumn);
    QCOMPARE(last.data(), "120");
    QVERIFY(ui.passes().sizeHintForIndex(last).width() <=
            ui.passes().columnWidth(PipelineModel::NumberColumn));
  }

  void givesTheToolArgumentsAndCopiesADebuggerCommand() {
    WindowDriver ui(withNest());
    ui.settle(5);
    ui.press({"Ctrl+Shift+T"});
    ui.find<QLineEdit>("optTool").setText("mlir-opt-22");
    ui.find<QLineEdit>("toolArguments").setText("--mlir-print-op-generic");
    ui.find<QLineEdit>("toolEnvironment").setText(R"("A=b c")");
    ui.find<ToolchainDialog>().accept();
    WAIT_UNTIL(ui.diff().unfoldedText(true).join('\n').contains("\"func.return\""));
    ui.settle(5);
    ui.selectPass("cse");
    ui.trigger("Copy a gdb Command…");
    QString saved = ui.saveAs("cse-input.mlir");
    WAIT_UNTIL(QGuiApplication::clipboard()->text().contains(saved));
    QString command = QGuiApplication::clipboard()->text();
    QVERIFY2(command.startsWith("gdb -ex 'set environment A=b c'") &&
                 command.contains("'builtin.module(func.func(cse))' --mlir-print-op-generic"),
             qPrintable(command));
  }
};

QTEST_MAIN(SearchViewsTest)
#include "SearchViewsTest.moc"
