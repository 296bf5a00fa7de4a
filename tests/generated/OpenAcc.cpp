// OpenACC programs, each beside a twin in plain loops. Stage 0 runs through the same passes, so the
// twin is what shows that the clauses are understood.

#include "tests/generated/Generator.h"

namespace passlight::test {
namespace {

constexpr int arrayLength = 40;
constexpr QLatin1String arrayType("memref<40xi32>");
constexpr QLatin1String cellType("memref<i32>");

/// Makes the same choices with and without directives.
class AccWriter {
public:
  AccWriter(unsigned seed, bool hasDirectives) : w(seed), hasDirectives(hasDirectives) {}

  QString write(const QString &name) {
    w.line("func.func private @{}(%a: {}, %b: {}, %sum: {}) {", name, arrayType, arrayType,
           cellType);
    w.line("%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index");
    w.line("%scratch = memref.alloca() : {}", cellType);
    for (int count = w.between(1, 3); count > 0; --count)
      w.oneIn(2) ? writeDataRegion() : writeConstruct();
    w.line("return\n}");
    return w.text;
  }

private:
  template <typename... Arguments>
  void directive(const QString &pattern, const Arguments &...arguments) {
    if (hasDirectives)
      w.line(pattern, arguments...);
  }

  QString clause(const QString &kind, const QString &variable, const QString &type,
                 const QString &rest = {}) {
    QString name = w.newName();
    directive("{} = acc.{} varPtr({} : {}) {} -> {}", name, kind, variable, type, rest, type);
    return name;
  }

  void copyOut(const QString &verb, const QString &device, const QString &host) {
    directive("acc.{} accPtr({} : {}) to varPtr({} : {})", verb, device, arrayType, host,
              arrayType);
  }

  void writeDataRegion() {
    QString array = w.oneOf({"%a", "%b"});
    QString device = clause("copyin", array, arrayType);
    directive("acc.data dataOperands({} : {}) {", device, arrayType);
    bool loops = w.oneIn(2);
    if (loops)
      w.line("scf.for {} = %c0 to {} step %c1 {", w.newName(), w.index(2));
    writeConstruct();
    if (w.oneIn(2))
      writeHostUpdate(array);
    if (w.oneIn(2))
      w.oneIn(3) ? writeDataRegion() : writeConstruct();
    if (loops)
      w.line("}");
    directive("acc.terminator\n}");
    copyOut("copyout", device, array);
  }

  void writeHostUpdate(const QString &array) {
    QString device = w.newName();
    directive("{} = acc.getdeviceptr varPtr({} : {}) -> {}", device, array, arrayType, arrayType);
    directive("acc.update dataOperands({} : {})", device, arrayType);
    copyOut("update_host", device, array);
    QString old = w.define("memref.load {}[%c1] : {}", array, arrayType);
    w.line("memref.store {}, {}[%c0] : {}", old, array, arrayType);
    directive("acc.update dataOperands({} : {})", clause("update_device", array, arrayType),
              arrayType);
  }

  void writeConstruct() {
    QString kind = w.oneOf({"parallel", "parallel", "kernels", "serial"});
    QString array = w.oneOf({"%a", "%b"});
    QStringList clauses;
    QString device;
    if (w.oneIn(2)) {
      device = clause("copyin", array, arrayType);
      clauses += Writer::format("dataOperands({} : {})", device, arrayType);
    }
    hasSum = kind != "kernels" && w.oneIn(2);
    if (hasSum)
      clauses += Writer::format("reduction({} : {})",
                                clause("reduction", "%sum", cellType, "recipe(@add)"), cellType);
    if (w.oneIn(10))
      clauses +=
          Writer::format("if({})", w.define("arith.constant {}", w.oneOf({"true", "false"})));
    directive("acc.{} {} {", kind, clauses.join(' '));
    for (int count = w.between(1, 2); count > 0; --count) {
      QString bias = w.oneIn(2) ? w.define("memref.load %a[%c1] : {}", arrayType) : w.number(7);
      bool repeats = w.oneIn(4);
      if (repeats)
        w.line("scf.for {} = %c0 to {} step %c1 {", w.newName(), w.index(2));
      writeLoop(bias);
      if (repeats)
        w.line("}");
    }
    directive(kind == "kernels" ? "acc.terminator\n}" : "acc.yield\n}");
    if (!device.isEmpty())
      copyOut("copyout", device, array);
  }

  /// Gives the index.
  QString openLoop(const QString &clauses, bool &isInclusive) {
    int step = w.oneOf({1, 1, 2, 3, -1, -2});
    int count = w.between(0, (arrayLength - 1) / std::abs(step));
    int first = step > 0 ? 0 : arrayLength - 1;
    isInclusive = w.oneIn(2);
    QString counter = w.newName();
    QString lower = w.number(first);
    QString upper = w.number(first + (count - isInclusive) * step);
    QString stride = w.number(step);
    QString trips = w.number(count);
    QString zero = w.number(0);
    QString one = w.number(1);
    QString position = w.newName();
    if (hasDirectives) {
      w.line("acc.loop {} control({} : i32) = ({} : i32) to ({} : i32) step ({} : i32) {", clauses,
             position, lower, upper, stride);
    } else {
      w.line("scf.for {} = {} to {} step {} : i32 {", counter, zero, trips, one);
      w.line("{}_far = arith.muli {}, {} : i32", position, counter, stride);
      w.line("{} = arith.addi {}_far, {} : i32", position, position, lower);
    }
    return w.define("arith.index_cast {} : i32 to index", position);
  }

