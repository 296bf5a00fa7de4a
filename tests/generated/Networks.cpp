// Small networks on tensors, as importers write them: convolutions, matmuls, poolings and
// reductions between elementwise ops, pads, reshapes and transposes. Layers branch, join and share
// their inits.

#include "tests/generated/Generator.h"

#include <QMap>
#include <numeric>

namespace passlight::test {
namespace {

using Shape = QList<int>;

struct Tensor {
  QString name;
  Shape shape;
};

template <typename Items>
QString listOf(const Items &items, const QString &prefix = {}) {
  QStringList parts;
  for (const auto &item : items)
    parts += prefix + QString("%1").arg(item);
  return parts.join(", ");
}

Shape upTo(qsizetype count) {
  Shape numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

Shape picked(const Shape &shape, const Shape &dimensions) {
  Shape sizes;
  for (int dimension : dimensions)
    sizes += shape[dimension];
  return sizes;
}

int elementsIn(const Shape &shape) {
  return std::reduce(shape.begin(), shape.end(), 1, std::multiplies());
}

class NetworkWriter {
public:
  explicit NetworkWriter(unsigned seed) : w(seed) {}

  Program write() {
    element = w.oneOf<QString>({"f32", "f32", "f32", "i32", "i32", "i32", "f16", "bf16"});
    isFloat = element != "i32";
    Shape shape = w.oneOf<Shape>({{w.between(1, 2), size(), size(), size()},
                                  {1, size(), size(), size()},
                                  {w.between(1, 3), size(), size()},
                                  {size(), w.between(1, 150)},
                                  {w.between(1, 3), w.between(100, 3000)}});
    made += argument(shape);
    for (int layers = w.between(2, 7); layers > 0; --layers)
      if (Tensor next = layer(w.oneIn(5) ? w.oneOf(made) : made.last());
          elementsIn(next.shape) < 20'000)
        made += next;
    QList<Tensor> results{made.last()};
    if (w.oneIn(3))
      results += w.oneOf(made);
    return {Writer::format("func.func @main({}) -> ({}) {\n{}return {}\n}\n{}",
                           parameters.join(", "), typesOf(results), w.text, operandsOf(results),
                           functions)};
  }

private:
  int size() { return w.oneIn(3) ? w.oneOf({1, 4, 8, 16}) : w.between(2, 13); }

  QString typeOf(const Shape &shape) const {
    return "tensor<" + listOf(shape).replace(", ", "x") + (shape.isEmpty() ? "" : "x") + element +
           '>';
  }

  QString typesOf(const QList<Tensor> &tensors) const {
    QStringList types;
    for (const Tensor &tensor : tensors)
      types += typeOf(tensor.shape);
    return types.join(", ");
  }

  QString operandsOf(const QList<Tensor> &tensors) const {
    QStringList names;
    for (const Tensor &tensor : tensors)
      names += tensor.name;
    return names.join(", ") + " : " + typesOf(tensors);
  }

  QString literal(int value) const { return QString::number(value) + (isFloat ? ".0" : ""); }
  QString scalar(int value) { return w.define("arith.constant {} : {}", literal(value), element); }

  QString arithmetic(const QString &name) const {
    return "arith." + (name.startsWith('m') && name != "mul" ? name + (isFloat ? "imumf" : "si")
                                                             : name + (isFloat ? "f" : "i"));
  }

  Tensor argument(const Shape &shape) {
    Tensor tensor{w.newName(), shape};
    parameters += tensor.name + ": " + typeOf(shape);
    return tensor;
  }

  Tensor weight(const Shape &shape) {
    if (w.oneIn(2))
      return argument(shape);
    QString value = w.oneIn(4) ? "dense<" + literal(2) + '>' : "dense_resource<__elided__>";
    return {w.define("arith.constant {} : {}", value, typeOf(shape)), shape};
  }

  Tensor empty(const Shape &shape) {
    QString &shared = empties[shape];
    if (shared.isEmpty() || w.oneIn(2))
      shared = w.define("tensor.empty() : {}", typeOf(shape));
    return {shared, shape};
  }

  /// Writes a linalg op whose result type follows an arrow.
  Tensor named(const QString &op, const QList<Tensor> &inputs, const Tensor &init) {
    return {w.define("linalg.{} ins({}) outs({}) -> {}", op, operandsOf(inputs), operandsOf({init}),
                     typeOf(init.shape)),
            init.shape};
  }

  Tensor start(const Shape &shape) {
    if (w.oneIn(3))
      return w.oneIn(2) || shape.isEmpty() ? weight(shape) : broadcast(shape);
    QString &shared = fills[shape];
    if (shared.isEmpty() || w.oneIn(2))
      shared = w.define("linalg.fill ins({} : {}) outs({}) -> {}", scalar(w.between(0, 1)), element,
                        operandsOf({empty(shape)}), typeOf(shape));
    return {shared, shape};
  }

  Shape someOf(qsizetype rank) {
    Shape dimensions = upTo(rank);
    dimensions.removeIf([&](int) { return w.oneIn(2); });
    return dimensions.isEmpty() ? Shape{w.between(0, static_cast<int>(rank) - 1)} : dimensions;
  }

  static Shape othersThan(const Shape &dimensions, qsizetype rank) {
    Shape others = upTo(rank);
    others.removeIf([&](int dimension) { return dimensions.contains(dimension); });
    return others;
  }

  Tensor broadcast(const Shape &shape, const Tensor &source, const Shape &added) {
    return {w.define("linalg.broadcast ins({}) outs({}) dimensions = [{}]", operandsOf({source}),
                     operandsOf({empty(shape)}), listOf(added)),
            shape};
  }

  Tensor broadcast(const Shape &shape) {
    Shape added = someOf(shape.size());
    return broadcast(shape, weight(picked(shape, othersThan(added, shape.size()))), added);
  }

  Tensor combine(const Tensor &x, const Tensor &y) {
    QString name = w.oneOf<QString>({"add", "sub", "mul", "max"});
    if (w.oneIn(2))
      return named(name, {x, y}, w.oneIn(4) ? x : empty(x.shape));
    return {w.define("{} {}, {} : {}", arithmetic(name), x.name, y.name, typeOf(x.shape)), x.shape};
  }

  Tensor elementwise(const Tensor &x) {
    QList<Tensor> alike = made;
    alike.removeIf([&](const Tensor &other) { return other.shape != x.shape; });
    if (isFloat && w.oneIn(4))
      return {w.define("math.tanh {} : {}", x.name, typeOf(x.shape)), x.shape};
    return combine(x, w.oneIn(2) && !x.shape.isEmpty() ? broadcast(x.shape)
                      : w.oneIn(2) && !alike.isEmpty() ? w.oneOf(alike)
                                                       : weight(x.shape));
  }

  Tensor transpose(const Tensor &x) {
    Shape order = upTo(x.shape.size());
    std::rotate(order.begin() + (order.size() > 2 && w.oneIn(2)), order.end() - 1, order.end());
    Shape shape = picked(x.shape, order);
    return {w.define("linalg.transpose ins({}) outs({}) permutation = [{}]", operandsOf({x}),
                     operandsOf({empty(shape)}), listOf(order)),
            shape};
  }

  Tensor reshape(const Tensor &x) {
    bool splits = x.shape.size() < 2 || (x.shape.size() < 4 && w.oneIn(2));
    int at = w.between(0, static_cast<int>(x.shape.size()) - 2 + splits);
    Shape shape = x.shape;
    if (splits) {
      shape.insert(at, shape[at] % 2 == 0 ? 2 : 1);
      shape[at + 1] /= shape[at];
    } else {
      shape[at] *= x.shape[at + 1];
      shape.removeAt(at + 1);
    }
    QStringList groups;
    for (int group : upTo(std::min(shape.size(), x.shape.size())))
      groups += '[' +
                (group == at ? listOf(Shape{at, at + 1}) : QString::number(group + (group > at))) +
                ']';
    return {w.define("tensor.{}_shape {} [{}] {} : {} into {}", splits ? "expand" : "collapse",
                     x.name, groups.join(", "),
                     splits ? "output_shape [" + listOf(shape) + ']' : "", typeOf(x.shape),
                     typeOf(shape)),
            shape};
  }

  Tensor pad(const Tensor &x, const Shape &dimensions) {
    Shape low(x.shape.size(), 0);
    Shape high = low;
    Shape shape = x.shape;
    for (int at : dimensions)
      shape[at] += (low[at] = w.between(0, 2)) + (high[at] = w.between(0, 2));
    QStringList indices;
    for (qsizetype count = shape.size(); count > 0; --count)
      indices += w.newName() + ": index";
    return {
        w.define("tensor.pad {} low[{}] high[{}] {\n^bb0({}):\ntensor.yield {} : {}\n} : {} to {}",
                 x.name, listOf(low), listOf(high), indices.join(", "), scalar(w.between(0, 1)),
                 element, typeOf(x.shape), typeOf(shape)),
        shape};
  }

  /// Writes a convolution or a pooling of an image of rank 4.
  Tensor slideWindow(Tensor x) {
    QString op = w.oneOf<QString>({"conv_2d_nhwc_hwcf", "conv_2d_nhwc_fhwc", "conv_2d_nchw_fchw",
                                   "conv_2d_nchw_fchw", "depthwise_conv_2d_nhwc_hwc",
                                   "pooling_nhwc_max", "pooling_nchw_sum"});
    int channels = op.contains("nchw") ? 1 : 3;
    Shape plane = channels == 1 ? Shape{2, 3} : Shape{1, 2};
    x = w.oneIn(2) ? pad(x, plane) : x;
    int stride = w.oneOf({1, 1, 2});
    int dilation = w.oneOf({1, 1, 2});
    int side = w.oneOf({1, 2, 3, 3});
    Shape shape = x.shape;
    Shape window;
    for (int at : plane) {
      window += std::min(side, (shape[at] - 1) / dilation + 1);
      shape[at] = (shape[at] - 1 - (window.last() - 1) * dilation) / stride + 1;
    }
    Shape depth{x.shape[channels]};
    Shape outputs{op.startsWith("conv") ? shape[channels] = w.oneOf({size(), 70}) : 0};
    Tensor filter = op.startsWith("pool") ? empty(window)
                    : op.endsWith("hwcf") ? weight(window + depth + outputs)
                    : op.endsWith("fhwc") ? weight(outputs + window + depth)
                    : op.endsWith("fchw") ? weight(outputs + depth + window)
                                          : weight(window + depth);
    return named(
        Writer::format(
            "{} {strides = dense<{}> : tensor<2xi64>, dilations = dense<{}> : tensor<2xi64>}", op,
            stride, dilation),
        {x, filter}, start(shape));
  }

  Tensor multiply(const Tensor &x) {
    Shape batch = x.shape.first(std::max<qsizetype>(x.shape.size() - 2, 0));
    Shape shape = x.shape;
    shape.last() = w.oneOf({1, size(), size(), 70});
    QString op = x.shape.size() == 1 ? "vecmat" : batch.isEmpty() ? "matmul" : "batch_matmul";
    return named(op, {x, weight(batch + Shape{x.shape.last(), shape.last()})}, start(shape));
  }

  /// Often the result is spread over the input again, as a normalization does.
  Tensor reduce(const Tensor &x) {
    Shape dimensions = someOf(x.shape.size());
    Shape shape = picked(x.shape, othersThan(dimensions, x.shape.size()));
    Tensor reduced{w.define("linalg.reduce { {} } ins({}) outs({}) dimensions = [{}]",
                            arithmetic(w.oneOf<QString>({"add", "add", "max", "min", "sub"})),
                            operandsOf({x}), operandsOf({start(shape)}), listOf(dimensions)),
                   shape};
    return w.oneIn(2) ? reduced : combine(x, broadcast(x.shape, reduced, dimensions));
  }

  /// The index is an element of the network's type, so it has to be one that the type holds.
  Tensor findBest(const Tensor &x) {
    int axis = w.between(0, static_cast<int>(x.shape.size()) - 1);
    Shape kept = othersThan({axis}, x.shape.size());
    Shape shape = picked(x.shape, kept);
    QString loops = listOf(upTo(x.shape.size()), "d");
    QString output = Writer::format("affine_map<({}) -> ({})>", loops, listOf(kept, "d"));
    QStringList iterators(x.shape.size(), "\"parallel\"");
    iterators[axis] = "\"reduction\"";
    bool isMax = w.oneIn(2);
    QString predicate = (isFloat ? w.oneOf<QString>({"cmpf o", "cmpf u"}) : "cmpi s") +
                        (isMax ? "g" : "l") + w.oneOf<QString>({"t", "e"});
    QString best = w.oneIn(2) ? "arith.select %wins," : arithmetic(isMax ? "max" : "min");
    QString results = w.newName();
    QList<Tensor> inits{start(shape), start(shape)};
    w.line(QString(R"({}:2 = linalg.generic {indexing_maps = [affine_map<({}) -> ({})>, {}, {}],
        iterator_types = [{}]} ins({}) outs({}) {
      ^bb0(%x: T, %best: T, %at: T):
        %index = linalg.index {} : index
        %whole = {} : index to i32
        %position = {}
        %wins = arith.{}, %x, %best : T
        %new = {} %x, %best : T
        %where = arith.select %wins, %position, %at : T
        linalg.yield %new, %where : T, T
      } -> ({}))")
               .replace('T', element),
           results, loops, loops, output, output, iterators.join(", "), operandsOf({x}),
           operandsOf(inits), axis, "arith.index_cast %index",
           isFloat ? "arith.sitofp %whole : i32 to " + element : "arith.addi %whole, %whole : i32",
           predicate, best, typesOf(inits));
    return combine({results + "#0", shape}, {results + "#1", shape});
  }

  Tensor softmax(const Tensor &x) {
    return named(
        Writer::format("softmax dimension({})", w.between(0, static_cast<int>(x.shape.size()) - 1)),
        {x}, empty(x.shape));
  }

  Tensor concatenate(const Tensor &x) {
    int axis = w.between(0, static_cast<int>(x.shape.size()) - 1);
    Tensor other = elementwise(x);
    Shape shape = x.shape;
    shape[axis] *= 2;
    return {w.define("tensor.concat dim({}) {}, {} : ({}) -> {}", axis, x.name, other.name,
                     typesOf({x, other}), typeOf(shape)),
            shape};
  }

  Tensor slice(const Tensor &x) {
    Shape offsets;
    Shape shape;
    for (int extent : x.shape) {
      offsets += w.between(0, extent / 3);
      shape += extent - offsets.last();
    }
    return {w.define("tensor.extract_slice {}[{}] [{}] [{}] : {} to {}", x.name, listOf(offsets),
                     listOf(shape), listOf(Shape(shape.size(), 1)), typeOf(x.shape), typeOf(shape)),
            shape};
  }

  /// Nothing that a loop's body makes may be used after it.
  Tensor repeat(const Tensor &x) {
    Tensor carried{w.newName(), x.shape};
    Tensor result{w.define("scf.for {} = {} to {} step {} iter_args({} = {}) -> {} {", w.newName(),
                           w.index(0), w.index(w.between(0, 3)), w.index(1), carried.name, x.name,
                           typeOf(x.shape)),
                  x.shape};
    auto outer = std::tuple(made, empties, fills);
    made += carried;
    w.line("scf.yield {}\n}", operandsOf({elementwise(elementwise(carried))}));
    std::tie(made, empties, fills) = outer;
    return result;
  }

  Tensor callRelu(const Tensor &x) {
    QString name = w.newName().mid(1);
    functions +=
        QString("func.func private @%1(%x: %2) -> %2 {\n%zero = arith.constant dense<%3> : %2\n"
                "%y = %4 %x, %zero : %2\nreturn %y : %2\n}\n")
            .arg(name, typeOf(x.shape), literal(0), arithmetic("max"));
    return {w.define("call @{}({}) : ({}) -> {}", name, x.name, typeOf(x.shape), typeOf(x.shape)),
            x.shape};
  }

  Tensor layer(const Tensor &x) {
    if (x.shape.isEmpty())
      return elementwise(x);
    if (x.shape.size() == 4 ? w.oneIn(2) : w.oneIn(4)) {
      Tensor product = x.shape.size() == 4 ? slideWindow(x) : multiply(x);
      return w.oneIn(3) ? product : elementwise(product);
    }
    switch (w.between(0, 12)) {
    case 0:
      return transpose(x);
    case 1:
      return reshape(x);
    case 2:
      return pad(x, someOf(x.shape.size()));
    case 3:
    case 4:
      return reduce(x);
    // Rounding could change which element is best, so floats come straight from an argument.
    case 5:
      return findBest(isFloat ? made.first() : x);
    case 6:
      return isFloat ? softmax(x) : reduce(x);
    case 7:
      return w.oneIn(2) ? concatenate(x) : slice(x);
    case 8:
      return w.oneIn(2) ? repeat(x) : callRelu(x);
    default:
      return elementwise(x);
    }
  }

  Writer w;
  QString element;
  bool isFloat = false;
  QStringList parameters;
  QString functions;
  QList<Tensor> made;
  /// The last tensor.empty and the last fill of each shape, which a later layer may share.
  QMap<Shape, QString> empties;
  QMap<Shape, QString> fills;
};

} // namespace

Program generateNetwork(unsigned seed) { return NetworkWriter(seed).write(); }

} // namespace passlight::test
