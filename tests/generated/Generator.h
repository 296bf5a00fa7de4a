#pragma once

// Small programs, made from a seed, each with a pipeline that has work to do on it.

#include <QMetaType>
#include <QStringList>

#include <random>

namespace passlight::test {

/// Random choices, and the text made from them.
class Writer {
public:
  explicit Writer(unsigned seed) : random(seed) {}

  /// Not std's distributions, which differ from one library to the next.
  int between(int least, int most) {
    return least + static_cast<int>(random() % (most - least + 1));
  }
  bool oneIn(int count) { return between(1, count) == 1; }

  template <typename Item>
  Item oneOf(const QList<Item> &items) {
    return items[between(0, static_cast<int>(items.size()) - 1)];
  }
  template <typename Item>
  Item oneOf(std::initializer_list<Item> items) {
    return oneOf(QList<Item>(items));
  }

  /// Each `{}` in the pattern takes the next argument.
  template <typename... Arguments>
  static QString format(QString pattern, const Arguments &...arguments) {
    qsizetype at = 0;
    auto fill = [&](const QString &text) {
      at = pattern.indexOf("{}", at);
      pattern.replace(at, 2, text);
      at += text.size();
    };
    (fill(QString("%1").arg(arguments)), ...);
    return pattern;
  }

  template <typename... Arguments>
  void line(const QString &pattern, const Arguments &...arguments) {
    text += (sizeof...(arguments) ? format(pattern, arguments...) : pattern) + '\n';
  }

  /// Writes an op with one result, and gives its name.
  template <typename... Arguments>
  QString define(const QString &pattern, const Arguments &...arguments) {
    QString name = newName();
    text += name + " = ";
    line(pattern, arguments...);
    return name;
  }

  QString newName() { return "%v" + QString::number(++names); }
  QString index(int value) { return define("arith.constant {} : index", value); }
  QString number(int value) { return define("arith.constant {} : i32", value); }

  QString text;

private:
  std::mt19937 random;
  int names = 0;
};

struct Buffer {
  QString name;
  QList<int> shape;
  QString element = "i32";
  /// Empty for the default layout.
  QList<int> strides;
  int offset = 0;
  bool isDynamic = false;

  QString type() const;
};

struct Program {
  /// The text has a @main that takes the `arguments`, whose contents are generated and compared.
  QString text;
  QStringList passes;
  QList<Buffer> arguments;
  /// For a program with OpenACC, this is a twin that computes the same in plain loops.
  QString withoutDirectives;
};

/// A strided part of the buffer, which must have room for it.
Buffer viewOf(Writer &w, const Buffer &buffer, const QList<int> &shape);
/// The same buffer, with dynamic sizes in its type, and a dynamic layout if it has one.
Buffer withDynamicType(Writer &w, const Buffer &buffer);
/// "%a: memref<8xi32>, %b: ...".
QString parametersFor(const QList<Buffer> &buffers);

/// From insert-gpu-allocs to propagate-abi-knowledge.
QStringList finishingPasses(Writer &w);

Program generateAffineNests(unsigned seed);
Program generateAliases(unsigned seed);
Program generateMatmuls(unsigned seed);
/// These are matmuls of f16 and bf16, which go through matmul-to-xegpu.
Program generateShortMatmuls(unsigned seed);
Program generateXeGpuKernels(unsigned seed);
Program generateLaunches(unsigned seed);
Program generateOpenAcc(unsigned seed);
/// A network has tensors for arguments and results, and no passes of its own.
Program generateNetwork(unsigned seed);

using Generate = Program (*)(unsigned seed);

/// How many programs of each kind a test tries, which PASSLIGHT_PROGRAMS may change.
int programCount();
/// The seed of the first program, which PASSLIGHT_SEED may change.
unsigned firstSeed();

} // namespace passlight::test

Q_DECLARE_METATYPE(passlight::test::Generate)