  void writeLoop(const QString &bias) {
    bool isIndependent = !w.oneIn(4);
    bool ownsSum = w.oneIn(3);
    QString clauses = Writer::format(
        "private({} : {})", clause("private", "%scratch", cellType, "recipe(@own)"), cellType);
    if (ownsSum)
      clauses += Writer::format(" reduction({} : {})",
                                clause("reduction", "%sum", cellType, "recipe(@add)"), cellType);
    bool isInclusive = false;
    QString index = openLoop(clauses, isInclusive);
    QString target = w.oneOf({"%a", "%b"});
    QString value = w.define("memref.load {}[{}] : {}", w.oneOf({"%a", "%b"}),
                             isIndependent || w.oneIn(2) ? index : "%c1", arrayType);
    w.line("memref.store {}, %scratch[] : {}", value, cellType);
    value = w.define("func.call @{}({}, {}) : (i32, i32) -> i32", w.oneOf({"mix", "mix_twice"}),
                     w.define("memref.load %scratch[] : {}", cellType), bias);
    w.line("memref.store {}, {}[{}] : {}", value, target, index, arrayType);
    if (ownsSum || hasSum)
      w.line(
          "memref.store {}, %sum[] : {}",
          w.define("arith.addi {}, {} : i32", w.define("memref.load %sum[] : {}", cellType), value),
          cellType);
    w.line(!hasDirectives
               ? "}"
               : Writer::format("acc.yield\n} attributes {inclusiveUpperbound = array<i1: {}>, "
                                "{} = [#acc.device_type<none>]}",
                                isInclusive ? "true" : "false",
                                isIndependent ? "independent" : "seq"));
  }

  Writer w;
  bool hasDirectives;
  bool hasSum = false;
};

constexpr const char *frame = R"(
acc.routine @mix_seq func(@mix) seq
func.func private @mix(%x: i32, %y: i32) -> i32 attributes {acc.routine_info = #acc.routine_info<[@mix_seq]>} {
  %twice = arith.addi %x, %x : i32
  %mixed = arith.xori %twice, %y : i32
  return %mixed : i32
}
func.func private @mix_twice(%x: i32, %y: i32) -> i32 {
  %once = func.call @mix(%x, %y) : (i32, i32) -> i32
  %again = func.call @mix(%once, %x) : (i32, i32) -> i32
  return %again : i32
}
acc.private.recipe @own : memref<i32> init {
^bb0(%original: memref<i32>):
  %own = memref.alloca() : memref<i32>
  acc.yield %own : memref<i32>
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
func.func private @differ(%x: memref<40xi32>, %y: memref<40xi32>) {
  %zero = arith.constant 0 : i32
  %bits = affine.for %i = 0 to 40 iter_args(%seen = %zero) -> i32 {
    %u = affine.load %x[%i] : memref<40xi32>
    %v = affine.load %y[%i] : memref<40xi32>
    %gap = arith.xori %u, %v : i32
    %more = arith.ori %seen, %gap : i32
    affine.yield %more : i32
  }
  vector.print %bits : i32
  return
}
func.func @main(%a: memref<40xi32>, %b: memref<40xi32>, %sum: memref<i32>) {
  %a2 = memref.alloca() : memref<40xi32>
  %b2 = memref.alloca() : memref<40xi32>
  %sum2 = memref.alloca() : memref<i32>
  memref.copy %a, %a2 : memref<40xi32> to memref<40xi32>
  memref.copy %b, %b2 : memref<40xi32> to memref<40xi32>
  memref.copy %sum, %sum2 : memref<i32> to memref<i32>
  func.call @offloaded(%a, %b, %sum) : (memref<40xi32>, memref<40xi32>, memref<i32>) -> ()
  func.call @plain(%a2, %b2, %sum2) : (memref<40xi32>, memref<40xi32>, memref<i32>) -> ()
  func.call @differ(%a, %a2) : (memref<40xi32>, memref<40xi32>) -> ()
  func.call @differ(%b, %b2) : (memref<40xi32>, memref<40xi32>) -> ()
  %u = memref.load %sum[] : memref<i32>
  %v = memref.load %sum2[] : memref<i32>
  %gap = arith.xori %u, %v : i32
  vector.print %gap : i32
  return
}
)";

} // namespace

Program generateOpenAcc(unsigned seed) {
  Writer w(seed);
  QStringList passes{"acc-implicit-routine", "acc-routine-to-gpu-func", "acc-to-gpu-launch"};
  if (!w.oneIn(3))
    passes.insert(1, "acc-routine-lowering");
  return {frame + AccWriter(seed, true).write("offloaded") + AccWriter(seed, false).write("plain"),
          passes + finishingPasses(w), "0\n0\n0\n"};
}

} // namespace passlight::test
