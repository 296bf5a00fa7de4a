#pragma once

#include "core/session/Engine.h"
#include "views/pipeline/PassGuideView.h"

#include <QDialog>
#include <QLineEdit>
#include <QTreeWidget>

namespace passlight {

/// Finds a pass by words from its name or its description.
class PassPicker : public QDialog {
  Q_OBJECT

public:
  PassPicker(Engine &engine, QWidget *parent);

signals:
  void picked(const std::string &pass);

protected:
  void keyPressEvent(QKeyEvent *event) override;

private:
  void search();
  void pick();

  std::shared_ptr<const PassCatalog> catalog;
  QLineEdit *query = new QLineEdit;
  QTreeWidget *results = new QTreeWidget;
  PassGuideView *guide = new PassGuideView;
};

} // namespace passlight
