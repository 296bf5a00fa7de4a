// Compares what generated programs print under stock mlir-runner with what they print in Passlight,
// both as they are and after a preset. The reference for `--check` shares Passlight's code
// generator, so only another compiler can show a fault that the two have in common.

#include "tests/generated/Generator.h"
#include "tests/support/Support.h"

#include <QProcess>

using namespace passlight::test;

namespace {

/// Starting a compiler costs more than one program does, so this many share a module.
constexpr int batchSize = 4;

constexpr const char *fillAndDigest = R"(
func.func private @fill_TYPE(%m: memref<?xTYPE>, %seed: index) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = memref.dim %m, %c0 : memref<?xTYPE>
  scf.for %i = %c0 to %size step %c1 {
    %small = affine.apply affine_map<(i)[s] -> ((7 * i + i floordiv 5 + s) mod 17 - 8)>(%i)[%seed]
    %wide = arith.index_cast %small : index to i64
    %value = NARROW %wide : i64 to TYPE
    memref.store %value, %m[%i] : memref<?xTYPE>
  }
  return
}
func.func private @digest_TYPE(%m: memref<?xTYPE>) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = memref.dim %m, %c0 : memref<?xTYPE>
  %factor = arith.constant 1000003 : i64
  %digest = scf.for %i = %c0 to %size step %c1 iter_args(%before = %factor) -> i64 {
    %value = memref.load %m[%i] : memref<?xTYPE>
    %wide = WIDEN %value : TYPE to i64
    %scaled = arith.muli %before, %factor : i64
    %after = arith.addi %scaled, %wide : i64
    scf.yield %after : i64
  }
  vector.print %digest : i64
  return
}
)";

/// Writes the call of a program's entry, on small whole numbers that floats hold exactly too.
void writeCall(Writer &w, const QString &entry, const QList<Buffer> &arguments) {
  QStringList names;
  QStringList types;
  QStringList afterwards;
  for (const Buffer &argument : arguments) {
    QStringList sizes;
    QStringList strides;
    int count = 1;
    for (qsizetype at = argument.shape.size(); at-- > 0; count *= argument.shape[at]) {
      sizes.prepend(QString::number(argument.shape[at]));
      strides.prepend(QString::number(count));
    }
    QString flatType = "memref<?x" + argument.element + ">";
    QString flat = w.define("memref.alloc({}) : {}", w.index(count), flatType);
    w.line("func.call @fill_{}({}, {}) : ({}, index) -> ()", argument.element, flat,
           w.index(static_cast<int>(names.size())), flatType);
    types += argument.type();
    names +=
        w.define("memref.reinterpret_cast {} to offset: [0], sizes: [{}], strides: [{}] : {} to {}",
                 flat, sizes.join(", "), strides.join(", "), flatType, types.last());
    afterwards += Writer::format("func.call @digest_{}({}) : ({}) -> ()\nmemref.dealloc {} : {}",
                                 argument.element, flat, flatType, flat, flatType);
  }
  w.line("func.call {}({}) : ({}) -> ()", entry, names.join(", "), types.join(", "));
  w.line(afterwards.join('\n'));
}

/// One module whose @main runs each program, and prints a digest of each of its arguments.
QByteArray moduleOf(const QList<Program> &programs, bool keepsDirectives) {
  static const QRegularExpression symbol(R"(@(\w+))");
  Writer main(0);
  QString rest;
  QSet<QString> elements;
  main.line("func.func @main() {");
  for (qsizetype at = 0; at < programs.size(); ++at) {
    const Program &program = programs[at];
    QString prefix = Writer::format("@p{}_", at);
    bool usesTwin = !keepsDirectives && !program.withoutDirectives.isEmpty();
    rest += QString(usesTwin ? program.withoutDirectives : program.text)
                .replace(symbol, prefix + R"(\1)");
    writeCall(main, prefix + "main", program.arguments);
    for (const Buffer &argument : program.arguments)
      elements += argument.element;
  }
  main.line("return\n}");
  for (const QString &element : elements) {
    bool isFloat = element.startsWith('f');
    rest += QString(fillAndDigest)
                .replace("TYPE", element)
                .replace("NARROW", isFloat ? "arith.sitofp" : "arith.trunci")
                .replace("WIDEN", isFloat ? "arith.fptosi" : "arith.extsi");
  }
  return (main.text + rest).toUtf8();
}

struct Finished {
  bool succeeded = false;
  QByteArray output;
  QByteArray errors;
};

