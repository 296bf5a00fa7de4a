// XeGPU kernels at subgroup level, whose tiles go through random ops and back into their buffers.

#include "tests/generated/Generator.h"

namespace passlight::test {
namespace {

struct XeTile {
  QString name;
  int rows;
  int columns;
  QString element;

  QString shape() const { return Writer::format("{}x{}x{}", rows, columns, element); }
  QString type() const { return "vector<" + shape() + '>'; }
};

class XeGpuWriter {
public:
  explicit XeGpuWriter(unsigned seed) : w(seed) {}

  Program write() {
    narrow = w.oneOf<QString>({"f16", "f16", "bf16", "i8"});
    wide = narrow == "i8" ? "i32" : "f32";
    // Rows of 50 elements break the rules for block loads, and have to be read in another way.
    width = w.oneOf({64, 64, 80, 50});
    QList<Buffer> buffers;
    QStringList arguments;
    for (const QString &element : {narrow, wide}) {
      buffers += {"%" + element, {subgroups * height, width}, element};
      arguments += buffers.last().name + " : " + buffers.last().type();
    }
    w.line("module attributes {gpu.container_module} {\ngpu.module @m {");
    w.line("gpu.func @k({}) kernel {", parametersFor(buffers));
    QString first =
        w.define("arith.muli {}, {} : index", w.define("gpu.subgroup_id : index"), w.index(height));
    for (const Buffer &buffer : buffers)
      w.line("%own_{} = memref.subview {}[{}, 0] [{}, {}] [1, 1] : {} to {}", buffer.element,
             buffer.name, first, height, width, buffer.type(), viewType(buffer.element));
    for (int count = w.between(1, 3); count > 0; --count)
      writeStore(anyTile(w.oneOf({1, 4, 8, 8, 16, 24}), w.oneOf({4, 8, 16, 16, 32, 32, 20}),
                         w.oneOf({narrow, wide, wide}), 3));
    w.line("gpu.return\n}\n}\nfunc.func @main({} {passlight.usm}) {",
           arguments.join(" {passlight.usm}, "));
    QString one = w.index(1);
    w.line("gpu.launch_func @m::@k blocks in ({}, {}, {}) threads in ({}, {}, {}) args({})", one,
           one, one, w.index(16 * subgroups), one, one, arguments.join(", "));
    w.line("return\n}\n}");
    return {w.text, {"lower-kernels"}, buffers};
  }

private:
  static constexpr int subgroups = 2;
  static constexpr int height = 40;

  bool isFloat() const { return wide == "f32"; }
  QString viewType(const QString &element) const {
    return Writer::format("memref<{}x{}x{}, strided<[{}, 1], offset: ?>>", height, width, element,
                          width);
  }

  /// Returns "%descriptor[row, column]", for a block that may cross the edges, and its type.
  std::pair<QString, QString> placeOf(const XeTile &block, int count = 1) {
    QString type = Writer::format(
        "!xegpu.tensor_desc<{}, #xegpu.block_tdesc_attr<array_length = {}>>", block.shape(), count);
    QString descriptor = w.define("xegpu.create_nd_tdesc %own_{} : {} -> {}", block.element,
                                  viewType(block.element), type);
    return {Writer::format("{}[{}, {}]", descriptor, w.index(w.between(-2, 30)),
                           w.index(4 * w.between(-1, 12))),
            type};
  }

  XeTile as(XeTile tile, const QString &name) const {
    tile.name = name;
    return tile;
  }

  XeTile load(const XeTile &tile) {
    bool transposes = w.oneIn(5);
    int count = !transposes && w.oneIn(4) ? 2 : 1;
    auto [place, type] =
        placeOf(transposes ? XeTile{{}, tile.columns, tile.rows, tile.element} : tile, count);
    QString whole = count > 1 ? "vector<2x" + tile.shape() + '>' : tile.type();
    QString name = w.define("xegpu.load_nd {} {} : {} -> {}", place,
                            transposes ? "<{transpose = array<i64: 1, 0>}>" : "", type, whole);
    return as(tile, count == 1 ? name
                               : w.define("vector.extract {}[{}] : {} from {}", name,
                                          w.between(0, 1), tile.type(), whole));
  }

  void writeStore(const XeTile &tile) {
    auto [place, type] = placeOf(tile);
    w.line("xegpu.store_nd {}, {} : {}, {}", tile.name, place, tile.type(), type);
    if (w.oneIn(4))
      w.line(
          "memref.store {}, %own_{}[{}, {}] : {}",
          w.define("vector.extract {}[{}, {}] : {} from {}", tile.name, w.between(0, tile.rows - 1),
                   w.between(0, tile.columns - 1), tile.element, tile.type()),
          tile.element, w.index(w.between(0, 9)), w.index(w.between(0, 9)), viewType(tile.element));
  }

