// OpenACC programs, each with a twin in plain loops. The reference for a check lowers OpenACC with
// the same passes, so the twin is what shows that the clauses are understood.

#include "tests/generated/Generator.h"

namespace passlight::test {
namespace {

constexpr int gridRows = 10;
constexpr int gridColumns = 36;
constexpr QLatin1String gridType("memref<10x36xi32>");
constexpr QLatin1String cellType("memref<i32>");

constexpr const char *recipes = R"(
acc.routine @mix_seq func(@mix) seq
acc.private.recipe @own : memref<i32> init {
^bb0(%original: memref<i32>):
  %own = memref.alloca() : memref<i32>
  acc.yield %own : memref<i32>
}
acc.private.recipe @seven : memref<i32> init {
^bb0(%original: memref<i32>):
  %seven = arith.constant 7 : i32
  %own = memref.alloca() : memref<i32>
  memref.store %seven, %own[] : memref<i32>
  acc.yield %own : memref<i32>
}
acc.firstprivate.recipe @copy : memref<i32> init {
^bb0(%original: memref<i32>):
  %own = memref.alloca() : memref<i32>
  acc.yield %own : memref<i32>
} copy {
^bb0(%original: memref<i32>, %own: memref<i32>):
  %value = memref.load %original[] : memref<i32>
  memref.store %value, %own[] : memref<i32>
  acc.terminator
}
acc.reduction.recipe @add : memref<i32> reduction_operator <add> init {
^bb0(%original: memref<i32>):
  %zero = arith.constant 0 : i32
  %own = memref.alloca() : memref<i32>
  memref.store %zero, %own[] : memref<i32>
  acc.yield %own : memref<i32>
} combiner {
^bb0(%left: memref<i32>, %right: memref<i32>):
  linalg.add ins(%left, %right : memref<i32>, memref<i32>) outs(%left : memref<i32>)
  acc.yield %left : memref<i32>
}
acc.reduction.recipe @add_value : i32 reduction_operator <add> init {
^bb0(%original: i32):
  %zero = arith.constant 0 : i32
  acc.yield %zero : i32
} combiner {
^bb0(%left: i32, %right: i32):
  %sum = arith.addi %left, %right : i32
  acc.yield %sum : i32
}
)";

/// Makes the same choices with and without directives.
class AccWriter {
public:
  AccWriter(unsigned seed, bool hasDirectives) : w(seed), hasDirectives(hasDirectives) {}

  static QList<Buffer> arguments() {
    QList<int> shape{gridRows, gridColumns};
    return {{"%a", shape}, {"%b", shape}, {"%sum", {}}, {"%count", {}}, {"%scalar", {}}};
  }

  QString write() {
    directive(recipes);
    writeRoutines();
    w.line("func.func @main({}) {", parametersFor(arguments()));
    w.line("%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index");
    w.line("%scratch = memref.alloca() : {}", cellType);
    for (int count = w.between(1, 2); count > 0; --count)
      w.oneIn(2) ? writeDataRegion() : writeConstruct();
    w.line("return\n}");
    return w.text;
  }

private:
  /// What a construct decides for the loops in it.
  struct Construct {
    /// The construct has a reduction of %sum.
    bool reduces = false;
    bool countsAtomically = false;
    /// A loop's reduction clause that stands before the construct, if any.
    QString earlyReduction;
    QString bias;
  };

  struct Loop {
    QStringList indices;
    QString end;
  };

  static QString typeOf(const QString &variable) {
    return variable == "%a" || variable == "%b" ? gridType : cellType;
  }

  template <typename... Arguments>
  void directive(const QString &pattern, const Arguments &...arguments) {
    if (hasDirectives)
      w.line(pattern, arguments...);
  }

  QString clause(const QString &kind, const QString &variable, const QString &rest = {}) {
    QString name = w.newName();
    directive("{} = acc.{} varPtr({} : {}) {} -> {}", name, kind, variable, typeOf(variable), rest,
              typeOf(variable));
    return name;
  }

  QString reductionOf(const QString &variable) {
    return clause("reduction", variable, w.oneIn(2) ? "recipe(@add)" : "recipe(@add_value)");
  }

