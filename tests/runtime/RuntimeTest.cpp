#include "core/runtime/Arguments.h"
#include "core/runtime/level_zero/Discovery.h"

#include <QDir>
#include <QTemporaryDir>
#include <QTest>
#include <rapidcheck.h>

#include <fstream>

using namespace passlight::runtime;

class RuntimeTest : public QObject {
  Q_OBJECT

private slots:
  void timestampsMayWrap() {
    QCOMPARE(elapsedNanoseconds(100, 292, 32, 19'200'000, 50'000), 10'000);
    QCOMPARE(elapsedNanoseconds(0xffffff9c, 92, 32, 19'200'000, 50'000), 10'000);
    QCOMPARE(elapsedNanoseconds(5, 15, 64, 1'000'000'000, 50'000), 10);
    // This counter goes round in 65,536 ns.
    QCOMPARE(elapsedNanoseconds(5, 15, 16, 1'000'000'000, 140'000), 2 * 65'536 + 10);
  }

  void overlapCountsOnce() {
    Recording recording(3);
    recording.measureEntry([&] {
      recording.noteAsynchronousWork();
      // The commands lie far after the host's own span.
      HostClock::time_point origin = HostClock::now() + std::chrono::hours(1);
      auto add = [&](int site, TimelineLane lane, int startNs, int endNs) {
        using std::chrono::nanoseconds;
        recording.addCommand(site, lane,
                             {origin + nanoseconds(startNs), origin + nanoseconds(endNs)},
                             /*isTimedByDevice=*/true, /*continuesCall=*/false);
      };
      add(1, {Track::Kernel, 1}, 60, 150);
      add(1, {Track::Kernel}, 0, 100);
      add(2, {Track::CopyIn}, 140, 200);
    });
    QCOMPARE(recording.sites[1].nanoseconds, 190);
    QCOMPARE(recording.kernelOverlapNs, 40);
    QCOMPARE(recording.overlapNs, 50);
  }

  void saysWhyThereIsNoDevice() {
    QTemporaryDir root;
    auto explains = [&](const char *text) {
      return explainMissingDevice(root.path().toStdString()).find(text) != std::string::npos;
    };
    auto write = [&](const char *path, const char *text) {
      QDir().mkpath(QFileInfo(root.filePath(path)).path());
      std::ofstream(root.filePath(path).toStdString()) << text;
    };
    write("sys/class/drm/renderD128/device/vendor", "0x10de\n");
    write("sys/bus/pci/devices/0000:00:1f.0/vendor", "0x8086\n");
    write("sys/bus/pci/devices/0000:00:1f.0/class", "0x060100\n");
    QVERIFY(explains("no Intel GPU"));
    write("sys/bus/pci/devices/0000:03:00.0/vendor", "0x8086\n");
    write("sys/bus/pci/devices/0000:03:00.0/class", "0x030000\n");
    write("sys/bus/pci/devices/0000:03:00.0/device", "0x56a0\n");
    QVERIFY(explains("(Arc A-series), but Linux has no driver for it. It needs Linux 6.2"));
    write("sys/bus/pci/devices/0000:03:00.0/device", "0xe20b\n");
    QVERIFY(explains("(Battlemage), but Linux has no driver for it. It needs Linux 6.12 or later, "
                     "and a Level Zero driver that is newer"));
    write("sys/class/drm/renderD129/device/vendor", "0x8086\n");
    QVERIFY(explains("may not open /dev/dri/renderD129"));
    write("dev/dri/renderD129", "");
    QVERIFY(explains("Install intel-opencl-icd"));
    write("sys/class/drm/renderD129/device/device", "0x7d55\n");
    QVERIFY(explains("(Meteor Lake or Arrow Lake), which needs a Level Zero driver that is newer"));
  }

  void argumentsSurviveAnyLayout() {
    std::unique_ptr<Device> cpu = openDevice("cpu");
    QVERIFY(rc::check([&] {
      ValueSpec spec{.element = "i16", .isBuffer = true, .offset = *rc::gen::inRange(0, 5)};
      int64_t stride = *rc::gen::inRange(1, 3);
      for (int rank = *rc::gen::inRange(0, 4); rank > 0; --rank) {
        spec.shape.insert(spec.shape.begin(), *rc::gen::inRange(0, 5));
        spec.strides.insert(spec.strides.begin(), stride);
        stride = stride * std::max<int64_t>(spec.shape.front(), 1) + *rc::gen::inRange(0, 2);
      }
      Manifest manifest{.entry = {.arguments = {spec}, .extent = 1000}};
      Execution execution(*cpu, manifest);
      DenseArray generated = prepareArguments(manifest.entry, {}).front();
      EntrySlots passed = toSlots(spec, generated, execution);
      RC_ASSERT(fromSlots(spec, passed.data(), execution).bytes == generated.bytes);
      RC_ASSERT(EntrySlots(passed.end() - std::ssize(spec.strides), passed.end()) == spec.strides);
    }));
  }

  void generatedMatricesAreDiagonallyDominant() {
    constexpr size_t size = 9;
    ValueSpec spec{.element = "f64", .isBuffer = true, .shape = {size, size}};
    DenseArray matrix = prepareArguments({.arguments = {spec}}, {}).front();
    for (size_t row = 0; row < size; ++row) {
      double margin = 0;
      for (size_t column = 0; column < size; ++column)
        margin +=
            (row == column ? 1 : -1) * static_cast<double>(matrix.numberAt(row * size + column));
      QVERIFY(margin > 0);
    }
  }
};

QTEST_APPLESS_MAIN(RuntimeTest)
#include "RuntimeTest.moc"
