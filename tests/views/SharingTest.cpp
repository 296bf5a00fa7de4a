#include "core/client/files/Library.h"
#include "core/client/files/UserPresets.h"
#include "tests/support/WindowDriver.h"

#include <QInputDialog>
#include <QMessageBox>

using namespace passlight::test;

constexpr const char *released = PASSLIGHT_TESTS "/formats/workspace-1.passlight";

static QByteArray inputOf(WindowDriver &ui) {
  return ui.window.workbench().session().input().source.bytes;
}

static QString notesOf(WindowDriver &ui) {
  for (auto *editor : ui.window.findChildren<QPlainTextEdit *>())
    if (editor->accessibleName() == "Notes")
      return editor->toPlainText();
  return {};
}

static QFileInfoList unsavedCopies() {
  return QDir(scratchPath("data/passlight/unsaved")).entryInfoList({"*.passlight"});
}

class SharingTest : public QObject {
  Q_OBJECT

private slots:
  void aWorkspaceOfVersion1OpensWholeAndIsSavedAsItWas() {
    WindowDriver ui({.file = released});
    ui.settle(3);
    Workbench &workbench = ui.window.workbench();
    QCOMPARE(ui.window.windowTitle(), "workspace-1.passlight – Passlight");
    QCOMPARE(printPipeline(workbench.session().pipeline()),
             "builtin.module(func.func(cse),canonicalize{max-iterations=3})");
    QCOMPARE(ui.passNames().size(), 3);
    QCOMPARE(printPipeline(*workbench.session().pinnedPipeline()), "builtin.module(cse)");
    QCOMPARE(workbench.runner().settings().call.entry, "twice");
    QCOMPARE(workbench.runner().settings().call.arguments, std::vector<std::string>{"0=1.5"});
    QCOMPARE(workbench.selection().row(), 1);
    QVERIFY(ui.diff().selectedText().contains("arith.addf"));
    QCOMPARE(notesOf(ui), "One <b>exp</b> goes.\nGröße: \"2\"");
    ui.press({"Ctrl+Alt+W"});
    QCOMPARE(readSource(ui.saveAs("again.passlight")).bytes, readSource(released).bytes);
  }

  void oneChangeIsOneLineOfTheFile() {
    QByteArray before = readSource(released).bytes;
    QString path = fileWith("changed.passlight", before);
    WindowDriver ui({.file = path});
    ui.settle(3);
    ui.tickPass("symbol-dce");
    ui.settle();
    QVERIFY(ui.window.windowTitle().contains('*'));
    ui.press(QKeySequence::Save);
    WAIT_UNTIL(!ui.window.windowTitle().contains('*'));
    QCOMPARE(readSource(path).bytes, before.replace("\"enabled\": false", "\"enabled\": true"));
  }

  void neitherSideOverwritesTheOtherUnasked() {
    QByteArray text = readSource(released).bytes;
    QString path = fileWith("both.passlight", text);
    WindowDriver ui({.file = path});
    ui.settle(3);
    writeFile(path, text.replace("goes", "went"));
    WAIT_UNTIL(notesOf(ui).contains("went"));

    ui.press({"Alt+0"});
    ui.type("mine");
    writeFile(path, text.replace("went", "theirs"));
    WAIT_UNTIL(ui.textOf("workspaceBanner").contains("changed on disk"));
    QVERIFY(notesOf(ui).contains("mine"));
    ui.press(QKeySequence::Save);
    ui.answer("Cancel");
    QCOMPARE(readSource(path).bytes, text);
    ui.press(QKeySequence::Save);
    ui.answer("Overwrite");
    WAIT_UNTIL(readSource(path).bytes.contains("mine"));
    WAIT_UNTIL_EQUAL(ui.textOf("workspaceBanner"), "");
  }

  void norDoesAnInputOverwriteItsChangedFile() {
    QString path = fileWith("input.mlir", "module {}\n");
    WindowDriver ui({.file = path});
    ui.settle();
    ui.press({"Alt+3"});
    ui.type("// mine");
    writeFile(path, "module @theirs {}\n");
    ui.press(QKeySequence::Save);
    ui.answer("Save As…");
    QVERIFY(readSource(ui.saveAs("mine.mlir")).bytes.contains("// mine"));
    QCOMPARE(readSource(path).bytes, "module @theirs {}\n");
  }