  static QString listed(const QString &keyword, const QString &operand) {
    return Writer::format(" {}({} : {})", keyword, operand, cellType);
  }

  void copyOut(const QString &verb, const QString &device, const QString &host) {
    directive("acc.{} accPtr({} : {}) to varPtr({} : {})", verb, device, typeOf(host), host,
              typeOf(host));
  }

  QString load(const QString &cell) { return w.define("memref.load {}[] : {}", cell, cellType); }

  void store(const QString &value, const QString &cell) {
    w.line("memref.store {}, {}[] : {}", value, cell, cellType);
  }

  void addTo(const QString &cell, const QString &term) {
    store(w.define("arith.addi {}, {} : i32", load(cell), term), cell);
  }

  void addAtomically(const QString &cell, const QString &term) {
    QString old = w.newName();
    QString sum = w.newName();
    if (hasDirectives)
      w.line("acc.atomic.update {} : {} {\n^bb0({}: i32):", cell, cellType, old);
    else
      w.line("{} = memref.load {}[] : {}", old, cell, cellType);
    w.line("{} = arith.addi {}, {} : i32", sum, old, term);
    if (hasDirectives)
      w.line("acc.yield {} : i32\n}", sum);
    else
      store(sum, cell);
  }

  void writeRoutines() {
    w.line(R"(func.func private @mix(%x: i32, %y: i32) -> i32 {} {
  %twice = arith.addi %x, %x : i32
  %mixed = arith.xori %twice, %y : i32
  return %mixed : i32
}
func.func private @mix_twice(%x: i32, %y: i32) -> i32 {
  %once = func.call @mix(%x, %y) : (i32, i32) -> i32
  %again = func.call @mix(%once, %x) : (i32, i32) -> i32
  return %again : i32
}
func.func private @tally(%total: memref<i32>, %term: i32) {)",
           hasDirectives ? "attributes {acc.routine_info = #acc.routine_info<[@mix_seq]>}" : "");
    addAtomically("%total", "%term");
    w.line("return\n}");
  }

  void writeDataRegion() {
    QString variable = w.oneOf({"%a", "%b", "%a", "%b", "%sum", "%sum", "%scalar"});
    QString device = clause("copyin", variable);
    directive("acc.data dataOperands({} : {}) {", device, typeOf(variable));
    inDataRegions += variable;
    bool loops = w.oneIn(2);
    if (loops)
      w.line("scf.for {} = %c0 to {} step %c1 {", w.newName(), w.index(2));
    writeConstruct();
    if (typeOf(variable) == gridType && w.oneIn(2))
      writeHostUpdate(variable);
    if (w.oneIn(3))
      w.oneIn(2) ? writeDataRegion() : writeConstruct();
    if (loops)
      w.line("}");
    inDataRegions.removeLast();
    directive("acc.terminator\n}");
    copyOut("copyout", device, variable);
  }

  void writeHostUpdate(const QString &grid) {
    QString device = clause("getdeviceptr", grid);
    directive("acc.update dataOperands({} : {})", device, gridType);
    copyOut("update_host", device, grid);
    QString old = w.define("memref.load {}[%c1, %c1] : {}", grid, gridType);
    w.line("memref.store {}, {}[%c0, %c1] : {}", old, grid, gridType);
    directive("acc.update dataOperands({} : {})", clause("update_device", grid), gridType);
  }

  /// Adds a clause for %scalar, or none. Returns the name under which the construct uses it, which
  /// in the twin is a copy wherever OpenACC makes it private.
  QString chooseScalar(const QString &kind, QString &clauses, QStringList &copied) {
    bool isShared = kind == "kernels" || inDataRegions.contains("%scalar");
    int choice = w.between(0, 4);
    if (choice == 0)
      copied += "%scalar";
    if (choice == 0 || isShared)
      return "%scalar";
    if (choice == 1)
      clauses += listed("private", clause("private", "%scalar", "recipe(@seven)"));
    else if (choice == 2)
      clauses += listed("firstprivate", clause("firstprivate", "%scalar", "recipe(@copy)"));
    QString copy = w.newName();
    QString initial = choice == 1 ? w.number(7) : load("%scalar");
    if (hasDirectives)
      return "%scalar";
    w.line("{} = memref.alloca() : {}", copy, cellType);
    store(initial, copy);
    return copy;
  }

