#pragma once

#include "core/client/Session.h"

namespace passlight::workbench {

/// The devices of this machine and of those that the user has added, and the user's choice of a
/// device and of a target chip. Together these two decide the session's target.
class DeviceList : public QObject {
  Q_OBJECT

public:
  explicit DeviceList(Session &session) : session(session) { chooseChip({}); }

  /// Returns the devices, of which there are none until refresh() has finished.
  const std::vector<DeviceInfo> &all() const { return devices; }
  /// Looks for this machine's devices, and then chooses the best, unless a remote one is chosen.
  void refresh();
  /// Connects to the machine at `address`, adds its devices, and chooses the one that the address
  /// names or else the best. Returns the machine's URL. Deleting `context` cancels this. Call it
  /// only for the user's own action, and never for an address from a file.
  Future<std::string> addMachine(const std::string &address, QObject *context);
  /// Returns whether addMachine() has added the machine with this URL.
  bool hasMachine(const std::string &url) const;
  void removeMachine(const std::string &url);

  const DeviceInfo &chosen() const { return current; }
  /// Chooses a device, which need not be on this machine. A choice made before the first refresh()
  /// has finished overrides its choice. A remote device that addMachine() has not added stands for
  /// this machine's device of its kind.
  void choose(const DeviceInfo &device);

  const std::optional<TargetInfo> &chosenChip() const { return session.target().chip; }
  /// Chooses the chip that passes and findings follow. Without one they follow the device.
  void chooseChip(const std::optional<TargetInfo> &chip);

  int chosenSubgroupSize() const { return session.target().subgroupSize; }
  /// Chooses the subgroup size of kernels that require none. Zero leaves it to the chip.
  void chooseSubgroupSize(int size);

signals:
  void changed();

private:
  Session &session;
  std::vector<DeviceInfo> devices;
  DeviceInfo current;
  bool hasLocalDevices = false;
  bool wasChosenEarly = false;
};

} // namespace passlight::workbench
