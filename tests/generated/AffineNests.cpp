// Affine nests with views, guards, strides, edge tiles, calls and arguments that overlap.

#include "tests/generated/Generator.h"

namespace passlight::test {
namespace {

/// An affine expression, and bounds on its values.
struct Term {
  QString text;
  int least = 0;
  int most = 0;
};

class NestWriter {
public:
  explicit NestWriter(unsigned seed) : w(seed) {}

  Program write() {
    QList<Buffer> whole;
    for (int count = w.between(2, 4); count > 0; --count) {
      int rank = w.oneOf({1, 2, 2, 3});
      Buffer &buffer = whole.emplace_back(Buffer{w.newName()});
      for (int at = 0; at < rank; ++at)
        buffer.shape += w.between(4, rank == 1 ? 90 : rank == 2 ? 30 : 10);
    }
    w.line("func.func @main({}) {", parametersFor(whole));
    QStringList names;
    QStringList types;
    for (const Buffer &each : whole) {
      Buffer passed = w.oneIn(8) ? w.oneOf(whole) : each;
      passed = w.oneIn(4) ? partOf(passed) : passed;
      passed = w.oneIn(4) ? withDynamicType(w, passed) : passed;
      names += passed.name;
      types += passed.type();
      passed.name = w.newName();
      buffers += passed;
    }
    symbol = w.between(0, 9);
    w.line("func.call @nests({}, {}) : ({}, index) -> ()", names.join(", "), w.index(symbol),
           types.join(", "));
    w.line("return\n}\nfunc.func private @nests({}, %s: index) {", parametersFor(buffers));
    touched = w.oneOf(buffers);
    if (Buffer viewed = w.oneOf(buffers); !viewed.isDynamic && w.oneIn(4))
      buffers += partOf(viewed);
    for (int count = w.between(1, 2); count > 0; --count)
      writeNest(w.between(1, 3));
    w.line("return\n}");
    writeCallee();
    return {w.text, choosePasses(), whole};
  }

private:
  Buffer partOf(const Buffer &buffer) {
    QList<int> shape;
    for (int size : buffer.shape)
      shape += w.between(size / 2, size);
    return viewOf(w, buffer, shape);
  }

  void writeCallee() {
    w.line("func.func private @touch(%m: {}) {", touched.type());
    QString first = QStringList(touched.shape.size(), "1").join(", ");
    QString old = w.define("affine.load %m[{}] : {}", first, touched.type());
    w.line("affine.store {}, %m[{}] : {}\nreturn\n}", w.define("arith.addi {}, {} : i32", old, old),
           first, touched.type());
  }

  QStringList choosePasses() {
    QString dma = Writer::format("dma-generate{min-transfer-bytes={} capacity-bytes={}}",
                                 w.oneOf({0, 0, 64}), w.oneOf({-1, -1, 200, 1000, 5000}));
    if (w.oneIn(3))
      return {dma};
    QString tile = Writer::format("tile-affine-loops{tile-size={}}", w.between(2, 8));
    if (w.oneIn(4))
      return {tile, dma, "affine-pipeline-data-transfer"};
    return QStringList{tile,
                       "find-parallel-loops",
                       dma,
                       "lower-affine",
                       Writer::format("map-dma-to-workgroups{workgroup-size={},{}}",
                                      w.between(1, 5), w.between(1, 4)),
                       Writer::format("map-to-threads{threads={} per-thread={}}",
                                      w.oneOf({2, 4, 256}), w.oneOf({0, 2, 3, 4}))} +
           finishingPasses(w);
  }

  /// Gives how many loops it opened.
  int openLoop() {
    int lower = w.oneOf({0, 0, 0, 1, 3});
    int upper = lower + w.between(w.oneIn(20) ? 0 : 1, 14);
    Term index{w.newName(), lower, std::max(lower, upper - 1)};
    int kind = w.between(0, 9);
    if (kind == 0) {
      index = {index.text, 0, std::max(symbol - 1, 0)};
      w.line("affine.for {} = 0 to %s {", index.text);
    } else if (kind == 1 && !indices.isEmpty()) {
      Term outer = w.oneOf(indices);
      index = {index.text, 0, std::max(outer.most - 1, 0)};
      w.line("affine.for {} = 0 to affine_map<(d) -> (d)>({}) {", index.text, outer.text);
    } else if (kind == 2 || kind == 3) {
      int size = w.between(2, 6);
      QString tile = w.newName();
      w.line("affine.for {} = {} to {} step {} {", tile, lower, upper, size);
      w.line(
          "affine.for {} = affine_map<(d) -> (d)>({}) to min affine_map<(d) -> (d + {}, {})>({}) {",
          index.text, tile, size, upper, tile);
    } else {
      w.line("affine.for {} = {} to {} step {} {", index.text, lower, upper, kind == 4 ? 2 : 1);
    }
    indices += index;
    return kind == 2 || kind == 3 ? 2 : 1;
  }

  void writeNest(int depth) {
    int opened = openLoop();
    if (depth == 1 || w.oneIn(5))
      writeStatement();
    for (int count = depth == 1 ? 0 : w.oneOf({1, 1, 1, 2}); count > 0; --count)
      writeNest(depth - 1);
    if (w.oneIn(6))
      writeStatement();
    if (w.oneIn(25))
      w.line("func.call @touch({}) : ({}) -> ()", touched.name, touched.type());
    indices.removeLast();
    w.line(QString(opened, '}'));
  }

