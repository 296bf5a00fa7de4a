#pragma once

#include <QByteArray>
#include <QString>

namespace passlight {

/// A file in the engine's folder, which goes with this object. Long texts pass between processes
/// this way, since any thread can write one and the engine can map it.
class ScratchFile {
public:
  explicit ScratchFile(const QString &folder);
  /// It can block, and throws InputError.
  ScratchFile(const QString &folder, QByteArrayView contents);
  ScratchFile(ScratchFile &&other) noexcept : where(std::exchange(other.where, {})) {}
  ScratchFile &operator=(ScratchFile &&) = delete;
  ~ScratchFile();

  const QString &path() const { return where; }
  /// At most its last `most` bytes. It can block.
  std::string read(qint64 most = INT64_MAX) const;

private:
  QString where;
};

} // namespace passlight
