#include "core/protocol/run/RunTables.h"
#include "core/runtime/profile/CacheModel.h"
#include "core/runtime/profile/WorkgroupSampler.h"
#include "core/target/Occupancy.h"

#include <QTest>
#include <rapidcheck.h>

#include <set>

using namespace passlight::runtime;

/// Returns a request in which each lane takes the element at a function of its number.
static std::vector<LaneAccess> request(int lanes, int bytes,
                                       const std::function<int(int)> &element) {
  std::vector<LaneAccess> accesses;
  accesses.reserve(lanes);
  for (int lane = 0; lane < lanes; ++lane)
    accesses.push_back({lane, bytes, int64_t{bytes} * element(lane)});
  return accesses;
}

class ProfilerTest : public QObject {
  Q_OBJECT

private slots:
  void transactionsAreTheDistinctLinesOfTheBytes() {
    QVERIFY(rc::check([] {
      const TargetInfo &chip = findChip(*rc::gen::element("sm_90", "pvc"));
      std::vector<LaneAccess> lanes;
      std::set<int64_t> bytes;
      std::set<int64_t> lines;
      for (int lane = 0, count = *rc::gen::inRange(1, 33); lane < count; ++lane) {
        lanes.push_back({lane, *rc::gen::inRange(1, 17), *rc::gen::inRange<int64_t>(0, 600)});
        for (int at = 0; at < lanes.back().bytes; ++at) {
          bytes.insert(lanes.back().address + at);
          lines.insert((lanes.back().address + at) / chip.transactionBytes);
        }
      }
      std::vector<int64_t> touched;
      RequestCost cost = countGlobalTransactions(chip, lanes, touched);
      RC_ASSERT(touched == std::vector(lines.begin(), lines.end()));
      RC_ASSERT(cost.transactions == std::ssize(lines));
      RC_ASSERT(cost.ideal == (std::ssize(bytes) - 1) / chip.transactionBytes + 1);
    }));
  }

  void aStrideConflictsByItsCommonFactorWithTheBanks() {
    for (auto [name, lanes] : {std::pair("sm_90", 32), {"pvc", 16}})
      for (int stride = 1; stride <= 65; ++stride)
        QCOMPARE(countBankPasses(findChip(name),
                                 request(lanes, 4, [&](int lane) { return lane * stride; }),
                                 AccessType::Load)
                     .transactions,
                 std::gcd(stride, lanes));
  }

  void lanesShareAWordUnlessTheyAreAtomics() {
    const TargetInfo &chip = findChip("sm_90");
    auto same = request(32, 4, [](int) { return 7; });
    QCOMPARE(countBankPasses(chip, same, AccessType::Load).transactions, 1);
    QCOMPARE(countBankPasses(chip, same, AccessType::Atomic).transactions, 32);
    QCOMPARE(countBankPasses(chip, request(32, 1, std::identity()), AccessType::Load).transactions,
             1);
  }

  void wideAccessesAreServedByPartsOfAWarp() {
    auto passes = [](int bytes, const std::function<int(int)> &element) {
      RequestCost cost =
          countBankPasses(findChip("sm_90"), request(32, bytes, element), AccessType::Load);
      return std::pair(cost.transactions, cost.ideal);
    };
    using Passes = std::pair<int64_t, int64_t>;
    QCOMPARE(passes(8, std::identity()), Passes(2, 2));
    QCOMPARE(passes(16, std::identity()), Passes(4, 4));
    QCOMPARE(passes(16, [](int lane) { return 2 * lane; }), Passes(8, 4));
    QCOMPARE(passes(16, [](int lane) { return lane % 8; }), Passes(4, 4));
    QCOMPARE(passes(16, [](int lane) { return lane / 2; }), Passes(2, 2));
    QCOMPARE(passes(8, [](int) { return 0; }), Passes(1, 1));
  }

