#include "views/diff/Folding.h"
#include "core/ir/diff/DiffText.h"
#include "core/ir/text/TextListing.h"

#include <QTest>

#include <rapidcheck.h>

#include <random>

using namespace passlight::views;

/// Generates nested ops with distinct names, of which a few are in only one of the two texts.
static void writeOps(std::array<std::string, 2> &texts, std::mt19937 &random, size_t depth) {
  std::string indent(2 * depth, ' ');
  auto inBoth = [&](const std::string &line) {
    for (std::string &text : texts)
      text += indent + line + '\n';
  };
  for (size_t count = 1 + random() % 9; count > 0; --count) {
    std::string name = "x.op" + std::to_string(random());
    if (size_t kind = random() % 24; kind < 2) {
      texts[kind] += indent + name + '\n';
    } else if (kind < 8 && depth < 4) {
      inBoth(name + " {");
      writeOps(texts, random, depth + 1);
      if (kind == 2) {
        inBoth("} else {");
        writeOps(texts, random, depth + 1);
      }
      inBoth("}");
    } else {
      inBoth(name);
    }
  }
}

namespace {

struct Folded {
  explicit Folded(unsigned seed) {
    std::mt19937 random(seed);
    std::array<std::string, 2> texts{"module {\n", "module {\n"};
    writeOps(texts, random, 1);
    auto list = [](const std::string &text) {
      return std::make_shared<const Listing>(listText(text + "}\n", SourceLines::Unknown));
    };
    diff = computeDiff(list(texts[0]), list(texts[1]));
    rowOfLine.resize(diff.after->lineCount() + 1);
    for (int row = 0; row < rowCount(); ++row)
      rowOfLine[diff.rows[row].after.line] = row;
    folding.reset(diff, rowOfLine, {}, /*foldUnchanged=*/true);
  }

  int rowCount() const { return static_cast<int>(diff.rows.size()); }
  bool shows(int row) const { return folding.at(folding.itemOf(row)).hiddenRows == 0; }

  Diff diff;
  std::vector<int> rowOfLine;
  Folding folding;
};

} // namespace

class FoldingTest : public QObject {
  Q_OBJECT

private slots:
  void showsChangesAndTheLinesThatOpenTheOpsAroundThem() {
    QVERIFY(rc::check([](unsigned seed) {
      Folded folded(seed);
      const Listing &after = *folded.diff.after;
      std::vector<bool> wanted = rowsNearChanges(folded.diff, 3);
      for (int row = folded.rowCount() - 1; row >= 0; --row)
        if (OpIndex op = after.opAtLine(folded.diff.rows[row].after.line); wanted[row] && op > 0)
          if (int opening = after.ops[after.ops[op].parent].line; opening > 0)
            wanted[folded.rowOfLine[opening]] = true;
      for (int row = 0; row < folded.rowCount(); ++row) {
        auto first = std::find(wanted.rend() - row - 1, wanted.rend(), true).base();
        auto end = std::find(wanted.begin() + row, wanted.end(), true);
        RC_ASSERT(folded.shows(row) == (end - first < 3));
      }
    }));
  }

  void itsItemsCoverEachRowOnceWithNotesAboveThoseThatShow() {
    QVERIFY(rc::check([](unsigned seed) {
      Folded folded(seed);
      Folding &folding = folded.folding;
      Finding finding;
      auto anyRow = rc::gen::inRange(0, folded.rowCount());
      std::vector<int> noted = *rc::gen::container<std::vector<int>>(anyRow);
      std::vector<DiffNote> notes;
      for (int row : noted)
        notes.push_back({.row = row, .finding = &finding});
      int fresh = *anyRow;
      folding.setFindings(notes, {fresh});
      RC_ASSERT(folded.shows(fresh));

      int nextRow = 0;
      int notesAbove = 0;
      for (int item = 0; item < folding.size(); ++item) {
        auto [row, hiddenRows, note] = folding.at(item);
        RC_ASSERT(row == nextRow);
        notesAbove += note != nullptr;
        if (note)
          continue;
        RC_ASSERT(notesAbove == (hiddenRows ? 0 : std::ranges::count(noted, row)));
        notesAbove = 0;
        for (; nextRow < row + std::max(hiddenRows, 1); ++nextRow)
          RC_ASSERT(folding.itemOf(nextRow) == item);
      }
      RC_ASSERT(nextRow == folded.rowCount());
    }));
  }
};

QTEST_GUILESS_MAIN(FoldingTest)
#include "FoldingTest.moc"
