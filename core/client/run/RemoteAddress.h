#pragma once

#include "core/protocol/run/RunReport.h"

namespace passlight::client {

/// A machine that ssh reaches, and perhaps one of its devices: ssh://[USER@]HOST[:PORT][/DEVICE].
/// The id of a remote device is such a URL.
struct RemoteAddress {
  static constexpr std::string_view scheme = "ssh://";

  /// The user and the port are empty if they are left to ssh's configuration.
  std::string user;
  /// A name, an alias from ssh's configuration, or an IP address without brackets.
  std::string host;
  std::string port;
  /// The id that the device has in its own machine, or empty for the best one.
  std::string device;

  /// Throws InputError unless the URL is well formed. No part can then pass for an option of ssh,
  /// or has a character that a ProxyCommand's shell would interpret.
  static RemoteAddress parse(const std::string &url);

  /// Returns the URL without the device.
  std::string machineUrl() const;
  /// Returns the host and the port, which is how times and messages name the machine.
  std::string machineName() const;

  /// Turns a device as its own machine describes it into a remote one. Throws InputError if its id
  /// is malformed.
  DeviceInfo qualify(DeviceInfo info) const;
  /// Returns the name of a device or a clock, followed by the machine's.
  std::string qualifyName(const std::string &name) const { return name + " on " + machineName(); }

  /// Returns the device that the address names among those of its machine, or else the best. Throws
  /// InputError if there is no such device.
  const DeviceInfo &findAmong(const std::vector<DeviceInfo> &devices) const;
};

inline bool isRemote(std::string_view deviceId) {
  return deviceId.starts_with(RemoteAddress::scheme);
}

/// Returns "cuda:1" for "ssh://host/cuda:1", and any other id as it is.
inline std::string withoutMachine(const std::string &deviceId) {
  return isRemote(deviceId) ? deviceId.substr(deviceId.rfind('/') + 1) : deviceId;
}

} // namespace passlight::client