  void writeConstruct() {
    QString kind = w.oneOf({"parallel", "parallel", "parallel", "kernels", "serial"});
    QString clauses;
    QStringList copied;
    QStringList operands;
    QStringList types;
    if (QString grid = w.oneOf({"%a", "%b"}); inDataRegions.contains(grid) && w.oneIn(2)) {
      operands += clause("present", grid);
      types += gridType;
    } else if (w.oneIn(2)) {
      copied += grid;
    }
    Construct construct{.reduces = kind != "kernels" && w.oneIn(3), .countsAtomically = w.oneIn(4)};
    if (construct.countsAtomically)
      copied += "%count";
    if (construct.reduces)
      clauses += listed("reduction", reductionOf("%sum"));
    if (w.oneIn(3))
      construct.earlyReduction = reductionOf("%sum");
    QString scalar = chooseScalar(kind, clauses, copied);
    for (const QString &variable : copied) {
      operands += clause("copyin", variable);
      types += typeOf(variable);
    }
    if (!operands.isEmpty())
      clauses += Writer::format(" dataOperands({} : {})", operands.join(", "), types.join(", "));
    if (w.oneIn(25))
      clauses +=
          Writer::format(" if({})", w.define("arith.constant {}", w.oneOf({"true", "false"})));
    directive("acc.{}{} {", kind, clauses);
    for (int count = w.oneOf({1, 1, 2}); count > 0; --count)
      writeStep(construct, scalar);
    directive(kind == "kernels" ? "acc.terminator\n}" : "acc.yield\n}");
    operands = operands.last(copied.size());
    for (qsizetype at = 0; at < copied.size(); ++at)
      copyOut("copyout", operands[at], copied[at]);
  }

  void writeStep(Construct construct, const QString &scalar) {
    if (w.oneIn(3))
      addTo(scalar, w.number(5));
    construct.bias = w.oneIn(2) ? load(scalar) : w.number(7);
    bool repeats = w.oneIn(5);
    if (repeats)
      w.line("scf.for {} = %c0 to {} step %c1 {", w.newName(), w.index(2));
    writeNest(construct);
    if (repeats)
      w.line("}");
  }

  /// Opens one loop over as many dimensions as there are sizes. Its indices stay off both edges.
  Loop openLoop(const QString &clauses, const QList<int> &sizes, bool isIndependent) {
    QStringList positions, lower, upper, steps, inclusive, types;
    Loop loop;
    for (int size : sizes) {
      int step = w.oneOf({1, 1, 1, 1, 2, -1, -3});
      int most = (size - 3) / std::abs(step) + 1;
      int count = w.oneIn(4) ? w.between(0, most) : most;
      int first = step > 0 ? 1 : size - 2;
      bool isInclusive = w.oneIn(2);
      positions += w.newName();
      lower += w.number(first);
      upper += w.number(first + (count - isInclusive) * step);
      steps += w.number(step);
      inclusive += isInclusive ? "true" : "false";
      types += "i32";
      QString head = Writer::format("scf.for {}_n = {} to {} step {} : i32 {", positions.last(),
                                    w.number(0), w.number(count), w.number(1));
      if (hasDirectives)
        continue;
      w.line(head);
      w.line("{}_far = arith.muli {}_n, {} : i32", positions.last(), positions.last(),
             steps.last());
      w.line("{} = arith.addi {}_far, {} : i32", positions.last(), positions.last(), lower.last());
      loop.end += '}';
    }
    QString each = types.join(", ");
    directive("acc.loop{} control({} : i32) = ({} : {}) to ({} : {}) step ({} : {}) {", clauses,
              positions.join(" : i32, "), lower.join(", "), each, upper.join(", "), each,
              steps.join(", "), each);
    if (hasDirectives)
      loop.end =
          Writer::format("acc.yield\n} attributes {inclusiveUpperbound = array<i1: {}>, {} = "
                         "[#acc.device_type<none>]}",
                         inclusive.join(", "), isIndependent ? "independent" : "seq");
    for (const QString &position : positions)
      loop.indices += w.define("arith.index_cast {} : i32 to index", position);
    return loop;
  }

