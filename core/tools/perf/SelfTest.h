#pragma once

#include "core/tools/perf/Benchmark.h"

namespace passlight::tools {

/// Runs every example on some devices, against the CPU, for a report that their owner can send.
class SelfTest : public QObject {
  Q_OBJECT

public:
  struct Row {
    /// The device's id among anonymousDevices().
    std::string device;
    std::string example;
    std::string preset;
    Measurement measurement;
  };

  /// Tests the `chosen` devices. The default is each usable GPU, or the CPU if there is none.
  SelfTest(std::vector<DeviceInfo> all, std::vector<std::string> chosen);

  /// Returns whether all results were right.
  const Future<bool> &result() const { return done; }
  const std::vector<Row> &rows() const { return results; }
  /// Returns the devices in their given order, with a number in place of each other machine's name.
  const std::vector<DeviceInfo> &anonymousDevices() const { return anonymous; }
  /// Returns the report so far, which names no user, host or path.
  std::string report() const;

signals:
  void progressed(const QString &activity);

private:
  Future<bool> runAll();

  std::vector<DeviceInfo> devices;
  std::vector<DeviceInfo> anonymous;
  std::vector<Row> results;
  Future<bool> done;
};

} // namespace passlight::tools