  void aWorkspaceStartsNothingUnasked() {
    QString started = scratchPath("started");
    QString tool = fileWith("their-opt", "#!/bin/sh\ntouch " + started.toUtf8() + '\n');
    QFile::setPermissions(tool, QFile::ReadOwner | QFile::ExeOwner);
    Workspace workspace{.inputName = "x.mlir",
                        .input = "module {}",
                        .toolchain = {.optTool = tool.toStdString()},
                        .pipeline = parsePipeline(
                            "snapshot-op-locations{filename=" + started.toStdString() + "},cse"),
                        .selection = {99, 99'999}};
    WindowDriver ui({.file = fileWith("theirs.passlight", printWorkspace(workspace).c_str())});
    ui.settle(2);
    QVERIFY(ui.textOf("pipelineBanner").contains("Nothing is started unless you agree"));
    QVERIFY(ui.textOf("cautionBanner").startsWith("snapshot-op-locations is switched off"));
    ui.press({"Ctrl+Alt+W"});
    QVERIFY(readSource(ui.saveAs("kept.passlight")).bytes.contains("their-opt"));
    QVERIFY(!QFile::exists(started));
  }

  void editsComeBackAfterTheWindowIsKilled() {
    QString path = fileWith("killed.mlir", "module {}\n");
    QProcess other;
    other.start(QCoreApplication::applicationFilePath(), {"editAndWait"});
    other.write((scratchPath("data") + '\n' + path + '\n').toUtf8());
    other.closeWriteChannel();
    WAIT_UNTIL(std::ranges::any_of(unsavedCopies(), [](const QFileInfo &file) {
      return readSource(file.filePath()).bytes.contains("a note");
    }));
    {
      WindowDriver whileItRuns;
      QTest::qWait(300);
      QCOMPARE(whileItRuns.textOf("recoveryBanner"), "");
    }
    other.kill();
    other.waitForFinished();
    {
      WindowDriver ui;
      WAIT_UNTIL(ui.textOf("recoveryBanner").contains("unsaved work on killed.mlir"));
      ui.pressButtonOf("recoveryBanner");
      ui.settle(1);
      QCOMPARE(inputOf(ui), "// typed\nmodule {}\n");
      QCOMPARE(notesOf(ui), "a note");
      QVERIFY(ui.window.windowTitle().startsWith("killed.mlir*"));
      QCOMPARE(readSource(path).bytes, "module {}\n");
    }
    QCOMPARE(unsavedCopies().size(), 0);
  }

  void aPresetOfOnesOwnIsSavedLoadedAndRemoved() {
    WindowDriver ui({.example = "matmul"});
    ui.settle(offloadPasses);
    ui.tickPass("cse");
    Pipeline saved = ui.window.workbench().session().pipeline();
    ui.trigger("Save as a Preset…");
    ui.find<QInputDialog>().setTextValue("mine, größer");
    ui.find<QInputDialog>().accept();
    WAIT_UNTIL_EQUAL(ui.textOf("pipelineBanner"), "Saved as the preset mine, größer.");
    ui.trigger("No Passes");
    ui.settle(0);
    ui.trigger("mine, größer");
    ui.settle(offloadPasses);
    QVERIFY(ui.window.workbench().session().pipeline() == saved);
    ui.trigger("mine, größer…");
    ui.answer("Remove");
    WAIT_UNTIL(userPresetNames().isEmpty());
  }

  void aPresetOfVersion1Loads() {
    Preset preset = readPreset(PASSLIGHT_TESTS "/formats/preset-1.json");
    QCOMPARE(preset.description, "Tidy up");
    QCOMPARE(preset.pipeline.size(), 2);
    QCOMPARE(printPipeline(preset.pipeline), "builtin.module(func.func(cse))");
  }

  void theReportHasTheNotesAndOnlyCurrentTimes() {
    WindowDriver ui({.file = released});
    ui.settle(3);
    ui.press({"F5"});
    ui.settle();
    ui.press({"Ctrl+Alt+E"});
    QByteArray page = readSource(ui.saveAs("timed.html")).bytes;
    QVERIFY(page.contains("One &lt;b&gt;exp&lt;/b&gt; goes.") && page.contains("ran on cpu"));
    ui.tickPass("cse");
    ui.settle();
    ui.trigger("Export a Report…");
    QVERIFY(readSource(ui.saveAs("stale.html")).bytes.contains("The program was not run."));
  }
};

/// Runs the window that a test kills. Standard input names the data folder and the file.
static int editAndWait() {
  QTextStream input(stdin);
  qputenv("XDG_DATA_HOME", input.readLine().toUtf8());
  WindowDriver ui({.file = input.readLine(), .pipeline = parsePipeline("cse")});
  ui.settle(1);
  ui.press({"Alt+3"});
  ui.type("// typed");
  ui.press({"Return"});
  waitFor([&] { return inputOf(ui).contains("typed\n"); }, "the edit");
  ui.press({"Alt+0"});
  ui.type("a note");
  QDir(scratchPath("")).removeRecursively();
  return QApplication::exec();
}

int main(int argc, char **argv) {
  QApplication application(argc, argv);
  if (QApplication::arguments().contains("editAndWait"))
    return editAndWait();
  SharingTest test;
  return QTest::qExec(&test, argc, argv);
}

#include "SharingTest.moc"
