// Nests of two and three loops over windows that overlap each other or themselves. The windows
// reach the nests through calls, globals, tables and control flow, which hide what they are views
// of.
//
// A window is wider than a block of threads, so a loop that is wrongly made parallel runs in
// another order than before, even on one core.

#include "tests/generated/Generator.h"

namespace passlight::test {
namespace {

/// Every window can be cast to this type, which says nothing of its shape or place.
constexpr QLatin1String anyWindow("memref<?x?xi32, strided<[?, ?], offset: ?>>");

constexpr const char *helpers = R"(
memref.global "private" @kept : memref<WINDOW>
func.func private @same(%m: WINDOW) -> WINDOW {
  return %m : WINDOW
}
func.func private @keep(%m: WINDOW) {
  %slot = memref.get_global @kept : memref<WINDOW>
  memref.store %m, %slot[] : memref<WINDOW>
  return
}
func.func private @fetch() -> WINDOW {
  %slot = memref.get_global @kept : memref<WINDOW>
  %m = memref.load %slot[] : memref<WINDOW>
  return %m : WINDOW
}
func.func private @poke(%m: WINDOW) {
  %alias = func.call @same(%m) : (WINDOW) -> WINDOW
  %old = affine.load %alias[1, 2] : WINDOW
  %new = arith.muli %old, %old : i32
  affine.store %new, %alias[2, 1] : WINDOW
  return
}
func.func private @poke_kept() {
  %m = func.call @fetch() : () -> WINDOW
  func.call @poke(%m) : (WINDOW) -> ()
  return
}
)";

/// A view with the program's rows and columns, and what the generator knows of its memory.
struct Window {
  Buffer buffer;
  qsizetype allocation = 0;
  bool overlapsItself = false;

  bool isSameAs(const Window &other) const {
    return allocation == other.allocation && buffer.offset == other.buffer.offset &&
           buffer.strides == other.buffer.strides;
  }
};

class AliasWriter {
public:
  explicit AliasWriter(unsigned seed)
      : w(seed), rows(w.between(4, 12)), columns(w.between(35, 38)), flag(w.oneIn(2)) {}

  Program write() {
    QList<Buffer> arguments;
    for (int count = w.between(0, 2); count > 0; --count)
      arguments += Buffer{w.newName(), wholeShape()};
    w.line("func.func @main({}) {", parametersFor(arguments));
    w.line("%flag = affine.load {}[] : memref<i1>",
           w.define("memref.get_global @flag : memref<i1>"));
    allocations = arguments;
    QList<Buffer> toFree;
    for (int count = w.between(arguments.isEmpty() ? 1 : 0, 2); count > 0; --count)
      addAllocation(toFree);
    for (int count = w.between(2, 4); count > 0; --count)
      addWindow();
    for (int count = w.between(2, 4); count > 0; --count)
      writeStatement();
    for (const Buffer &local : allocations.mid(arguments.size()))
      printDigest(local);
    for (const Buffer &buffer : toFree)
      w.line("memref.dealloc {} : {}", buffer.name, buffer.type());
    w.line("return\n}");
    w.line(R"(memref.global "private" @flag : memref<i1> = dense<{}>)", flag ? "true" : "false");
    return {w.text + symbols + QString(helpers).replace("WINDOW", anyWindow), choosePasses(),
            arguments};
  }

private:
  QList<int> wholeShape() const { return {rows + 2, columns + 2}; }

  QStringList choosePasses() {
    QStringList passes{"find-parallel-loops", "lower-affine", "convert-linalg-to-parallel-loops",
                       "map-to-threads"};
    if (w.oneIn(3))
      passes =
          QStringList{"tile-affine-loops{tile-size=8}", passes[0],
                      "dma-generate{min-transfer-bytes=0}", passes[1], "map-dma-to-workgroups"} +
          passes.mid(2);
    QStringList rest = finishingPasses(w);
    if (w.oneIn(2))
      rest.insert(1, "canonicalize");
    return passes + rest;
  }

  void addAllocation(QList<Buffer> &toFree) {
    Buffer whole{{}, wholeShape()};
    int kind = w.between(0, 4);
    if (kind == 0) {
      QString global = "@state" + QString::number(allocations.size());
      symbols +=
          Writer::format("memref.global \"private\" {} : {} = dense<3>\n", global, whole.type());
      whole.name = w.define("memref.get_global {} : {}", global, whole.type());
    } else {
      whole.name = w.define("memref.{}() : {}", kind == 1 ? "alloca" : "alloc", whole.type());
      bool isAffine = w.oneIn(3);
      openWholeNest(isAffine);
      w.line("memref.store {}, {}[%i, %j] : {}\n}\n}", position(), whole.name, whole.type());
    }
    if (kind > 1)
      toFree += whole;
    allocations += whole;
  }

