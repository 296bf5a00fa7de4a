#include "core/session/Later.h"

#include <QCoreApplication>

namespace passlight {

QThreadPool *backgroundPool() {
  static QThreadPool *const pool = [] {
    qAddPostRoutine([] { backgroundPool()->waitForDone(); });
    return new QThreadPool;
  }();
  return pool;
}

} // namespace passlight
