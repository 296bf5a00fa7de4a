#include "core/protocol/run/ReportFile.h"
#include "core/protocol/Json.h"
#include "core/protocol/run/Timeline.h"
#include "core/support/InputError.h"
#include "tests/support/Support.h"

using namespace passlight::test;

class ReportFileTest : public QObject {
  Q_OBJECT

  static std::string textOf(const QString &name) {
    return readSource(PASSLIGHT_TESTS "/formats/" + name).bytes.toStdString();
  }

private slots:
  void everyVersionOpensWhole_data() {
    QTest::addColumn<QString>("name");
    QTest::newRow("version 1") << "report-1-sanitized.json";
    QTest::newRow("version 2") << "report-2.json";
  }

  void everyVersionOpensWhole() {
    QFETCH(QString, name);
    ReportFile file = parseReportFile("report", textOf(name));
    QCOMPARE(file.report.findings.at(0).kind, FindingKind::MissingBarrier);
    QVERIFY(std::ranges::count(file.report.traffic, MemorySpace::Workgroup, &Traffic::space) > 0);
    QVERIFY(file.report.device.isCpu());
    QVERIFY(file.origin->pipeline.find(",lower-kernels,") != npos);
    std::string printed = printReportFile(file);
    QVERIFY(printed.find(R"("kind":"missing-barrier")") != npos);
    QCOMPARE(printReportFile(parseReportFile("report", printed)), printed);
  }

  void olderSpansGetTheLaneOfTheirKind() {
    for (const char *name : {"report-1.json", "report-2.json"}) {
      RunReport report = parseReportFile("report", textOf(name)).report;
      QVERIFY(!report.timeline.empty());
      for (const TimelineSpan &span : report.timeline)
        QCOMPARE(span.lane, TimelineLane{trackOf(report.events[span.event].site.kind)});
      QCOMPARE(report.overlap.samples, 0);
    }
  }

  void version3HasLanesAndOverlap() {
    ReportFile file = parseReportFile("report", textOf("report-3.json"));
    std::vector<std::string> names;
    for (TimelineLane lane : timelineLanesOf(file.report))
      names.push_back(lane.name());
    QCOMPARE(join(names, ", "), "host, copy in, copy out, kernel, kernel 2");
    QVERIFY(file.report.overlap.medianNs > 0);
    QCOMPARE(file.report.events.back().memoryBytes, -1);
  }

  void version4HasTheTrafficPastTheCaches() {
    ReportFile file = parseReportFile("report", textOf("report-4.json"));
    QCOMPARE(std::ranges::count(file.report.events, 2 << 20, &TimedEvent::memoryBytes), 1);
    QCOMPARE(printReportFile(file), textOf("report-4.json"));
  }

  void findingsOfVersion1GetTheirBuffersFromTheMessage() {
    Json json = Json::parse(textOf("report-1-sanitized.json"));
    json["report"]["findings"][0]["message"] = "the host reads %a[3, 4], but its counterpart @b";
    QCOMPARE(parseReportFile("report", json.dump()).report.findings.at(0).buffers,
             (std::vector<std::string>{"%a", "@b"}));
  }

  void anUnknownKindIsRefused() {
    QByteArray text = QByteArray::fromStdString(textOf("report-2.json"));
    text.replace(R"("kind":"missing-barrier")", R"("kind":"no-such-kind")");
    QVERIFY_THROWS_EXCEPTION(InputError, parseReportFile("report", text.toStdString()));
  }
};

QTEST_APPLESS_MAIN(ReportFileTest)
#include "ReportFileTest.moc"