  void openWholeNest(bool isAffine) {
    for (auto [index, size] : {std::pair("%i", rows + 2), std::pair("%j", columns + 2)}) {
      if (isAffine)
        w.line("affine.for {} = 0 to {} {", index, size);
      else
        w.line("scf.for {} = {} to {} step {} {", index, w.index(0), w.index(size), w.index(1));
    }
  }

  QString position() {
    return w.define("arith.index_cast {} : index to i32",
                    w.define("affine.apply affine_map<(i, j) -> (7 * i + j)>(%i, %j)"));
  }

  void printDigest(const Buffer &whole) {
    QString digest = w.newName();
    QString row = w.newName();
    w.line("{} = affine.for %i = 0 to {} iter_args(%outer = {}) -> i32 {", digest, rows + 2,
           w.number(0));
    w.line("{} = affine.for %j = 0 to {} iter_args(%inner = %outer) -> i32 {", row, columns + 2);
    w.line("affine.yield {} : i32\n}\naffine.yield {} : i32\n}",
           mix("%inner", w.define("affine.load {}[%i, %j] : {}", whole.name, whole.type())), row);
    w.line("vector.print {} : i32", digest);
  }

  QString mix(const QString &value, const QString &term) {
    return w.define("arith.addi {}, {} : i32",
                    w.define("arith.muli {}, {} : i32", value, w.number(3)), term);
  }

  void addWindow() {
    Window window{.allocation = w.between(0, static_cast<int>(allocations.size()) - 1)};
    const Buffer &whole = allocations[window.allocation];
    if (w.oneIn(3)) {
      int kind = w.between(0, 6);
      QList<QList<int>> layouts{{0, 1},       {1, 0},    {1, 1},       {2, 1},
                                {columns, 1}, {1, rows}, {-columns, 1}};
      window.overlapsItself = kind < 4;
      Buffer &view = window.buffer;
      view = {.shape = {rows, columns}, .strides = layouts[kind], .offset = w.between(0, 2)};
      view.offset += kind == 6 ? rows * columns : 0;
      view.name = w.define("memref.reinterpret_cast {} to offset: [{}], sizes: [{}, {}], strides: "
                           "[{}, {}] : {} to {}",
                           whole.name, view.offset, rows, columns, view.strides[0], view.strides[1],
                           whole.type(), view.type());
    } else {
      window.buffer = viewOf(w, whole, {rows, columns});
    }
    windows += window;
    if (w.oneIn(2))
      windows += disguised(window);
  }

  QString asAnyWindow(const Window &window) {
    return window.buffer.isDynamic ? window.buffer.name : withDynamicType(w, window.buffer).name;
  }

  void keep(const Window &window) {
    w.line("func.call @keep({}) : ({}) -> ()", asAnyWindow(window), anyWindow);
  }

  /// The same window, by a name that does not show which memory it is.
  Window disguised(Window window) {
    QString own = asAnyWindow(window);
    QString other = asAnyWindow(w.oneOf(windows));
    QString ifTrue = flag ? own : other;
    QString ifFalse = flag ? other : own;
    QString &name = window.buffer.name;
    switch (w.between(0, 8)) {
    case 0:
      name = w.define("func.call @same({}) : ({}) -> {}", own, anyWindow, anyWindow);
      break;
    case 1:
      name = w.define("func.call_indirect {}({}) : ({}) -> {}",
                      w.define("func.constant @same : ({}) -> {}", anyWindow, anyWindow), own,
                      anyWindow, anyWindow);
      break;
    case 2:
      keep(window);
      name = w.define("func.call @fetch() : () -> {}", anyWindow);
      break;
    case 3: {
      QString table = w.define("memref.alloca() : memref<{}>", anyWindow);
      w.line("memref.store {}, {}[] : memref<{}>", own, table, anyWindow);
      name = w.define("memref.load {}[] : memref<{}>", table, anyWindow);
      break;
    }
    case 4:
      name = w.define("arith.select %flag, {}, {} : {}", ifTrue, ifFalse, anyWindow);
      break;
    case 5:
      name = w.define("scf.if %flag -> {} {\nscf.yield {} : {}\n} else {\nscf.yield {} : {}\n}",
                      anyWindow, ifTrue, anyWindow, ifFalse, anyWindow);
      break;
    case 6:
      name = w.newName();
      w.line("{}, {} = scf.for %swap = {} to {} step {} iter_args(%x = {}, %y = {}) -> ({}, {}) {",
             name, w.newName(), w.index(0), w.index(3), w.index(1), other, own, anyWindow,
             anyWindow);
      w.line("scf.yield %y, %x : {}, {}\n}", anyWindow, anyWindow);
      break;
    default:
      name = own;
    }
    window.buffer.isDynamic = true;
    return window;
  }

