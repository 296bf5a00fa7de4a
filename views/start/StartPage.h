#pragma once

#include <QVBoxLayout>
#include <QWidget>

namespace passlight {

/// What the window shows until something is opened: examples and recent files.
class StartPage : public QWidget {
  Q_OBJECT

public:
  explicit StartPage(const QStringList &recentFiles, QWidget *parent = nullptr);

signals:
  void openRequested();
  void fileChosen(const QString &path);
  void exampleChosen(const QString &name);

private:
  void addCard(QBoxLayout *cards, const QString &title, const QString &description,
               const std::function<void()> &onClick);
};

} // namespace passlight
