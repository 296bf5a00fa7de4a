#include "views/diff/FindBar.h"

#include "views/common/Theme.h"

#include <QGuiApplication>
#include <QShortcut>

namespace passlight::views {

FindBar::FindBar(DiffView *view) : PanelBar("Find"), view(view) {
  field->setAccessibleName("Find");
  status->setContentsMargins(8, 0, 4, 0);
  add(field, 1);
  auto addToggle = [this](const QString &text, const QString &label, bool isOn) {
    QAction *action = newAction(this, text, {}, [this] { searchTyped(); });
    action->setIconText(label);
    action->setToolTip(text);
    action->setCheckable(true);
    action->setChecked(isOn);
    addButton(action);
    return action;
  };
  isCaseSensitive = addToggle("Match Case", "Aa", true);
  isRegex = addToggle("Regular Expression", ".*", false);
  for (auto [action, key] : {std::pair(isCaseSensitive, "Alt+C"), {isRegex, "Alt+X"}}) {
    action->setToolTip(action->text() + " (" + key + ")");
    new QShortcut(QKeySequence(key), field, action, &QAction::trigger, Qt::WidgetShortcut);
  }
  add(status, 1);
  auto dismiss = [this] {
    hide();
    this->view->setFocus();
    highlight({});
  };
  addButton(newAction(this, icon("up"), "Previous Match", {}, [this] { goToMatch(-1); }));
  addButton(newAction(this, icon("down"), "Next Match", {}, [this] { goToMatch(1); }));
  addButton(newAction(this, icon("close"), "Close", {}, dismiss));
  hide();

  new QShortcut(Qt::Key_Escape, field, this, dismiss, Qt::WidgetShortcut);
  new QShortcut(
      QKeySequence("Shift+Return"), field, this, [this] { goToMatch(-1); }, Qt::WidgetShortcut);
  connect(field, &QLineEdit::textEdited, this, &FindBar::searchTyped);
  connect(field, &QLineEdit::returnPressed, this, [this] {
    if (isGiven)
      searchTyped();
    goToMatch(1);
  });
  connect(view, &DiffView::diffChanged, this, &FindBar::search);
  connect(view, &DiffView::currentRowChanged, this, &FindBar::scrollToMatchInCurrentRow);
  // Once the user has moved the text cursor, a given pattern no longer decides what is in sight.
  connect(view, &DiffView::linePicked, this, [this] { isPicked = true; });
}

QRegularExpression FindBar::typedPattern() const {
  return QRegularExpression(
      isRegex->isChecked() ? field->text() : QRegularExpression::escape(field->text()),
      isCaseSensitive->isChecked() ? QRegularExpression::NoPatternOption
                                   : QRegularExpression::CaseInsensitiveOption);
}

void FindBar::open() {
  const TextSelection &selection = view->textSelection();
  if (!selection.isEmpty() && selection.anchor.row == selection.cursor.row) {
    QString text = selection.textIn(*view->shownDiff()).left(maxShownColumns);
    // A match that is selected must not replace the pattern that found it.
    if (field->text().isEmpty() || typedPattern().match(text).captured() != text)
      field->setText(isRegex->isChecked() ? QRegularExpression::escape(text) : text);
  }
  show();
  field->selectAll();
  field->setFocus();
  searchTyped();
}

void FindBar::searchTyped() {
  pattern = typedPattern();
  isGiven = false;
  search();
}

void FindBar::highlight(const QRegularExpression &wanted) {
  isGiven = !wanted.pattern().isEmpty();
  isPicked = false;
  pattern = isGiven || isHidden() ? wanted : typedPattern();
  search();
}

void FindBar::search() {
  QObject *context = searching.renew();
  std::exchange(stopSource, {}).request_stop();
  isSearching = false;
  pendingStep = 0;
  matches.reset();
  if (pattern.pattern().isEmpty() || !view->shownDiff() || !pattern.isValid()) {
    view->setMatches({});
    return pattern.isValid() ? showStatus({}, /*isFailure=*/false)
                             : showStatus(QString("Bad pattern: %1, at column %2")
                                              .arg(pattern.errorString())
                                              .arg(pattern.patternErrorOffset()),
                                          /*isFailure=*/true);
  }
  isSearching = true;
  QTimer::singleShot(std::chrono::milliseconds(200), context, [this] {
    if (isSearching)
      showStatus("Searching…", /*isFailure=*/false);
  });
  inBackground(context, [diff = view->shownDiff(), wanted = pattern,
                         hasTwoColumns = view->hasTwoColumns(), stop = stopSource.get_token()] {
    return findInDiff(*diff, wanted, hasTwoColumns, stop);
  }).then(context, [this](const Result<DiffMatches> &result) { showResult(result); });
}

void FindBar::showResult(const Result<DiffMatches> &result) {
  isSearching = false;
  matches = result.value;
  view->setMatches(matches);
  if (!matches)
    return showStatus(asSentence(toQt(result.outcome.errorMessage())), /*isFailure=*/true);
  showCount(0);
  scrollToMatchInCurrentRow();
  if (int direction = std::exchange(pendingStep, 0))
    goToMatch(direction);
}

void FindBar::scrollToMatchInCurrentRow() {
  if (!isGiven || isPicked || !matches)
    return;
  auto inRow = std::ranges::equal_range(matches->counted, view->textSelection().cursor.row, {},
                                        &DiffSpan::row);
  auto onNewSide = std::ranges::find(inRow, true, &DiffSpan::isAfter);
  if (!inRow.empty())
    view->scrollToSpan(onNewSide == inRow.end() ? inRow.front() : *onNewSide);
}

void FindBar::showStatus(const QString &text, bool isFailure) {
  status->isDim = !isFailure;
  status->setText(text);
  status->setToolTip(plainToolTip(text));
  QPalette colors;
  if (isFailure && !isGiven)
    colors.setColor(QPalette::Base, tint(Theme::current().error, 0.2));
  field->setPalette(colors);
}

/// `current` counts from 1, and is 0 if no match is selected.
void FindBar::showCount(int current) {
  size_t count = matches->counted.size();
  QString total = QString::number(count) + (matches->isCutOff ? "+" : "");
  QString text = current      ? QString("%1 of %2").arg(current).arg(total)
                 : count == 0 ? "No matches"
                              : total + (count == 1 ? " match" : " matches");
  showStatus(isGiven ? text + " for " + pattern.pattern() : text, count == 0);
}

void FindBar::goToMatch(int direction) {
  if (pattern.pattern().isEmpty() && field->text().isEmpty())
    return open();
  if (pattern.pattern().isEmpty()) {
    show();
    searchTyped();
  }
  if (isSearching)
    pendingStep = direction;
  if (!matches || matches->counted.empty())
    return;
  const std::vector<DiffSpan> &spans = matches->counted;
  const TextSelection &selection = view->textSelection();
  auto [row, column] = selection.first();
  DiffSpan here{row, row < 0 || selection.isAfterIn(view->shownDiff()->rows[row]), column};
  // The text cursor cannot reach the matches in the part of a line that is cut off.
  if (lastMatch.row == row && lastMatch.isAfter == here.isAfter && lastMatch.column > column &&
      std::cmp_greater_equal(lastMatch.column, maxShownColumns))
    here.column = lastMatch.column;
  bool skipsHere = !selection.isEmpty() || here.column != column;
  here.length = direction > 0 && skipsHere ? INT_MAX : 0;
  auto index = std::ranges::lower_bound(spans, here) - spans.begin() - (direction < 0);
  index = (index + std::ssize(spans)) % std::ssize(spans);
  lastMatch = spans[index];
  showCount(static_cast<int>(index) + 1);
  view->selectSpan(lastMatch);
}

} // namespace passlight::views
