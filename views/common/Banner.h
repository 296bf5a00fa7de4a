#pragma once

#include "core/model/Diagnostic.h"

#include <QLabel>
#include <QPushButton>

namespace passlight {

/// A message across a panel, with at most one thing to do about it. Hidden while it has none.
class Banner : public QWidget {
public:
  explicit Banner(QWidget *parent = nullptr);

  void showMessage(Severity severity, const QString &text, const QString &buttonText = {},
                   std::function<void()> onClick = {});
  QString text() const { return isHidden() ? QString() : label->text(); }

protected:
  void paintEvent(QPaintEvent *event) override;

private:
  QLabel *picture = new QLabel;
  QLabel *label = new QLabel;
  QPushButton *button = new QPushButton;
  Severity kind = Severity::Remark;
  std::function<void()> action;
};

QColor colorOf(Severity severity);
QIcon iconOf(Severity severity);

} // namespace passlight
