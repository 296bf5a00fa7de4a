#pragma once

#include "core/client/files/Document.h"
#include "views/common/Banner.h"
#include "views/common/PanelBar.h"
#include "views/input/CodeEditor.h"

namespace passlight::views {

/// The input, editable in place. It is parsed again after each pause in typing.
class InputPanel : public QWidget {
  Q_OBJECT

public:
  InputPanel(Session &session, Document &document);

  void goTo(int line, int column);

  /// Replaces the input by a text with LF line ends, as an edit that the editor can undo.
  void replaceText(const QByteArray &text);

  /// Hands what was typed to the document now, without waiting for a pause.
  void flush();

private:
  void showText(const QByteArray &text);
  void showDocument();
  void showParseOutcome();

  Session &session;
  Document &document;
  CodeEditor *editor = new CodeEditor;
  Banner *errorBanner = named(new Banner, "parseError");
  Banner *fileBanner = named(new Banner, "fileBanner");
  bool isTooLarge = false;
  QTimer typingPause;
  LatestRequest printing;
};

} // namespace passlight::views