  XeTile combine(const XeTile &one, const XeTile &other) {
    return as(one, w.define("arith.{} {}, {} : {}", isFloat() ? "maximumf" : "subi", one.name,
                            other.name, one.type()));
  }

  XeTile product(const XeTile &tile, int depth) {
    int packing = isFloat() ? 2 : 4;
    int steps = 8 * packing * w.between(1, 2);
    XeTile left = anyTile(tile.rows, steps, narrow, depth - 1);
    XeTile right{{}, steps, tile.columns, narrow};
    QString rightType = right.type();
    if (w.oneIn(3)) {
      auto [place, type] = placeOf(right);
      rightType =
          Writer::format("vector<{}x{}x{}x{}>", steps / packing, tile.columns, packing, narrow);
      right.name = w.define("xegpu.load_nd {} <{packed}> : {} -> {}", place, type, rightType);
    } else {
      right = anyTile(steps, tile.columns, narrow, depth - 1);
    }
    return as(tile, w.define("xegpu.dpas {}, {}, {} : {}, {}, {} -> {}", left.name, right.name,
                             anyTile(tile.rows, tile.columns, wide, depth - 1).name, left.type(),
                             rightType, tile.type(), tile.type()));
  }

  /// Reduces a tile along one dimension, and repeats the result along it.
  XeTile reduced(const XeTile &tile) {
    int along = w.between(0, 1);
    XeTile kept{{}, along == 0 ? 1 : tile.rows, along == 1 ? 1 : tile.columns, tile.element};
    QString line = Writer::format("vector<{}x{}>", kept.rows * kept.columns, tile.element);
    QString name = w.define(
        "vector.multi_reduction <{}>, {}, {} [{}] : {} to {}", isFloat() ? "minimumf" : "add",
        tile.name, w.define("arith.constant dense<{}> : {}", isFloat() ? "9.0" : "9", line), along,
        tile.type(), line);
    name = w.define("vector.shape_cast {} : {} to {}", name, line, kept.type());
    return as(tile, w.define("vector.broadcast {} : {} to {}", name, kept.type(), tile.type()));
  }

  XeTile looped(const XeTile &start, int depth) {
    XeTile carried = as(start, w.newName());
    QString result =
        w.define("scf.for {} = {} to {} step {} iter_args({} = {}) -> {} {", w.newName(),
                 w.index(0), w.index(2), w.index(1), carried.name, start.name, start.type());
    XeTile next = combine(carried, anyTile(start.rows, start.columns, start.element, depth - 1));
    if (w.oneIn(2))
      writeStore(next);
    w.line("scf.yield {} : {}\n}", next.name, next.type());
    return as(start, result);
  }

  XeTile anyTile(int rows, int columns, const QString &element, int depth) {
    XeTile tile{{}, rows, columns, element};
    auto operand = [&](int r, int c) { return anyTile(r, c, element, depth - 1); };
    switch (depth <= 0 ? 0 : w.between(0, 10)) {
    case 1:
      return combine(operand(rows, columns), operand(rows, columns));
    case 2: {
      XeTile source = operand(columns, rows);
      return as(tile, w.define("vector.transpose {}, [1, 0] : {} to {}", source.name, source.type(),
                               tile.type()));
    }
    case 3: {
      XeTile source = operand(rows + w.oneOf({0, 8}), columns + w.oneOf({0, 4, 16}));
      return as(tile, w.define("vector.extract_strided_slice {} {offsets = [{}, {}], sizes = [{}, "
                               "{}], strides = [1, 1]} : {} to {}",
                               source.name, source.rows - rows, source.columns - columns, rows,
                               columns, source.type(), tile.type()));
    }
    case 4: {
      XeTile part = operand((rows + 1) / 2, (columns + 1) / 2);
      return as(tile, w.define("vector.insert_strided_slice {}, {} {offsets = [{}, {}], strides = "
                               "[1, 1]} : {} into {}",
                               part.name, operand(rows, columns).name, rows / 2, columns / 2,
                               part.type(), tile.type()));
    }
    case 5:
      return reduced(operand(rows, columns));
    case 6:
      return looped(operand(rows, columns), depth);
    case 7:
    case 8:
    case 9:
      return element == wide ? product(tile, depth) : load(tile);
    default:
      return load(tile);
    }
  }

  Writer w;
  /// The types of a dpas's operands and of its sums.
  QString narrow;
  QString wide;
  int width = 0;
};

} // namespace

Program generateXeGpuKernels(unsigned seed) { return XeGpuWriter(seed).write(); }

} // namespace passlight::test
