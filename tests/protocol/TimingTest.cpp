#include "core/protocol/run/Timeline.h"
#include "core/support/Text.h"
#include "core/tools/perf/Benchmark.h"
#include "core/tools/perf/RunChange.h"

#include <QTest>

using namespace passlight::views;

/// Returns a timing whose quartiles are 2% to either side of the median.
static Timing around(int64_t median) { return {median, median * 98 / 100, median * 102 / 100, 10}; }

class TimingTest : public QObject {
  Q_OBJECT

private slots:
  void anOutlierMovesNeitherMedianNorSpread() {
    Timing time = Timing::of({1020, 990, 90'000, 1000, 980});
    QCOMPARE(time.medianNs, 1000);
    QCOMPARE(time.lowNs, 990);
    QCOMPARE(time.highNs, 1020);
    QCOMPARE(time.describe(), "1 µs ±2%");
    QCOMPARE(Timing::of({1000, 3000}).describe(), "2 µs");
  }

  void stabilityTakesEnoughSamplesThatAgree() {
    QVERIFY(!Timing::of({1000, 1000, 1000}).isStable());
    QVERIFY(Timing::of({1000, 1001, 1002, 1003, 1004}).isStable());
    QVERIFY(!Timing::of({800, 900, 1000, 1100, 1200}).isStable());
  }

  void aDifferenceWithinTheNoiseIsNone() {
    QCOMPARE(describeChange(around(100'000), around(90'000)), "no difference");
    QCOMPARE(describeChange(around(100'000), around(50'000)), "2× as fast");
    QCOMPARE(describeChange(around(100'000), around(150'000)), "1.5× as slow");
    QCOMPARE(describeChange({100'000, 55'000, 120'000, 10}, around(50'000)), "no difference");
    QCOMPARE(describeChange(Timing::of({100'000}), around(50'000)), "too few runs to compare");
  }

  void aGpusClockTellsSmallerDifferences() {
    Timing before = around(100'000);
    Timing after = around(90'000);
    before.driftPercent = after.driftPercent = gpuDriftPercent;
    QCOMPARE(describeChange(before, after), "1.11× as fast");
  }

  void onlyRightResultsAreCompared() {
    Measurement slow{.status = MeasurementStatus::Right, .report = {.whole = around(100'000)}};
    Measurement fast{.status = MeasurementStatus::Right, .report = {.whole = around(10'000)}};
    QCOMPARE(fast.describeChangeFrom(slow, Measure::Whole), "10× as fast");
    for (MeasurementStatus status : {MeasurementStatus::Wrong, MeasurementStatus::Unchecked}) {
      fast.status = status;
      QCOMPARE(fast.describeChangeFrom(slow, Measure::Whole), "");
    }
  }

  void aChangeComesWithItsReasons() {
    auto runWith = [](int64_t nanoseconds, int64_t bytes) {
      return RunReport{.events = {{.site = {EventKind::Kernel}, .calls = 1, .bytes = bytes}},
                       .whole = around(nanoseconds)};
    };
    QCOMPARE(
        explainChange(runWith(4'000'000, 16 << 20), runWith(1'000'000, 1 << 20)),
        "Whole run: 4× as fast (4 ms ±2% → 1 ms ±2%). Global loads and stores: 16 MiB → 1 MiB.");
  }

  void namesStayTextInExports() {
    RunReport report{
        .events = {{.site = {EventKind::Kernel, "=a,\"b\"", 3, 2}, .measuredOn = "it"}},
        .timeline = {{0, 1500, 250, {Track::Kernel, 1}}}};
    QCOMPARE(trim(splitLines(exportTimeline(report, "t.csv")).at(1)),
             "kernel,\"'=a,\"\"b\"\"\",1500,250,3,2,it,kernel 2");
    QJsonObject span =
        QJsonDocument::fromJson(exportTimeline(report, "t.json").c_str())["traceEvents"]
            .toArray()
            .last()
            .toObject();
    QCOMPARE(span["name"].toString(), "=a,\"b\"");
    QCOMPARE(span["ts"].toDouble(), 1.5);
    QCOMPARE(span["dur"].toDouble(), 0.25);
  }
};

QTEST_GUILESS_MAIN(TimingTest)
#include "TimingTest.moc"