Finished execute(const QString &program, const QStringList &arguments,
                 const QByteArray &input = {}) {
  constexpr int limitMs = 300'000;
  QProcess process;
  process.start(program, arguments);
  process.write(input);
  process.closeWriteChannel();
  bool succeeded = process.waitForFinished(limitMs) &&
                   process.exitStatus() == QProcess::NormalExit && process.exitCode() == 0;
  return {succeeded, process.readAllStandardOutput(), process.readAllStandardError()};
}

/// None of these passes optimizes, so that the result owes as little as it can to any analysis.
Finished runOnStock(const QByteArray &module) {
  Finished lowered =
      execute(PASSLIGHT_LLVM "/bin/mlir-opt",
              {"--convert-linalg-to-loops", "--expand-realloc", "--affine-expand-index-ops",
               "--expand-strided-metadata", "--lower-affine", "--convert-scf-to-cf",
               "--convert-to-llvm", "--reconcile-unrealized-casts", "--mlir-disable-threading"},
              module);
  if (!lowered.succeeded)
    return lowered;
  // Upstream marks every address `nuw`, which makes it poison in a view with a negative stride.
  lowered.output.replace(", nuw>", ">").replace("|nuw", "");
  return execute(PASSLIGHT_LLVM "/bin/mlir-runner",
                 {"-O0", "--entry-point-result=void",
                  "--shared-libs=" PASSLIGHT_LLVM "/lib/libmlir_c_runner_utils.so"},
                 lowered.output);
}

} // namespace

class StockRunnerTest : public QObject {
  Q_OBJECT

  /// What is wrong with running the module with these flags, or nothing.
  static QString faultOf(const QByteArray &module, const QStringList &flags,
                         const Finished &stock) {
    if (!stock.succeeded || stock.output.isEmpty())
      return "stock MLIR does not run it: " + stock.errors;
    Finished ours = execute(QCoreApplication::applicationDirPath() + "/passlight",
                            QStringList{"run", fileWith("batch.mlir", module), "--entry", "main",
                                        "--device", "cpu", "--repeat", "0", "--no-roofs"} +
                                flags);
    if (!ours.succeeded)
      return "it fails: " + ours.errors;
    return ours.output == stock.output ? ""
                                       : "it prints\n" + ours.output + "and not\n" + stock.output;
  }

private slots:
  void printsWhatStockPrints_data() {
    QTest::addColumn<Generate>("generate");
    QTest::addColumn<QStringList>("presets");
    QTest::newRow("aliases") << &generateAliases << QStringList{"offload", "dma", "tiled"};
    QTest::newRow("affine") << &generateAffineNests << QStringList{"dma", "offload", "dma"};
    QTest::newRow("matmul") << &generateMatmuls << QStringList{"tiled", "offload", "tiled"};
    QTest::newRow("openacc") << &generateOpenAcc << QStringList{"openacc"};
  }

  void printsWhatStockPrints() {
    QFETCH(Generate, generate);
    QFETCH(QStringList, presets);
    int failures = 0;
    unsigned end = firstSeed() + programCount();
    for (unsigned first = firstSeed(); first < end; first += batchSize) {
      QList<Program> programs;
      for (unsigned seed = first; seed < std::min(first + batchSize, end); ++seed)
        programs += generate(seed);
      Finished stock = runOnStock(moduleOf(programs, /*keepsDirectives=*/false));
      QByteArray module = moduleOf(programs, /*keepsDirectives=*/true);
      unsigned batch = first / batchSize;
      QList<QStringList> runs{{"--preset", presets[batch % presets.size()]}};
      // A race may not change what one run prints, but the sanitizer finds it.
      if (batch % 2 == 1)
        runs[0] += "--sanitize";
      // The input must print what stock MLIR does, and a check's reference what the input does.
      if (batch % 8 == 0)
        runs += QStringList{"--check"};
      for (const QStringList &flags : runs) {
        QString fault = faultOf(module, flags, stock);
        if (fault.isEmpty())
          continue;
        QString path = QDir::current().filePath(
            QString("stock-%1-%2.mlir").arg(QTest::currentDataTag()).arg(first));
        QFile file(path);
        QVERIFY(file.open(QIODevice::WriteOnly) && file.write(module) == module.size());
        qWarning().noquote() << path << flags.join(' ') << fault;
        ++failures;
      }
    }
    qInfo() << "Compared" << programCount() << "programs with mlir-runner";
    QCOMPARE(failures, 0);
  }
};

QTEST_GUILESS_MAIN(StockRunnerTest)
#include "StockRunnerTest.moc"
