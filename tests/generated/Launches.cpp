// Launches and host code that take turns on buffers of all origins, which may overlap.

#include "tests/generated/Generator.h"

namespace passlight::test {
namespace {

constexpr int length = 8;
/// Every buffer is cast to this, so that any can stand for any other.
constexpr QLatin1String anyType("memref<?xi32, strided<[?], offset: ?>>");

class LaunchWriter {
public:
  explicit LaunchWriter(unsigned seed) : w(seed) {}

  Program write() {
    w.line(R"(memref.global "private" @state : memref<16xi32> = dense<5>
func.func private @bump(%m: {}) {
  %c2 = arith.constant 2 : index
  %old = memref.load %m[%c2] : {}
  %new = arith.muli %old, %old : i32
  memref.store %new, %m[%c2] : {}
  return
}
func.func private @peek(%m: {}) -> i32 {
  %c3 = arith.constant 3 : index
  %value = memref.load %m[%c3] : {}
  return %value : i32
}
func.func private @same(%m: {}) -> {} {
  return %m : {}
})",
           anyType, anyType, anyType, anyType, anyType, anyType, anyType, anyType);
    writeMain();
    w.line("func.func private @work(%p: {}, %q: {}, %r: memref<8xi32>, %flag: i1) -> {} {", anyType,
           anyType, anyType);
    for (int value : {0, 1, length})
      w.line("%c{} = arith.constant {} : index", value, value);
    buffers = {"%p", "%q", toAny({"%r", {length}})};
    QStringList owned;
    for (int count = w.between(1, 3); count > 0; --count)
      addBuffer(owned);
    QString result = w.oneOf(buffers);
    writeStatements(w.between(3, 8), 2);
    // Whatever is returned must stay alive.
    if (w.oneIn(2)) {
      for (const QString &buffer : owned)
        w.line("memref.dealloc {} : memref<16xi32>", buffer);
      result = "%p";
    }
    w.line("return {} : {}\n}", hasStack ? "%q" : result, anyType);
    return {w.text, finishingPasses(w)};
  }

private:
  QString toAny(const Buffer &buffer) {
    return w.define("memref.cast {} : {} to {}", buffer.name, buffer.type(), anyType);
  }

  void writeMain() {
    w.line("func.func @main(%a: memref<24xi32>, %b: memref<16xi32>, %c: memref<8xi32>) {");
    Buffer global{w.define("memref.get_global @state : memref<16xi32>"), {16}};
    QList<Buffer> all{{"%a", {24}}, {"%a", {24}}, {"%b", {16}}, {"%c", {8}}, global};
    QString first = toAny(viewOf(w, w.oneOf(all), {length}));
    QString second = toAny(viewOf(w, w.oneOf(all), {length}));
    QString result = w.define(
        "func.call @work({}, {}, %c, {}) : ({}, {}, memref<8xi32>, i1) -> {}", first, second,
        w.define("arith.constant {}", w.oneOf({"true", "false"})), anyType, anyType, anyType);
    for (const QString &buffer : {result, toAny(global)}) {
      w.line("affine.for %i = 0 to {} {", length);
      w.line("vector.print {} : i32\n}", w.define("memref.load {}[%i] : {}", buffer, anyType));
    }
    w.line("return\n}");
  }

  void addBuffer(QStringList &owned) {
    int kind = w.between(0, 6);
    if (kind == 0) {
      buffers +=
          w.define("arith.select %flag, {}, {} : {}", w.oneOf(buffers), w.oneOf(buffers), anyType);
    } else if (kind == 1) {
      buffers += w.define("func.call @same({}) : ({}) -> {}", w.oneOf(buffers), anyType, anyType);
    } else {
      hasStack |= kind == 3;
      Buffer whole{w.define("memref.{} : memref<16xi32>", kind == 2   ? "get_global @state"
                                                          : kind == 3 ? "alloca()"
                                                                      : "alloc()"),
                   {16}};
      if (kind > 3)
        owned += whole.name;
      if (kind > 2 && w.oneIn(2))
        w.line("linalg.fill ins({} : i32) outs({} : memref<16xi32>)", w.number(kind), whole.name);
      else if (kind > 2)
        writeFillingLaunch(whole.name, 16, 16);
      for (int count = w.between(1, 2); count > 0; --count)
        buffers += toAny(viewOf(w, whole, {length}));
    }
  }

