#pragma once

#include <QComboBox>
#include <QStringListModel>

namespace passlight {

/// The choice of a function, among as many as a model has. It is hidden while there is no choice.
/// A plain QComboBox would measure every name, which takes a second for 100,000.
class FunctionBox : public QComboBox {
public:
  FunctionBox();

  void setNames(const QStringList &names);
  /// The choice stays as it is if neither is listed.
  void choose(const QString &wanted, const QString &fallback);

  QSize sizeHint() const override;

private:
  QStringListModel *list = new QStringListModel(this);
  QString longest;
};

} // namespace passlight
