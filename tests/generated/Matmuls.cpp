// Matmuls of odd shapes, on views and with dynamic types, between other linalg ops.

#include "tests/generated/Generator.h"

namespace passlight::test {
namespace {

class MatmulWriter {
public:
  MatmulWriter(unsigned seed, bool isForXeGpu) : w(seed), isForXeGpu(isForXeGpu) {}

  Program write() {
    element = isForXeGpu ? w.oneOf<QString>({"f16", "bf16"})
                         : w.oneOf<QString>({"i32", "i32", "f32", "i16", "i8"});
    auto size = [&] {
      if (isForXeGpu && w.oneIn(2))
        return w.oneOf({32, 40, 64});
      return w.oneIn(3) ? w.oneOf({8, 16, 32}) : w.between(1, 40);
    };
    int rows = size();
    int columns = w.oneIn(4) ? rows : size();
    int depth = size();
    if (w.oneIn(4))
      batch = {w.between(1, 3)};
    bool turnsLeft = w.oneIn(5);
    bool turnsRight = w.oneIn(5);
    Buffer left = newOperand(turnsLeft ? QList{depth, rows} : QList{rows, depth});
    Buffer right = newOperand(turnsRight ? QList{columns, depth} : QList{depth, columns});
    element = isForXeGpu && !w.oneIn(3) ? "f32" : element;
    Buffer product = newOperand({rows, columns});

    if (w.oneIn(2))
      w.line("linalg.fill ins({} : {}) outs({} : {})",
             w.define("arith.constant {} : {}", isFloat() ? "2.0" : "2", element), element,
             product.name, product.type());
    w.line("linalg.{} indexing_maps = [{}, {}, {}] ins({}, {} : {}, {}) outs({} : {})",
           batch.isEmpty() ? "matmul" : "batch_matmul", map("i, j, k", turnsLeft ? "k, i" : "i, k"),
           map("i, j, k", turnsRight ? "j, k" : "k, j"), map("i, j, k", "i, j"), left.name,
           right.name, left.type(), right.type(), product.name, product.type());
    for (int count = w.between(0, 2); count > 0; --count)
      isForXeGpu && !w.oneIn(4) ? writeEpilogue(product, rows, columns)
                                : writeGeneric(product, rows, columns);
    return {
        Writer::format("func.func @main({}) {\n{}return\n}\n", parametersFor(parameters), w.text),
        isForXeGpu ? chooseXeGpuPasses() : choosePasses(), parameters};
  }

private:
  bool isFloat() const { return element.contains('f'); }

  QString map(const QString &loops, const QString &subscripts) const {
    QString prefix = batch.isEmpty() ? "" : "b, ";
    return Writer::format("affine_map<({}) -> ({})>", prefix + loops, prefix + subscripts);
  }

  Buffer newOperand(const QList<int> &matrix) {
    QList<int> shape = batch + matrix;
    Buffer buffer{w.newName(), shape, element};
    bool isView = w.oneIn(3);
    for (int &size : buffer.shape)
      size += isView ? w.oneOf({0, 3, size}) : 0;
    parameters += buffer;
    buffer = isView ? viewOf(w, buffer, shape) : buffer;
    return w.oneIn(4) ? withDynamicType(w, buffer) : buffer;
  }

  /// Reads the product as it is, transposed, shifted or by rows; or adds to it in place.
  void writeGeneric(const Buffer &product, int rows, int columns) {
    Buffer input = product;
    Buffer output = product;
    QString inputSubscripts = "i, j";
    QString outputSubscripts = "i, j";
    QString inner = "parallel";
    switch (w.between(0, 4)) {
    case 0:
      input = newOperand({rows + 1, 2 * columns});
      inputSubscripts = "i + 1, 2 * j";
      break;
    case 1:
      output = newOperand({columns, rows});
      outputSubscripts = "j, i";
      break;
    case 2:
      output = newOperand({rows});
      outputSubscripts = "i";
      inner = "reduction";
      break;
    case 3:
      output = newOperand({rows, columns});
      break;
    default:
      input = newOperand({columns});
      inputSubscripts = "j";
    }
    w.line(R"(linalg.generic {indexing_maps = [{}, {}], iterator_types = [{}"parallel", "{}"]})",
           map("i, j", inputSubscripts), map("i, j", outputSubscripts),
           batch.isEmpty() ? "" : R"("parallel", )", inner);
    w.line("ins({} : {}) outs({} : {}) {\n^bb0(%x: {}, %y: {}):", input.name, input.type(),
           output.name, output.type(), element, element);
    QString place =
        w.define("arith.index_cast {} : index to {}",
                 w.define("linalg.index {} : index", w.between(0, 1)), isFloat() ? "i32" : element);
    place = isFloat() ? w.define("arith.sitofp {} : i32 to {}", place, element) : place;
    QString add = isFloat() ? "arith.addf" : "arith.addi";
    QString sum = w.define("{} %x, %y : {}", add, element);
    w.line("linalg.yield {} : {}\n}", w.define("{} {}, {} : {}", add, sum, place, element),
           element);
  }