  /// Over the dimensions d0, d1 ... for the open loops, and the symbol s.
  Term randomSum(qsizetype favourite) {
    Term sum{"0"};
    for (qsizetype at = 0; at < indices.size(); ++at) {
      int factor = at == favourite ? w.oneOf({1, 1, 1, 1, 1, 2, -1})
                   : w.oneIn(8)    ? w.oneOf({1, -1, 3})
                                   : 0;
      sum.text += Writer::format(" + d{} * {}", at, factor);
      sum.least += factor * (factor > 0 ? indices[at].least : indices[at].most);
      sum.most += factor * (factor > 0 ? indices[at].most : indices[at].least);
    }
    if (w.oneIn(8))
      sum = {sum.text + " + s", sum.least + symbol, sum.most + symbol};
    if (sum.least >= 0 && w.oneIn(12))
      sum = {"(" + sum.text + ") floordiv 3", sum.least / 3, sum.most / 3};
    return sum;
  }

  /// One that may leave the buffer adds to `guards` what keeps it inside.
  QString randomSubscript(int size, qsizetype favourite, QStringList &guards) {
    Term sum = randomSum(favourite);
    int slack = size - 1 - (sum.most - sum.least);
    if (slack >= 0 && !w.oneIn(10))
      return Writer::format("{} + {}", sum.text,
                            w.oneOf({0, slack, w.between(0, slack)}) - sum.least);
    if (w.oneIn(3))
      return Writer::format("({}) mod {}", sum.text, size);
    QString subscript = Writer::format("{} + {}", sum.text, w.between(-2, 0) - sum.least);
    guards += {subscript + " >= 0", Writer::format("{} - ({}) >= 0", size - 1, subscript)};
    return subscript;
  }

  /// The part of a map or a set before its results, and its operands.
  std::pair<QString, QString> loopSpace() const {
    QStringList dimensions;
    QStringList operands;
    for (const Term &index : indices) {
      dimensions += "d" + QString::number(dimensions.size());
      operands += index.text;
    }
    return {"(" + dimensions.join(", ") + ")[s]", "(" + operands.join(", ") + ")[%s]"};
  }

  struct Place {
    Buffer buffer;
    QStringList subscripts;
  };

  Place randomPlace(const Buffer &buffer, QStringList &guards) {
    Place place{buffer};
    bool isInOrder = !w.oneIn(4);
    for (qsizetype at = 0; at < buffer.shape.size(); ++at)
      place.subscripts +=
          randomSubscript(buffer.shape[at],
                          isInOrder ? at : w.between(0, static_cast<int>(indices.size())), guards);
    return place;
  }

  /// "load %a[...] : type" in the affine or the memref dialect, or the same for a store.
  QString access(const QString &verb, const Place &place, const QString &lookedUp = {}) {
    auto [space, operands] = loopSpace();
    QStringList values;
    for (const QString &subscript : place.subscripts)
      values += w.define("affine.apply affine_map<{} -> ({})>{}", space, subscript, operands);
    if (!lookedUp.isEmpty())
      values[0] = w.define("arith.remui {}, {} : index",
                           w.define("arith.index_castui {} : i32 to index", lookedUp),
                           w.index(place.buffer.shape[0]));
    return Writer::format("{}.{} {}[{}] : {}",
                          !lookedUp.isEmpty() || w.oneIn(12) ? "memref" : "affine", verb,
                          place.buffer.name, values.join(", "), place.buffer.type());
  }

  void writeStatement(bool mayHaveElse = true) {
    QStringList guards;
    Place target = randomPlace(w.oneIn(3) ? w.oneOf(buffers) : buffers[0], guards);
    QList<Place> sources;
    if (w.oneIn(3))
      sources += target;
    for (int count = w.between(0, 3); count > 0; --count)
      sources += randomPlace(w.oneIn(6) ? buffers[0] : w.oneOf(buffers.mid(1)), guards);
    if (w.oneIn(10))
      guards += "d0 mod 2 == 0";
    auto [space, operands] = loopSpace();
    if (!guards.isEmpty())
      w.line("affine.if affine_set<{} : ({})>{} {", space, guards.join(", "), operands);
    QString value = w.define("arith.index_cast {} : index to i32", indices.last().text);
    for (const Place &source : sources) {
      QString loaded = w.define(access("load", source));
      value = w.define("arith.addi {}, {} : i32",
                       w.define("arith.muli {}, {} : i32", value, w.number(3)), loaded);
    }
    w.line(access("store " + value + ",", target, w.oneIn(25) ? value : QString()));
    if (!guards.isEmpty() && mayHaveElse && w.oneIn(3)) {
      w.line("} else {");
      writeStatement(/*mayHaveElse=*/false);
    }
    if (!guards.isEmpty())
      w.line("}");
  }

  Writer w;
  QList<Buffer> buffers;
  Buffer touched;
  QList<Term> indices;
  int symbol = 0;
};

} // namespace

Program generateAffineNests(unsigned seed) { return NestWriter(seed).write(); }

} // namespace passlight::test
