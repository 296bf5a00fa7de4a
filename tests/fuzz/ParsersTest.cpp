#include "tests/fuzz/Parsers.h"

#include <QDirIterator>
#include <QTest>

using namespace passlight::test;

/// The folders beside this file hold the fuzzer's seeds, and the inputs that it has broken the
/// parsers with. Those whose names start with "refused" must be refused, and the others taken.
class ParsersTest : public QObject {
  Q_OBJECT

private slots:
  void takesOrRefuses_data() {
    QTest::addColumn<QFileInfo>("file");
    for (const char *kind : {"logs", "commands", "bundles", "workspaces"})
      for (const QFileInfo &file :
           QDir(PASSLIGHT_TESTS "/fuzz/" + QString(kind)).entryInfoList(QDir::Files))
        QTest::addRow("%s/%s", kind, qPrintable(file.fileName())) << file;
  }

  void takesOrRefuses() {
    QFETCH(QFileInfo, file);
    QFile input(file.filePath());
    QVERIFY(input.open(QIODevice::ReadOnly));
    QCOMPARE(tryParsers(file.dir().dirName().toStdString(), input.readAll().toStdString()),
             !file.fileName().startsWith("refused"));
  }
};

QTEST_GUILESS_MAIN(ParsersTest)
#include "ParsersTest.moc"