  /// Subtracts a matrix, a transposed one, a row, a column or one number from the product.
  void writeEpilogue(Buffer &product, int rows, int columns) {
    int kind = w.between(0, 4);
    Buffer input = newOperand(
        QList<QList<int>>{{rows, columns}, {columns, rows}, {columns}, {rows}, {1}}[kind]);
    Buffer output = w.oneIn(2) ? product : newOperand({rows, columns});
    w.line(
        R"(linalg.generic {indexing_maps = [{}, {}, {}], iterator_types = [{}"parallel", "parallel"]})",
        map("i, j", QStringList{"i, j", "j, i", "j", "i", "0"}[kind]), map("i, j", "i, j"),
        map("i, j", "i, j"), batch.isEmpty() ? "" : R"("parallel", )");
    w.line("ins({}, {} : {}, {}) outs({} : {}) {\n^bb0(%x: {}, %y: {}, %z: {}):", input.name,
           product.name, input.type(), product.type(), output.name, output.type(), element, element,
           element);
    w.line("linalg.yield {} : {}\n}", w.define("arith.subf %y, %x : {}", element), element);
    product = output;
  }

  QStringList chooseXeGpuPasses() {
    int rows = w.oneOf({8, 16, 24});
    int columns = w.oneOf({16, 32});
    QStringList passes = finishingPasses(w);
    if (w.oneIn(2))
      passes.insert(passes.indexOf("lower-kernels"),
                    "gpu.module(distribute-xegpu{subgroups-only})");
    return QStringList{Writer::format(
               "matmul-to-xegpu{tile={},{} subgroup-tile={},{} reduction-tile={} fuse={} pad}",
               rows * w.between(1, 3), columns * w.between(1, 2), rows, columns, w.oneOf({16, 32}),
               w.oneOf({"true", "true", "false"}))} +
           passes;
  }

  QStringList choosePasses() {
    auto tileSize = [&] { return w.oneOf({4, 6, 8, 16, 16, 32, 32}); };
    auto threads = [&] { return w.oneOf({1, 2, 3, 4, 4, 8, 8}); };
    QStringList options{"subgroup-size=" + QString::number(w.oneOf({1, 1, 1, 32}))};
    if (w.oneIn(2))
      options += "reduction-tile=" + QString::number(w.oneOf({1, 3, 4, 8, 16}));
    if (w.oneIn(2))
      options += Writer::format("thread-tile={},{}", w.between(1, 4), w.between(1, 4));
    if (w.oneIn(3))
      options += "vector-width=" + QString::number(w.oneOf({1, 2, 3, 4}));
    if (w.oneIn(6))
      options += "shared-memory-bytes=1024";
    if (w.oneIn(2))
      options += "transpose-left";
    if (w.oneIn(2))
      options += "cyclic-group=" + QString::number(w.oneOf({1, 2, 4}));
    QString shape = Writer::format("tile={},{} workgroup-size={},{}", tileSize(), tileSize(),
                                   threads(), threads());
    // Tiles that divide among the threads take the fast paths.
    if (w.oneIn(3))
      shape = Writer::format("tile={},{} workgroup-size=4,4", w.oneOf({8, 16, 32}),
                             w.oneOf({8, 16, 32}));
    QStringList passes{"map-to-workgroups{" + shape + "}",
                       "tile-and-promote{" + options.join(' ') + "}"};
    if (!w.oneIn(3))
      passes += w.oneOf<QString>({"register-tiles", "register-tiles{unroll}"});
    if (!w.oneIn(3))
      passes += "prefetch-tiles";
    return passes + finishingPasses(w);
  }

  Writer w;
  bool isForXeGpu;
  QString element;
  QList<int> batch;
  QList<Buffer> parameters;
};

} // namespace

Program generateMatmuls(unsigned seed) { return MatmulWriter(seed, false).write(); }

Program generateShortMatmuls(unsigned seed) { return MatmulWriter(seed, true).write(); }

} // namespace passlight::test
