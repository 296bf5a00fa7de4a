#include "views/pipeline/OptionsForm.h"

#include "core/protocol/pipeline/Schedule.h"
#include "views/common/PanelBar.h"
#include "views/common/Theme.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>

namespace passlight::views {

constexpr const char *topModule = "the top module";
constexpr const char *anchorSeparator = " › ";

/// Returns the value of an option, or an empty string if the step leaves it at its default.
static QString valueIn(const PassStep &step, const std::string &name) {
  std::vector<OptionValue> values = parseOptions(step.options);
  auto found = std::ranges::find(values, name, &OptionValue::name);
  return found == values.end() ? QString() : toQt(found->value);
}

OptionsForm::OptionsForm(Workbench &workbench, PipelineEditor &editor)
    : workbench(workbench), editor(editor) {
  setAccessibleName("Options of the pass");
  setWidgetResizable(true);
  setFrameShape(QFrame::NoFrame);
  setBackgroundRole(QPalette::Base);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  connect(&workbench.selection(), &Selection::rowSelected, &refreshing, &AfterPaint::ask);
  connect(&editor, &PipelineEditor::failed, this, &OptionsForm::refresh);
  connect(&workbench.session(), &Session::toolchainChanged, this, &OptionsForm::fetchCatalog);
  fetchCatalog();
  refresh();
}

void OptionsForm::fetchCatalog() {
  workbench.session().catalog().then(fetching.renew(), [this](const Result<PassCatalog> &result) {
    catalog = result.value;
    displayedRow = -1;
    refresh();
  });
}

void OptionsForm::refresh() {
  int row = workbench.selection().row();
  std::optional<PassStep> step = workbench.rows().stepAt(row);
  bool isLog = workbench.session().isLog();
  const PassEntry *entry = step && catalog && !isLog ? catalog->find(step->pass) : nullptr;
  if (row != displayedRow || entry != displayedEntry || !entry) {
    displayedRow = row;
    displayedEntry = entry;
    rebuild(entry);
  }
  for (const auto &fill : fillers)
    fill(*step);
}

void OptionsForm::rebuild(const PassEntry *entry) {
  fillers.clear();
  // The old fields must not take their loss of focus for an edit. They are deleted later, since one
  // may be in the middle of a signal.
  for (QLineEdit *field : findChildren<QLineEdit *>())
    field->blockSignals(true);
  if (QWidget *old = takeWidget())
    old->deleteLater();
  auto *page = new QWidget;
  form = new QFormLayout(page);
  form->setRowWrapPolicy(QFormLayout::WrapLongRows);
  form->setVerticalSpacing(3);
  if (workbench.session().isLog()) {
    if (std::optional<PassStep> step = workbench.rows().stepAt(displayedRow))
      for (const OptionValue &option : parseOptions(step->options))
        addText(toQt(option.name + " = " + option.value));
    addText("These passes are the log's, and cannot be changed. To go on from a stage with passes "
            "of your own, choose File › Take the Stage as Input.");
  } else if (PassStep own = workbench.rows().stepAt(displayedRow).value_or(PassStep());
             isScheduleStep(own)) {
    addText(toQt("This is a step of the schedule that " + wholePassOf(own).pass +
                 " runs. To set that pass's options, choose Pipeline › Collapse the Schedule."));
  } else {
    addText(entry ? toQt(entry->description)
                  : "Select a pass to see what it does, and to set its options.");
  }
  if (entry) {
    addAnchorField();
    for (const PassOption &option : entry->options)
      addOptionField(option);
  }
  for (const OptionValue &size :
       sizeOptionsOf(workbench.rows().stepAt(displayedRow).value_or(PassStep())))
    if (entry)
      addOptionField({size.name, "size", "Replaces this size in the schedule, unless it is empty"});
    else
      addText(toQt(size.name + " = " + size.value));
  setWidget(page);
}

void OptionsForm::addText(const QString &text) {
  QLabel *label = newHint(text);
  label->setTextFormat(Qt::PlainText);
  label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  label->setContentsMargins(0, 0, 0, 8);
  form->addRow(label);
}

void OptionsForm::addAnchorField() {
  auto *box = named(new QComboBox, "anchor");
  box->addItems({topModule, "func.func", "gpu.module", "gpu.module › gpu.func",
                 "gpu.module › llvm.func", "llvm.func", "builtin.module", "any"});
  box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  form->addRow("Runs on", box);
  form->addItem(new QSpacerItem(0, 6));
  fillers.emplace_back([box](const PassStep &step) {
    QString text = step.anchor.empty() ? topModule : toQt(join(step.anchor, anchorSeparator));
    if (box->findText(text) < 0)
      box->addItem(text);
    box->setCurrentText(text);
  });
  connect(box, &QComboBox::textActivated, this, [this, row = displayedRow](const QString &text) {
    std::vector<std::string> anchor;
    for (const QString &name : text == topModule ? QStringList() : text.split(anchorSeparator))
      anchor.push_back(name.toStdString());
    editor.setAnchor(row, anchor);
  });
}

void OptionsForm::addOptionField(const PassOption &option) {
  QString name = toQt(option.name);
  QString byDefault = toQt(option.defaultValue);
  auto set = [this, row = displayedRow, option](const QString &text) {
    std::string value = text.toStdString();
    editor.setOption(row, {option.name, value == option.defaultValue ? "" : value});
  };
  auto onFill = [&](const auto &fill) {
    fillers.emplace_back(
        [fill, option](const PassStep &step) { fill(valueIn(step, option.name)); });
  };

  if (!option.choices.empty()) {
    auto *box = named(new QComboBox, name);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setMinimumContentsLength(16);
    box->addItem(byDefault.isEmpty() ? "default" : byDefault + " (default)", QString());
    for (const std::string &choice : option.choices)
      if (choice != option.defaultValue)
        box->addItem(toQt(choice), toQt(choice));
    onFill(
        [box](const QString &value) { box->setCurrentIndex(std::max(box->findData(value), 0)); });
    connect(box, &QComboBox::activated, this, [box, set] { set(box->currentData().toString()); });
    form->addRow(name, box);
  } else if (option.type.empty()) {
    auto *box = named(new QCheckBox(name), name);
    onFill([box, byDefault](const QString &value) {
      box->setChecked(QStringList{"true", "1"}.contains(value.isEmpty() ? byDefault : value,
                                                        Qt::CaseInsensitive));
    });
    connect(box, &QCheckBox::clicked, this, [set](bool on) { set(on ? "true" : "false"); });
    form->addRow(box);
  } else {
    auto *field = named(new QLineEdit, name);
    field->setPlaceholderText(byDefault.isEmpty() ? toQt(option.type) : byDefault);
    onFill([field](const QString &value) { field->setText(value); });
    connect(field, &QLineEdit::editingFinished, this, [field, set] {
      if (!field->isModified())
        return;
      field->setModified(false);
      set(field->text().trimmed());
    });
    connect(&editor, &PipelineEditor::fieldsNeeded, field, &QLineEdit::editingFinished);
    form->addRow(name, field);
  }
  addText(toQt(option.description));
}

} // namespace passlight::views