  void occupancyHasTheLimitThatComesFirst_data() {
    QTest::addColumn<QString>("chip");
    QTest::addColumn<WorkgroupDemand>("demand");
    QTest::addColumn<double>("share");
    QTest::addColumn<QString>("limit");
    auto add = [](const char *name, const char *chip, WorkgroupDemand demand, double share,
                  const char *limit) { QTest::newRow(name) << chip << demand << share << limit; };
    add("full", "sm_90", {256, 32, 0, 32}, 1, "subgroups");
    add("one warp", "sm_90", {32, 32, 0, 32}, 0.5, "workgroups");
    add("registers in eights", "sm_90", {256, 32, 0, 33}, 0.75, "registers");
    add("registers in quarters", "sm_90", {32, 32, 0, 168}, 0.1875, "registers");
    add("a reserved KiB", "sm_90", {128, 32, 38 << 10, 32}, 0.3125, "workgroup-memory");
    add("1024 of 1536 threads", "sm_86", {1024, 32, 0, 32}, 2.0 / 3, "subgroups");
    add("too many registers", "sm_90", {1024, 32, 0, 72}, 0, "registers");
    add("barriers", "dg2", {16, 16, 0, 128, true}, 0.25, "barriers");
    add("no barriers", "dg2", {16, 16, 0, 128, false}, 1, "subgroups");
    add("powers of two", "dg2", {256, 16, 17 << 10}, 0.5, "workgroup-memory");
    add("large registers", "pvc", {256, 16, 0, 256}, 0.5, "registers");
  }

  void occupancyHasTheLimitThatComesFirst() {
    QFETCH(QString, chip);
    QFETCH(WorkgroupDemand, demand);
    Occupancy occupancy = computeOccupancy(findChip(chip.toStdString()), demand);
    QTEST(occupancy.share, "share");
    QTEST(QString(nameOf(occupancy.limit)), "limit");
  }

  void samplesStandForTheGridAndEndByTakingAllOfIt() {
    QVERIFY(rc::check([] {
      std::array<int64_t, 3> grid{};
      for (int64_t &size : grid)
        size = *rc::gen::resize(100, rc::gen::inRange<int64_t>(1, 8));
      WorkgroupSampler sampler(grid);
      std::set<std::array<int64_t, 3>> seen;
      std::vector<int> samples(sampler.stratumCount());
      auto total = static_cast<double>(grid[0] * grid[1] * grid[2]);
      while (std::optional<WorkgroupSampler::Sample> sample = sampler.next()) {
        RC_ASSERT(seen.insert(sample->workgroup).second);
        RC_ASSERT(std::ranges::equal(sample->workgroup, grid, std::less()));
        ++samples[sample->stratum];
        double weight = 0;
        for (size_t at = 0; at < samples.size(); ++at)
          weight += samples[at] * sampler.weightOf(at);
        RC_ASSERT(std::abs(weight - total) < 1e-6);
      }
      RC_ASSERT(static_cast<double>(seen.size()) == total);
    }));
  }

  void aLineStaysInACacheUntilOthersHaveFilledIt() {
    using enum CacheModel::Level;
    CacheModel caches(4, 16);
    caches.beginWorkgroup();
    auto load = [&](int64_t first, int64_t count) {
      CacheModel::Level level = L1;
      for (int64_t line = first; line < first + count; ++line)
        level = caches.access(line, AccessType::Load);
      return level;
    };
    QCOMPARE(load(0, 3), L2);
    QCOMPARE(load(0, 1), L1);
    QCOMPARE(caches.access(0, AccessType::Store), L2);
    load(100, 4);
    QCOMPARE(load(0, 1), L2);
    load(200, 16);
    QCOMPARE(load(0, 1), Evicted);
    caches.beginWorkgroup();
    QCOMPARE(load(0, 1), L2);
    QCOMPARE(caches.footprint(1, {0}), 24.0);
  }

  void noKernelLiesAboveARoof() {
    QVERIFY(rc::check([] {
      auto amount = [] { return int64_t{1} << *rc::gen::resize(100, rc::gen::inRange(0, 40)); };
      TimedEvent event{.time = {amount()}, .flops = amount(), .memoryBytes = amount()};
      PeakRates roofs{1e11, 1e10};
      RooflinePoint point = rooflinePointOf(event, roofs).value_or(RooflinePoint{0, 1});
      RC_ASSERT(point.flopsPerSecond <=
                1.000001 * std::min(roofs.flopsPerSecond, point.intensity * roofs.bytesPerSecond));
      RC_ASSERT(QString::fromStdString(describeBound(event, roofs)).section('%', 0, 0).toInt() <=
                100);
    }));
  }
};

QTEST_APPLESS_MAIN(ProfilerTest)
#include "ProfilerTest.moc"