  void openLaunch(const QString &threads) {
    w.line("gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) "
           "threads(%tx, %ty, %tz) in (%sx = {}, %sy = %c1, %sz = %c1) {",
           threads);
  }

  void writeFillingLaunch(const QString &buffer, int size, int threads) {
    openLaunch(w.index(threads));
    w.line("memref.store {}, {}[%tx] : memref<{}xi32>\ngpu.terminator\n}",
           w.define("arith.index_cast %tx : index to i32"), buffer, size);
  }

  /// In one thread, so that no overlap is a race.
  void writeLaunch() {
    QString count = w.index(w.oneOf({length, length, 3}));
    openLaunch("%c1");
    QString target = w.oneOf(buffers);
    w.line("scf.for %i = %c0 to {} step %c1 {", count);
    QString value = w.number(w.between(1, 9));
    for (int reads = w.between(0, 2); reads > 0; --reads)
      value = w.define("arith.addi {}, {} : i32", w.define("arith.addi {}, {} : i32", value, value),
                       w.define("memref.load {}[%i] : {}", w.oneOf(buffers), anyType));
    w.line("memref.store {}, {}[%i] : {}\n}", value, target, anyType);
    if (w.oneIn(8))
      w.line("func.call @bump({}) : ({}) -> ()", w.oneOf(buffers), anyType);
    w.line("gpu.terminator\n}");
  }

  void writeHostAccess() {
    QString buffer = w.oneOf(buffers);
    QString place = w.index(w.between(0, length - 1));
    int kind = w.between(0, 5);
    if (kind == 0)
      w.line("memref.store {}, {}[{}] : {}", w.number(w.between(10, 99)), buffer, place, anyType);
    else if (kind == 1)
      w.line("func.call @bump({}) : ({}) -> ()", buffer, anyType);
    else if (kind == 2)
      w.line("vector.print {} : i32",
             w.define("func.call @peek({}) : ({}) -> i32", buffer, anyType));
    else
      w.line("vector.print {} : i32", w.define("memref.load {}[{}] : {}", buffer, place, anyType));
  }

  void writeSwappingLoop(int depth) {
    QStringList carried{w.newName(), w.newName()};
    w.line("{}:2 = scf.for {} = %c0 to {} step %c1 iter_args({} = {}, {} = {}) -> ({}, {}) {",
           w.newName(), w.newName(), w.index(3), carried[0], w.oneOf(buffers), carried[1],
           w.oneOf(buffers), anyType, anyType);
    buffers += carried;
    writeStatements(2, depth);
    buffers.resize(buffers.size() - 2);
    w.line("scf.yield {}, {} : {}, {}\n}", carried[1], carried[0], anyType, anyType);
  }

  void writeStatements(int count, int depth) {
    for (; count > 0; --count) {
      int kind = w.between(0, depth > 0 ? 12 : 8);
      if (kind < 4) {
        writeLaunch();
      } else if (kind == 4) {
        writeFillingLaunch("%r", length, w.oneOf({length, 5}));
      } else if (kind < 9) {
        writeHostAccess();
      } else if (kind == 9) {
        writeSwappingLoop(depth - 1);
      } else {
        if (kind == 10)
          w.line("scf.if %flag {");
        else
          w.line("scf.for {} = %c0 to {} step %c1 {", w.newName(), w.index(w.between(0, 3)));
        writeStatements(w.between(1, 3), depth - 1);
        w.line("}");
      }
    }
  }

  Writer w;
  QStringList buffers;
  bool hasStack = false;
};

} // namespace

Program generateLaunches(unsigned seed) { return LaunchWriter(seed).write(); }

} // namespace passlight::test
