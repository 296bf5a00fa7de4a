// Failed patterns and the steps of transform schedules, in the real window.

#include "tests/support/WindowDriver.h"
#include "views/debug/TriedPatternsView.h"
#include "views/performance/AxisField.h"

using namespace passlight::test;

class PatternsAndSchedulesTest : public QObject {
  Q_OBJECT

  static QString exampleSchedule() { return PASSLIGHT_TESTS "/../docs/examples/schedule.mlir"; }

  /// Returns the rows of the tried patterns, with a tab between columns.
  static QStringList triedRows(WindowDriver &ui) {
    QStringList rows;
    for (QTreeWidgetItemIterator item(&ui.find<QTreeWidget>("triedPatterns")); *item; ++item)
      rows += (*item)->text(0) + '\t' + (*item)->text(1);
    return rows;
  }

  /// Returns the remarks of the displayed stage, each after the name of its op.
  static QStringList marks(WindowDriver &ui) {
    const DisplayedStage &shown = ui.window.workbench().display().current();
    QStringList found;
    for (const OpRemark &remark : shown.remarks) {
      const Listing &side =
          *(remark.isOnOutput ? shown.diff.value->after : shown.diff.value->before);
      found += QString::fromStdString(side.nameOf(remark.op) + ": " + remark.message);
    }
    return found;
  }

private slots:
  void theSelectedOpTellsWhyItsPatternsFailed() {
    WindowDriver ui({.file = fileWith("declines.mlir", R"(
      func.func @f(%x: tensor<4xf32>, %i: i32) -> (tensor<4xf32>, i32) {
        %y = arith.addf %x, %x : tensor<4xf32>
        %j = arith.muli %i, %i : i32
        return %y, %j : tensor<4xf32>, i32
      })"),
                     .pipeline = parsePipeline("canonicalize,convert-arith-to-llvm")});
    ui.settle(2);
    ui.press({"Ctrl+Alt+F"});
    WAIT_UNTIL(triedRows(ui).contains("arith.addf, from line 3\tstays unconverted"));
    QCOMPARE(triedRows(ui).filter("unable to convert type for operand #0").size(), 1);

    // An op that the pass has made stands for the op that it was made from.
    Selection &selection = ui.window.workbench().selection();
    selection.selectLine(ui.lineWith("llvm.mul"));
    WAIT_UNTIL(triedRows(ui).value(0).startsWith("arith.muli, from line 4"));
    QCOMPARE(triedRows(ui).size(), 2);
    QVERIFY(triedRows(ui)[1].endsWith("\tapplied"));

    ui.selectPass("canonicalize");
    selection.selectLine(ui.lineWith("return"));
    WAIT_UNTIL_EQUAL(triedRows(ui),
                     QStringList("func.return, from line 5\tno pattern matches this op"));
    ui.find<QLineEdit>("patternFilter").setText("MulIMulIConstant");
    WAIT_UNTIL(
        ui.textOf("patternNotes").contains("for arith.muli, but it was not tried on this op"));
    ui.find<QCheckBox>("patternsOfSelection").click();
    WAIT_UNTIL_EQUAL(triedRows(ui).size(), 2);
  }

  void aScheduleExpandsIntoStepsWithTheirHandles() {
    WindowDriver ui({.file = exampleSchedule()});
    ui.settle(1);
    ui.selectPass("transform-interpreter");
    ui.press({"Ctrl+Shift+X"});
    ui.settle(4);
    ui.selectPass("tile_using_for");
    QVERIFY(marks(ui).contains(
        "linalg.matmul: %tile, which the step consumes, points to this linalg.matmul"));
    QVERIFY(marks(ui).contains("scf.for: %loop, which the step returns, points to this scf.for"));
    QVERIFY(
        ui.diff().noteTexts().filter("points to this scf.for\t").value(0).contains("scf.for %"));

    // The last step needs no handle from the one that is switched off.
    ui.tickPass("unroll");
    ui.selectPass("apply_patterns");
    Session &session = ui.window.workbench().session();
    QCOMPARE(session.lastGoodStage(), 3);
    QCOMPARE(QString::fromStdString(await(session.stages().back()->listing()).value->text)
                 .count("= linalg.matmul"),
             1);
    ui.press({"Ctrl+Alt+X"});
    ui.settle(1);
    QCOMPARE(printPipeline(session.pipeline()), "builtin.module(transform-interpreter)");
  }

  void theStepsFollowAnEditedScript() {
    auto script = [](const QByteArray &more) {
      return fileWith("script.mlir", R"(module attributes {transform.with_named_sequence} {
        transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
          transform.apply_cse to %root : !transform.any_op
          )" + more + "\n transform.yield } }");
    };
    std::string pass = "transform-script{file=" + script("").toStdString() + "}";
    WindowDriver ui({.file = fileWith("empty.mlir", "func.func @f() { return }"),
                     .pipeline = parsePipeline(pass)});
    ui.settle(1);
    ui.selectPass("transform-script");
    ui.press({"Ctrl+Shift+X"});
    WAIT_UNTIL(ui.passNames().contains("apply_cse"));
    ui.settle(1);
    script("transform.apply_dce to %root : !transform.any_op");
    ui.settle(2);
    QVERIFY(ui.passNames().contains("apply_dce"));
    QCOMPARE(ui.window.workbench().session().lastGoodStage(), 2);
  }

  void aSizeOfTheScheduleIsSwept() {
    WindowDriver ui({.file = exampleSchedule()});
    ui.settle(1);
    ui.press({"Ctrl+8"});
    auto &field = ui.find<AxisField>();
    WAIT_UNTIL_EQUAL(field.text(), "tile_using_forall.tile_sizes=16,8/32,16/64,32");
    field.findChild<QLineEdit *>()->setText("16,8");
    ui.press({"Ctrl+Shift+R"});
    WAIT_UNTIL(ui.textOf("sweepVerdict").startsWith("Best: tile_using_forall.tile_sizes=16,8,"));
    ui.pressButtonOf("sweepVerdict");
    WAIT_UNTIL(ui.lineWith("tensor<16x48xf32>") > 0);
  }
};

QTEST_MAIN(PatternsAndSchedulesTest)
#include "PatternsAndSchedulesTest.moc"
