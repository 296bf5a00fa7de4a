passlight_library(session
  CostOverlay.cpp
  Encoding.cpp
  Engine.cpp
  FileWatcher.cpp
  GraphWorker.cpp
  Later.cpp
  Library.cpp
  MemoryHistory.cpp
  OptTool.cpp
  Process.cpp
  Run.cpp
  ScratchFile.cpp
  Session.cpp
  Source.cpp
  ThreadWatch.cpp
  ValueInspector.cpp
  Workbench.cpp
  Worker.cpp
  debug/Advisor.cpp
  debug/Bisection.cpp
  debug/Export.cpp
  debug/Judge.cpp
  debug/Profile.cpp
  debug/Reduction.cpp
  debug/Tracing.cpp
  files/Document.cpp
  files/Inputs.cpp
  files/Recovery.cpp
  files/Settings.cpp
  files/UserPresets.cpp
  files/WorkspaceFile.cpp
  lessons/Goals.cpp
  lessons/Lesson.cpp
  lessons/LessonPlayer.cpp
  lessons/Moves.cpp
  perf/ChipCode.cpp
  perf/CrossCompiler.cpp
  perf/SelfTest.cpp
  perf/StageTimes.cpp
  perf/Sweep.cpp
  perf/SweepAxis.cpp
  perf/Trials.cpp
  report/Html.cpp
  report/HtmlDiff.cpp
  report/Report.cpp
  stages/EngineStage.cpp
  stages/RecordedStage.cpp
  stages/Stage.cpp
  stages/StageCache.cpp
  stages/TextStage.cpp
  stages/ToolStage.cpp
  LINKS passlight_model passlight_text passlight_syntax passlight_diff passlight_graph passlight_resources
        Qt6::Core Qt6::Concurrent Qt6::Network)
target_compile_definitions(passlight_session PRIVATE PASSLIGHT_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")
set_target_properties(passlight_session PROPERTIES AUTOMOC ON)
target_precompile_headers(passlight_session PRIVATE <QtCore> <nlohmann/json.hpp>)