  void writeStatement() {
    int kind = w.between(0, 15);
    if (kind < 6) {
      writeNest(w.oneOf(windows).buffer, w.oneOf(windows).buffer);
    } else if (kind < 9) {
      writeCalledNest();
    } else if (kind < 12) {
      writeLinalg();
    } else if (kind == 12) {
      w.line("func.call @poke({}) : ({}) -> ()", asAnyWindow(w.oneOf(windows)), anyWindow);
    } else if (kind == 13) {
      keep(w.oneOf(windows));
      writeLinalg();
      w.line("func.call @poke_kept() : () -> ()");
    } else if (kind == 14) {
      Buffer seen = w.oneOf(windows).buffer;
      w.line("vector.print {} : i32",
             w.define("affine.load {}[2, 33] : {}", seen.name, seen.type()));
    } else {
      writeRealloc();
    }
  }

  void writeRealloc() {
    Buffer source = w.oneOf(windows).buffer;
    Buffer line{{}, {columns}};
    Buffer resized{{}, {columns + w.between(1, 40)}};
    line.name = w.define("memref.alloc() : {}", line.type());
    w.line("affine.for %j = 0 to {} {", columns);
    w.line("affine.store {}, {}[%j] : {}\n}",
           w.define("affine.load {}[1, %j] : {}", source.name, source.type()), line.name,
           line.type());
    resized.name = w.define("memref.realloc {} : {} to {}", line.name, line.type(), resized.type());
    w.line("vector.print {} : i32",
           w.define("affine.load {}[7] : {}", resized.name, resized.type()));
    w.line("memref.dealloc {} : {}", resized.name, resized.type());
  }

  /// Linalg promises that its iterations are independent, so only operands that keep that are used.
  void writeLinalg() {
    Window output = w.oneOf(windows);
    Window input = w.oneOf(windows);
    const Buffer &out = output.buffer;
    const Buffer &in = input.buffer;
    bool isApart = input.allocation != output.allocation;
    if (output.overlapsItself) {
      writeNest(out, in);
    } else if (isApart && w.oneIn(3)) {
      w.line(
          R"(linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, 0)>],
    iterator_types = ["parallel", "reduction"]} ins({} : {}) outs({} : {}) {
^bb0(%term: i32, %sum: i32):)",
          in.name, in.type(), out.name, out.type());
      w.line("linalg.yield {} : i32\n}", w.define("arith.addi %sum, %term : i32"));
    } else {
      const Buffer &term = isApart || input.isSameAs(output) ? in : out;
      w.line("linalg.add ins({}, {} : {}, {}) outs({} : {})", term.name, out.name, term.type(),
             out.type(), out.name, out.type());
    }
  }

  void writeCalledNest() {
    Buffer target = w.oneOf(windows).buffer;
    Buffer source = w.oneOf(windows).buffer;
    QString callee = "@nest_" + w.newName().mid(1);
    QString type = Writer::format("({}, {}) -> ()", target.type(), source.type());
    if (w.oneIn(2))
      w.line("func.call {}({}, {}) : {}", callee, target.name, source.name, type);
    else
      w.line("func.call_indirect {}({}, {}) : {}", w.define("func.constant {} : {}", callee, type),
             target.name, source.name, type);
    std::swap(w.text, symbols);
    target.name = "%target";
    source.name = "%source";
    w.line("func.func private {}({}) {", callee, parametersFor({target, source}));
    writeNest(target, source);
    w.line("return\n}");
    std::swap(w.text, symbols);
  }

