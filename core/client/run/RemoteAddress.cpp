#include "core/client/run/RemoteAddress.h"

#include "core/support/InputError.h"

#include <QRegularExpression>

namespace passlight::client {

RemoteAddress RemoteAddress::parse(const std::string &url) {
  // QUrl does not serve, since it decodes escapes and changes the case of an alias.
  static const QRegularExpression syntax(QRegularExpression::anchoredPattern(
      R"(ssh://(?:(?<user>\w[\w.-]*)@)?)"
      R"((?:(?<host>\w[\w.-]*)|\[(?<ipv6>[[:xdigit:].]*:[[:xdigit:]:.]+)\]))"
      R"((?::(?<port>[1-9]\d{0,4}))?(?:/(?<device>[a-z][a-z\d-]*(?::\d+)?)?)?)"));
  QRegularExpressionMatch match = syntax.match(QString::fromStdString(url));
  if (!match.hasMatch() || match.captured("port").toInt() > UINT16_MAX)
    throw InputError("'" + url +
                     "' is not of the form ssh://[USER@]HOST[:PORT]/DEVICE, where USER and HOST "
                     "have only letters, digits, '_', '.' and '-', and begin with neither of the "
                     "last two");
  auto part = [&](const char *name) { return match.captured(name).toStdString(); };
  return {part("user"), part("host") + part("ipv6"), part("port"), part("device")};
}

std::string RemoteAddress::machineUrl() const {
  return std::string(scheme) + (user.empty() ? "" : user + '@') + machineName();
}

std::string RemoteAddress::machineName() const {
  return (host.find(':') == std::string::npos ? host : '[' + host + ']') +
         (port.empty() ? "" : ':' + port);
}

DeviceInfo RemoteAddress::qualify(DeviceInfo info) const {
  info.id = machineUrl() + '/' + info.id;
  if (parse(info.id).device.empty())
    throw InputError("a device has no id");
  info.name = qualifyName(info.name);
  return info;
}

const DeviceInfo &RemoteAddress::findAmong(const std::vector<DeviceInfo> &devices) const {
  std::string wanted = device.empty() ? DeviceInfo().id : device;
  for (const DeviceInfo &info : devices)
    if (device.empty() && info.available() && info.isGpu)
      return info;
  for (const DeviceInfo &info : devices)
    if (std::string id = withoutMachine(info.id); id == wanted || id + ":0" == wanted)
      return info;
  throw InputError(machineName() + " has no device called '" + wanted + "'; 'passlight devices " +
                   machineUrl() + "' lists them");
}

} // namespace passlight::client
