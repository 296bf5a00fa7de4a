passlight_library(views
  common/Banner.cpp
  common/PanelBar.cpp
  common/Syntax.cpp
  common/Theme.cpp
  common/TimeBar.cpp
  diff/DiffPainter.cpp
  diff/DiffPanel.cpp
  diff/DiffView.cpp
  diff/Folding.cpp
  graph/GraphItems.cpp
  graph/GraphPanel.cpp
  graph/GraphView.cpp
  input/CodeEditor.cpp
  input/InputPanel.cpp
  messages/OutputPanel.cpp
  messages/ProblemsPanel.cpp
  messages/TimingsPanel.cpp
  pipeline/OptionsForm.cpp
  pipeline/PassGuideView.cpp
  pipeline/PassPicker.cpp
  pipeline/PipelineEditor.cpp
  pipeline/PipelineModel.cpp
  pipeline/PipelinePanel.cpp
  pipeline/PipelineView.cpp
  start/StartPage.cpp
  window/FileActions.cpp
  window/MainWindow.cpp
  window/RunActions.cpp
  window/RunSettingsDialog.cpp
  window/StatusLine.cpp
  LINKS passlight_session Qt6::Widgets Qt6::Svg)
set_target_properties(passlight_views PROPERTIES AUTOMOC ON)
target_precompile_headers(passlight_views PRIVATE <QtWidgets> <QtConcurrentRun>)