  QString shifted(const QString &index, int by) {
    return w.define("arith.addi {}, {} : index", index, w.index(by));
  }

  void writeNest(const Construct &construct) {
    enum Shape : uint8_t { Collapsed, Nested, SequentialRows, SequentialColumns, RowSums };
    auto shape = static_cast<Shape>(w.between(Collapsed, RowSums));
    bool ownsSum = !construct.earlyReduction.isEmpty() || w.oneIn(3);
    QString sum = "%sum";
    QString clauses;
    if (ownsSum) {
      QString own =
          construct.earlyReduction.isEmpty() ? reductionOf("%sum") : construct.earlyReduction;
      clauses += listed("reduction", own);
      sum = w.oneIn(2) && hasDirectives ? own : sum;
    }
    bool startsAtSeven = w.oneIn(3);
    QString recipe = startsAtSeven ? "recipe(@seven)" : "recipe(@own)";
    auto privateScratch = [&] { return listed("private", clause("private", "%scratch", recipe)); };
    if (shape == Collapsed || shape == RowSums)
      clauses += privateScratch();
    Loop outer = shape == Collapsed ? openLoop(clauses, {gridRows, gridColumns}, true)
                                    : openLoop(clauses, {gridRows}, shape != SequentialRows);
    Loop inner;
    bool adds = ownsSum || construct.reduces;
    if (shape == RowSums) {
      store(construct.bias, "%scratch");
      inner = openLoop(listed("reduction", reductionOf("%scratch")), {gridColumns}, true);
    } else if (shape != Collapsed) {
      inner = openLoop(privateScratch(), {gridColumns}, shape != SequentialColumns);
    }
    QStringList at = outer.indices + inner.indices;
    QString from = shape == SequentialRows      ? shifted(at[0], -1) + ", " + shifted(at[1], 1)
                   : shape == SequentialColumns ? at[0] + ", " + shifted(at[1], -1)
                                                : at.join(", ");
    QString value = w.define("memref.load {}[{}] : {}", w.oneOf({"%a", "%b"}), from, gridType);
    if (shape == RowSums) {
      addTo("%scratch", value);
      w.line(std::exchange(inner.end, {}));
      value = load("%scratch");
      at[1] = "%c0";
    } else {
      value = throughScratch(value, startsAtSeven);
    }
    value = w.define("func.call @{}({}, {}) : (i32, i32) -> i32", w.oneOf({"mix", "mix_twice"}),
                     value, construct.bias);
    w.line("memref.store {}, {}[{}] : {}", value, w.oneOf({"%a", "%b"}), at.join(", "), gridType);
    if (adds)
      addTo(sum, value);
    if (construct.countsAtomically && w.oneIn(3))
      addAtomically("%count", value);
    else if (construct.countsAtomically)
      w.line("func.call @tally(%count, {}) : ({}, i32) -> ()", value, cellType);
    w.line(inner.end + '\n' + outer.end);
  }

  /// The private %scratch is either written before it is read, or only read for its initial value.
  QString throughScratch(const QString &value, bool startsAtSeven) {
    QString seven = w.number(7);
    if (!startsAtSeven || !hasDirectives)
      store(startsAtSeven ? seven : value, "%scratch");
    return w.define("arith.addi {}, {} : i32", value, load("%scratch"));
  }

  Writer w;
  bool hasDirectives;
  /// The variables of the data constructs around the present place.
  QStringList inDataRegions;
};

} // namespace

Program generateOpenAcc(unsigned seed) {
  Writer w(seed);
  QStringList passes{"acc-implicit-routine", "acc-routine-to-gpu-func", "acc-to-gpu-launch"};
  if (!w.oneIn(3))
    passes.insert(1, "acc-routine-lowering");
  return {AccWriter(seed, true).write(), passes + finishingPasses(w), AccWriter::arguments(),
          AccWriter(seed, false).write()};
}

} // namespace passlight::test
