#include "core/model/Comparison.h"
#include "core/model/InputError.h"
#include "core/model/NpyFile.h"

#include <QTemporaryDir>
#include <QTest>

#include <cmath>
#include <fstream>

using namespace passlight;

static DenseArray arrayOf(const char *element, const std::vector<double> &values) {
  const ElementType *type = findElementType(element);
  DenseArray array{type, {std::ssize(values)}, std::string(values.size() * type->bytes, 0)};
  for (size_t at = 0; at < values.size(); ++at)
    writeNumber(*type, &array.bytes[at * type->bytes], values[at]);
  return array;
}

/// Arrays as files, and the comparison of two runs that is made from them.
class NpyTest : public QObject {
  Q_OBJECT

  QTemporaryDir folder;
  std::filesystem::path pathOf(const char *name) const {
    return folder.filePath(name).toStdString();
  }

  DenseArray read(const std::string &header, const std::string &data) const {
    std::ofstream(pathOf("raw.npy"), std::ios::binary)
        << "\x93NUMPY\1" << '\0' << static_cast<char>(header.size()) << '\0' << header << data;
    return readNpy(pathOf("raw.npy"));
  }

  Verdict compare(const DenseArray &expected, const DenseArray &actual) const {
    for (const char *side : {"expected", "actual"})
      create_directory(pathOf(side));
    writeNpy(pathOf("expected/result-0.npy"), expected);
    writeNpy(pathOf("actual/result-0.npy"), actual);
    return compareRuns({"", pathOf("expected")}, {"", pathOf("actual")}).verdict;
  }

  Verdict compareText(const char *expected, const char *actual) const {
    create_directory(pathOf("empty"));
    return compareRuns({expected, pathOf("empty")}, {actual, pathOf("empty")}).verdict;
  }

private slots:
  void keepsEveryElementType() {
    for (const char *element :
         {"i8", "i16", "i32", "i64", "f16", "bf16", "f32", "f64", "complex<f32>"}) {
      writeNpy(pathOf("a.npy"), arrayOf(element, {7, -3}));
      DenseArray array = readNpy(pathOf("a.npy"));
      QCOMPARE(array.type->name, element);
      QCOMPARE(readNumber(*array.type, &array.bytes[array.type->bytes]), -3);
    }
  }

  void readsColumnMajorFiles() {
    QCOMPARE(read("{'descr': '|i1', 'fortran_order': True, 'shape': (2, 3), }", "adbecf").bytes,
             "abcdef");
  }

  void refusesDamagedFiles() {
    QVERIFY_THROWS_EXCEPTION(
        InputError, read("{'descr': '|i1', 'fortran_order': False, 'shape': (4,)}", "abc"));
    QVERIFY_THROWS_EXCEPTION(InputError,
                             read("{'descr': '>f4', 'fortran_order': False, 'shape': ()}", "abcd"));
    QVERIFY_THROWS_EXCEPTION(InputError,
                             read("{'descr': '|i1', 'shape': (99999999999, 99999999999)}", ""));
    QVERIFY_THROWS_EXCEPTION(InputError, readNpy(pathOf("missing.npy")));
  }

  void comparesToTheStatedTolerance() {
    QCOMPARE(compare(arrayOf("f32", {1, 100}), arrayOf("f32", {1.00005, 100})), Verdict::Same);
    QCOMPARE(compare(arrayOf("f32", {1, 100}), arrayOf("f32", {1.0002, 100})), Verdict::Different);
    QCOMPARE(compare(arrayOf("f64", {1}), arrayOf("f64", {1.00000001})), Verdict::Different);
    QCOMPARE(compare(arrayOf("i32", {1000000}), arrayOf("i32", {1000001})), Verdict::Different);
    QCOMPARE(compare(arrayOf("f32", {1, 2}), arrayOf("f32", {1})), Verdict::Different);
    QCOMPARE(compare(arrayOf("f32", {1, 2}), arrayOf("f32", {1, NAN})), Verdict::Different);
    QCOMPARE(compare(arrayOf("f32", {1, NAN, NAN}), arrayOf("f32", {1, NAN, NAN})),
             Verdict::Inconclusive);
  }

  void comparesOutputByNumbers() {
    QCOMPARE(compareText("base@ = 0x1f [0.333333, 2]", "base@ = 0x20 [0.333334,  2]"),
             Verdict::Same);
    QCOMPARE(compareText("1000000", "1000001"), Verdict::Different);
    QCOMPARE(compareText("1 2", "1"), Verdict::Different);
    QCOMPARE(compareText("yes 1", "no 1"), Verdict::Different);
    QCOMPARE(compareText("", ""), Verdict::Inconclusive);
  }
};

QTEST_APPLESS_MAIN(NpyTest)
#include "NpyTest.moc"