  /// The loops leave out the edges, so that every subscript may be shifted by one.
  void writeNest(const Buffer &target, const Buffer &source) {
    QStringList heads{Writer::format("affine.for %i = 1 to {} {", rows - 1),
                      Writer::format("affine.for %j = 1 to {} {", columns - 1)};
    if (w.oneIn(4))
      heads.swapItemsAt(0, 1);
    if (w.oneIn(5))
      heads.insert(w.between(0, 2), "affine.for %k = 0 to 2 {");
    else if (w.oneIn(8))
      heads.prepend("affine.parallel (%k) = (0) to (1) {");
    else if (w.oneIn(8))
      heads = QStringList{"affine.for %k = 0 to 2 {",
                          "affine.if affine_set<(k) : (k == 0)>(%k) {\n} else {"} +
              heads;
    w.line(heads.join('\n'));
    writeBranches(target, source, w.oneOf({0, 0, 0, 1, 1, 2}));
    w.line(QString(heads.size(), '}'));
  }

  void writeBranches(const Buffer &target, const Buffer &source, int depth) {
    if (depth == 0)
      return writeUpdate(target, source);
    w.line("affine.if affine_set<(i, j) : ({})>(%i, %j) {",
           w.oneOf({"i - 1 == 0", "j - 1 == 0", "i - 3 >= 0", "1 - i >= 0", "j - i >= 0",
                    "i - 1 == 0, j - 5 >= 0", "(i + j) mod 2 == 0", "i - 2 >= 0, 20 - j >= 0"}));
    if (!w.oneIn(4))
      writeBranches(target, source, w.between(0, depth - 1));
    w.line("} else {");
    writeBranches(target, source, depth - 1);
    w.line("}");
  }

  QString randomSubscripts(const QString &row) {
    if (w.oneIn(2))
      return row + ", %j";
    if (w.oneIn(4))
      return Writer::format(w.oneOf<QString>({"{}, 0", "{} * 0, %j", "{} floordiv 2, %j",
                                              "{}, %j mod 8", "{}, 34 - %j floordiv 2"}),
                            row);
    return Writer::format("{} + {}, %j + {}", row, w.oneOf({-1, -1, 0, 1}), w.oneOf({-1, 0, 1, 1}));
  }

  /// A view that moves with the loops, with the element at (%i, %j) in its middle.
  Buffer neighbourhoodIn(const Buffer &buffer) {
    Buffer view{.shape = {3, 3}, .strides = buffer.strides, .isDynamic = true};
    QString strides =
        buffer.isDynamic ? "?, ?" : Writer::format("{}, {}", view.strides[0], view.strides[1]);
    QString type = Writer::format("memref<3x3xi32, strided<[{}], offset: ?>>", strides);
    QString top = w.define("affine.apply affine_map<(i) -> (i - 1)>(%i)");
    QString left = w.define("affine.apply affine_map<(j) -> (j - 1)>(%j)");
    QString part = w.define("memref.subview {}[{}, {}] [3, 3] [1, 1] : {} to {}", buffer.name, top,
                            left, buffer.type(), type);
    view.name = w.define("memref.cast {} : {} to {}", part, type, view.type());
    return view;
  }

  void writeUpdate(const Buffer &target, const Buffer &source) {
    auto load = [&](const Buffer &buffer, const QString &subscripts) {
      return w.define("affine.load {}[{}] : {}", buffer.name, subscripts, buffer.type());
    };
    QString value = position();
    if (w.oneIn(12)) {
      Buffer near = neighbourhoodIn(target);
      w.line("affine.store {}, {}[1, 1] : {}", mix(value, load(near, "0, 2")), near.name,
             near.type());
      return;
    }
    QString row = "%i";
    if (w.oneIn(12))
      row = w.define("affine.linearize_index [%i, {}] by ({}, 1) : index", w.index(0), rows);
    if (w.oneIn(2))
      value = mix(value, load(target, randomSubscripts(row)));
    if (w.oneIn(8)) {
      QString sum = w.newName();
      w.line("{} = affine.for %r = 0 to 3 iter_args(%partial = {}) -> i32 {", sum, value);
      w.line("affine.yield {} : i32\n}", mix("%partial", load(source, "%i, %j + %r - 1")));
      value = sum;
    } else if (!w.oneIn(4)) {
      value = mix(value, load(source, randomSubscripts(row)));
    }
    w.line("affine.store {}, {}[{}] : {}", value, target.name,
           w.oneIn(4) ? randomSubscripts(row) : row + ", %j", target.type());
  }

  Writer w;
  int rows;
  int columns;
  /// The value of %flag, which the passes cannot know.
  bool flag;
  QList<Buffer> allocations;
  QList<Window> windows;
  /// The globals and functions that go after @main.
  QString symbols;
};

} // namespace

Program generateAliases(unsigned seed) { return AliasWriter(seed).write(); }

} // namespace passlight::test
