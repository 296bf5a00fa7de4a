// Runs generated programs before and after Passlight's passes. PASSLIGHT_PROGRAMS says how many of
// each kind, and PASSLIGHT_SEED the seed of the first.

#include "core/client/files/Library.h"
#include "tests/generated/Generator.h"
#include "tests/support/Support.h"

using namespace passlight::test;

class GeneratedTest : public QObject {
  Q_OBJECT

  /// The programs are correct, though they may waste. Until insert-gpu-allocs, kernels use host
  /// memory.
  static QString falseAlarmIn(Stage *stage) {
    Result<MemoryReport> report = await(stage->memory());
    RunResult run = runToEnd(stage, {.sanitize = true});
    if (!report.value || !run.outcome.ok())
      return QString::fromStdString("no findings: " + report.outcome.errorMessage() +
                                    run.outcome.errorMessage());
    auto isFault = [](const Finding &finding) {
      return !finding.isWaste() && finding.kind != FindingKind::HostMemoryOnDevice;
    };
    for (const Finding &finding : run.report.findings)
      if (isFault(finding))
        return QString::fromStdString("the sanitizer finds " + finding.describe());
    for (const Finding &finding : report.value->findings)
      if (isFault(finding) ||
          (finding.isCertain &&
           std::ranges::count(run.report.findings, finding.key(), &Finding::key) == 0))
        return QString::fromStdString("only the analysis finds " + finding.describe());
    return {};
  }

  /// XeGPU is lowered in the most ways for Level Zero: for pvc's own instructions, and without
  /// them.
  static DeviceInfo chooseDevice(Session &session, const Program &program, unsigned seed) {
    if (!(program.text + program.passes.join(',')).contains("xegpu"))
      return useDevice(session, seed % 8 == 0 ? "level-zero" : seed % 4 == 1 ? "cuda" : "cpu");
    bool isAboutGpus = program.text.contains("xegpu");
    DeviceInfo device = useDevice(session, seed % 8 == 0                  ? "cuda"
                                           : isAboutGpus || seed % 2 == 1 ? "level-zero"
                                                                          : "cpu");
    session.setTarget({.chip = findChip(seed % 3 == 0 ? "dg2" : "pvc"), .device = device.target});
    return device;
  }

  /// What is wrong, or nothing. Counts the passes that changed the program.
  static QString tryOut(Session &session, const Program &program, unsigned seed,
                        QMap<QString, int> &changes) {
    // Each of our passes is there twice, since a second run must change nothing.
    QStringList passes;
    for (const QString &pass : program.passes) {
      passes += QStringList(findPassGuide(pass.section('{', 0, 0)) ? 2 : 1, pass);
      if (pass.startsWith("insert-gpu-allocs") && seed % 3 != 2)
        passes += QStringList(2, "overlap-copies");
    }
    DeviceInfo device = chooseDevice(session, program, seed);
    load(session, program.text.toUtf8(), passes.join(',').toStdString());
    if (!session.inputOutcome().ok())
      return "it does not parse: " + QString::fromStdString(session.inputOutcome().errorMessage());

    QList<Stage *> changed;
    for (int index = 1; index < std::ssize(session.stages()); ++index) {
      Stage *stage = session.stages()[index];
      const QString &pass = passes[index - 1];
      if (!stage->outcome().ok())
        return pass + " fails: " + QString::fromStdString(stage->outcome().errorMessage());
      if (!stage->summary().result().value->changed)
        continue;
      if (index > 1 && pass == passes[index - 2])
        return "a second " + pass + " changes it";
      ++changes[pass.section('{', 0, 0)];
      changed += stage;
    }
    if (changed.isEmpty())
      return {};
    // The stages of a device other than the CPU run only once their kernels can reach their
    // buffers.
    Stage *earlier = device.isCpu() ? changed[seed % changed.size()] : changed.last();
    for (Stage *stage : QSet{earlier, changed.last()}) {
      RunResult result = runChecked(stage, device);
      if (QString fault = faultIn(result); !fault.isEmpty())
        return QString("on %1, stage %2 %3")
            .arg(device.id.c_str())
            .arg(std::ranges::find(session.stages(), stage) - session.stages().begin())
            .arg(fault);
    }
    return device.isCpu() ? falseAlarmIn(earlier) : QString();
  }

private slots:
  void initTestCase() { useTestDriver(); }

  void passesKeepResults_data() {
    QTest::addColumn<Generate>("generate");
    QTest::addColumn<QStringList>("busyPasses");
    QTest::newRow("affine") << &generateAffineNests
                            << QStringList{"dma-generate", "tile-affine-loops"};
    QTest::newRow("aliases") << &generateAliases
                             << QStringList{"find-parallel-loops", "insert-gpu-allocs"};
    QTest::newRow("matmul") << &generateMatmuls
                            << QStringList{"tile-and-promote", "register-tiles", "prefetch-tiles"};
    QTest::newRow("xmx") << &generateShortMatmuls << QStringList{"matmul-to-xegpu"};
    QTest::newRow("xegpu") << &generateXeGpuKernels << QStringList{"lower-kernels"};
    QTest::newRow("launch") << &generateLaunches
                            << QStringList{"insert-gpu-allocs", "overlap-copies",
                                           "propagate-abi-knowledge"};
    QTest::newRow("openacc") << &generateOpenAcc
                             << QStringList{"acc-routine-to-gpu-func", "acc-to-gpu-launch"};
  }

  void passesKeepResults() {
    QFETCH(Generate, generate);
    QFETCH(QStringList, busyPasses);
    int count = programCount();
    unsigned first = firstSeed();
    Session session;
    QMap<QString, int> changes;
    int failures = 0;
    for (unsigned seed = first; seed < first + count; ++seed) {
      Program program = generate(seed);
      QString fault = tryOut(session, program, seed, changes);
      if (fault.isEmpty())
        continue;
      QString path =
          QDir::current().filePath(QString("%1-%2.mlir").arg(QTest::currentDataTag()).arg(seed));
      writeFile(path, ("// " + program.passes.join(',') + "\n" + program.text).toUtf8());
      qWarning().noquote() << path << fault;
      ++failures;
    }
    qInfo() << "Of" << count << "programs, passes changed" << changes;
    QCOMPARE(failures, 0);
    for (const QString &pass : busyPasses)
      QVERIFY2(changes[pass] >= count / 8, qPrintable(pass + " has too little to do"));
  }
};

QTEST_GUILESS_MAIN(GeneratedTest)
#include "GeneratedTest.moc"
