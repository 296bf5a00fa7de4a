#include "tests/generated/Generator.h"

namespace passlight::test {

static QString listOf(const QList<int> &numbers, bool isHidden = false,
                      const QString &separator = ", ") {
  QStringList parts;
  for (int number : numbers)
    parts += isHidden ? "?" : QString::number(number);
  return parts.join(separator);
}

QString Buffer::type() const {
  QString layout = strides.isEmpty()
                       ? QString()
                       : Writer::format(", strided<[{}], offset: {}>", listOf(strides, isDynamic),
                                        listOf({offset}, isDynamic));
  return Writer::format("memref<{}{}{}{}>", listOf(shape, isDynamic, "x"),
                        shape.isEmpty() ? "" : "x", element, layout);
}

Buffer viewOf(Writer &w, const Buffer &buffer, const QList<int> &shape) {
  Buffer view{.shape = shape, .element = buffer.element, .strides = shape, .offset = buffer.offset};
  QList<int> starts = shape;
  QList<int> steps = shape;
  int packed = 1;
  for (qsizetype at = shape.size(); at-- > 0; packed *= buffer.shape[at]) {
    steps[at] = 2 * shape[at] - 1 <= buffer.shape[at] && w.oneIn(3) ? 2 : 1;
    starts[at] = w.between(0, buffer.shape[at] - (shape[at] - 1) * steps[at] - 1);
    int stride = buffer.strides.value(at, packed);
    view.strides[at] = stride * steps[at];
    view.offset += stride * starts[at];
  }
  view.name = w.define("memref.subview {}[{}] [{}] [{}] : {} to {}", buffer.name, listOf(starts),
                       listOf(shape), listOf(steps), buffer.type(), view.type());
  return view;
}

Buffer withDynamicType(Writer &w, const Buffer &buffer) {
  Buffer cast = buffer;
  cast.isDynamic = true;
  cast.name = w.define("memref.cast {} : {} to {}", buffer.name, buffer.type(), cast.type());
  return cast;
}

QString parametersFor(const QList<Buffer> &buffers) {
  QStringList parts;
  for (const Buffer &buffer : buffers)
    parts += buffer.name + ": " + buffer.type();
  return parts.join(", ");
}

QStringList finishingPasses(Writer &w) {
  return {
      Writer::format("insert-gpu-allocs{client-api=opencl host-shared={}}",
                     w.oneOf({"true", "false"})),
      "swap-thread-axes",
      w.oneOf<QString>({"pad-workgroup-tiles", "pad-workgroup-tiles{elements=3}"}),
      "gpu-launch-sink-index-computations",
      "gpu-kernel-outlining",
      "lower-kernels",
      w.oneOf<QString>({"propagate-abi-knowledge", "propagate-abi-knowledge{check-at-launch}"})};
}

int programCount() { return qEnvironmentVariable("PASSLIGHT_PROGRAMS", "24").toInt(); }

unsigned firstSeed() { return qEnvironmentVariable("PASSLIGHT_SEED", "1").toUInt(); }

} // namespace passlight::test
