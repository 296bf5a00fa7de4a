#include "core/tools/perf/ChipCode.h"

#include "core/support/qt/Coroutine.h"
#include "core/tools/perf/CrossCompiler.h"

#include <QDir>
#include <QRegularExpression>
#include <QStandardPaths>

namespace passlight::tools {
namespace {

struct Tool {
  const char *program;
  const char *source;
};

constexpr Tool objcopy{PASSLIGHT_LLVM_TOOLS "/llvm-objcopy", "llvm-22"};
constexpr Tool objdump{PASSLIGHT_LLVM_TOOLS "/llvm-objdump", "llvm-22"};
constexpr Tool spirvDis{"spirv-dis", "spirv-tools"};
constexpr Tool ocloc{"ocloc", "intel-opencl-icd"};
constexpr Tool iga{"iga64", "libigc-tools"};
constexpr Tool ptxas{"ptxas", "the CUDA toolkit"};
constexpr Tool nvdisasm{"nvdisasm", "the CUDA toolkit"};

int numberAfter(const QString &text, const QString &pattern, int otherwise) {
  QRegularExpressionMatch match = QRegularExpression(pattern).match(text);
  return match.hasMatch() ? match.captured(1).toInt() : otherwise;
}

/// Returns the part of a tool's output from the kernel's name up to the next kernel's.
QString sectionOf(const QString &text, const QString &start, const std::string &symbol) {
  for (const QString &section : text.split(QRegularExpression(start)))
    if (section.section(QRegularExpression("\\W"), 0, 0).toStdString() == symbol)
      return section;
  return {};
}

/// Returns the code with the line at which each kernel starts in each of its texts.
ChipCode withKernelLines(ChipCode code) {
  static const QRegularExpression start(R"((?:%|\.entry |<|^)(\w+)(?: = OpFunction |\(|>?:$))");
  for (auto [text, line] :
       {std::pair(&code.portable, &KernelCode::portableLine), {&code.isa, &KernelCode::isaLine}}) {
    std::map<std::string, int> starts;
    for (int number = 0; std::string_view each : splitLines(*text)) {
      if (each.find("passlight_kernel_") != std::string_view::npos)
        starts.emplace(start.match(QString::fromUtf8(each)).captured(1).toStdString(), number);
      ++number;
    }
    for (KernelCode &kernel : code.kernels)
      kernel.*line = starts[kernel.symbol];
  }
  return code;
}

/// Fills in a ChipCode by running a vendor's tools in the bundle's folder.
class Inspector : public QObject {
public:
  Inspector(const TargetInfo &chip, const RunResult &compiled, bool wantsTexts)
      : chip(chip), folder(compiled.bundle), wantsTexts(wantsTexts) {
    for (const KernelInfo &kernel : compiled.manifest.kernels)
      code.kernels.push_back({kernel.name, kernel.symbol});
  }

  Future<bool> inspect() {
    return chip.format == KernelFormat::Cpu    ? inspectCpu()
           : chip.format == KernelFormat::Nvvm ? inspectPtx()
                                               : inspectSpirv();
  }

  ChipCode code;

private:
  /// Runs the tool and returns what it printed. A failure is also recorded in `code.gap`.
  Future<QString> run(Tool tool, const QStringList &arguments, bool withErrors = false) {
    Future<QString> future;
    auto fail = [this, future, name = QFileInfo(tool.program).fileName()](const QString &how) {
      code.gap = (name + how).toStdString();
      future.resolve({Outcome::failure(Status::Error, code.gap)});
    };
    QString path = QStandardPaths::findExecutable(tool.program);
    if (path.isEmpty()) {
      fail(QString(" is not on the PATH; it comes with ") + tool.source);
      return future;
    }
    auto *child = new ChildProcess(this);
    QProcess *process = &child->process();
    process->setWorkingDirectory(folder.path());
    child->onEnd([=] {
      child->deleteLater();
      QString output = process->readAllStandardOutput();
      QString errors = process->readAllStandardError();
      if (process->error() != QProcess::UnknownError || process->exitCode() != 0)
        return fail(" failed: " + (errors + output).trimmed().left(2000));
      future.resolve(Result<QString>::of(withErrors ? errors + output : output));
    });
    child->start(path, arguments, {});
    return future;
  }

  Future<QString> read(const QString &name) {
    return inBackground(this,
                        [path = folder.filePath(name)] { return QString(readSource(path).bytes); });
  }

  static std::string textOf(const Result<QString> &result) {
    return result.value ? result.value->toStdString() : "";
  }

  Future<bool> inspectCpu() {
    QStringList arguments{"--disassemble", "--no-show-raw-insn", "--no-leading-addr",
                          bundle::hostFile};
    code.isa = textOf(co_await run(objdump, arguments));
    co_return true;
  }

  Future<bool> inspectPtx() {
    if (wantsTexts)
      code.portable = textOf(co_await read(bundle::ptxFile));
    QStringList arguments{"-v", "-arch", QString::fromUtf8(chip.name), bundle::ptxFile,
                          "-o", "chip"};
    Result<QString> log = co_await run(ptxas, arguments, /*withErrors=*/true);
    if (!log.value)
      co_return false;
    for (KernelCode &kernel : code.kernels) {
      QString section = sectionOf(*log.value, "Compiling entry function '", kernel.symbol);
      kernel.resources.registers = numberAfter(section, "Used (\\d+) registers", -1);
      kernel.resources.spillBytes = numberAfter(section, "(\\d+) bytes spill stores", -1);
    }
    arguments = QStringList{"--print-code", "chip"};
    if (wantsTexts)
      code.isa = textOf(co_await run(nvdisasm, arguments));
    co_return true;
  }

  Future<bool> inspectSpirv() {
    QStringList arguments{bundle::spirvFile};
    if (wantsTexts)
      code.portable = textOf(co_await run(spirvDis, arguments));
    arguments = QStringList{"compile", "-spirv_input", "-file", bundle::spirvFile};
    arguments += {"-device", QString::fromUtf8(chip.name), "--format", "zebin"};
    arguments += {"-output", "chip", "-output_no_suffix", "-options", bundle::spirvBuildFlags};
    Result<QString> step = co_await run(ocloc, arguments);
    if (!step.value)
      co_return false;
    // Later versions of ocloc add the suffix all the same.
    arguments = QStringList{folder.exists("chip.bin") ? "chip.bin" : "chip", "copy",
                            "--dump-section=.ze_info=info"};
    // Identical kernels share a symbol.
    QStringList symbols;
    for (const KernelCode &kernel : code.kernels)
      symbols += kernel.symbol.c_str();
    symbols.removeDuplicates();
    for (const QString &symbol : symbols)
      arguments += QString("--dump-section=.text.%1=%1").arg(symbol);
    step = co_await run(objcopy, arguments);
    if (!step.value)
      co_return false;
    QString info = QString::fromStdString(textOf(co_await read("info")));
    for (KernelCode &kernel : code.kernels) {
      QString section = sectionOf(info, "- name: +", kernel.symbol);
      kernel.simdWidth = numberAfter(section, "simd_size: +(\\d+)", 0);
      kernel.resources.registers = numberAfter(section, "grf_count: +(\\d+)", -1);
      kernel.resources.spillBytes = numberAfter(
          section, R"(type: +scratch\s+usage: +\w+\s+size: +(\d+))", section.isEmpty() ? -1 : 0);
    }
    if (!wantsTexts)
      co_return true;
    for (const QString &symbol : symbols) {
      arguments = QStringList{"-d", "-p=" + QString::fromUtf8(chip.isa), symbol};
      step = co_await run(iga, arguments);
      if (!step.value)
        co_return false;
      code.isa += symbol.toStdString() + ":\n" + textOf(step) + '\n';
    }
    co_return true;
  }

  TargetInfo chip;
  QDir folder;
  bool wantsTexts;
};

} // namespace

std::string KernelCode::describeResources() const {
  if (resources.registers < 0)
    return {};
  return (simdWidth ? "SIMD" + std::to_string(simdWidth) + " in " : "") +
         countOf(resources.registers, "register") + ", " +
         (resources.spillBytes > 0 ? formatBytes(resources.spillBytes) + " of spills"
                                   : "no spills");
}

Future<ChipCode> compileForChip(QObject &context, Stage::Input input, Pipeline pipeline,
                                RunOptions options, TargetInfo chip) {
  CrossCompiler compiler;
  input.target.chip = chip;
  RunOptions compiling{
      .device = {.target = chip}, .call = {options.call.entry}, .limits = options.limits};
  Result<RunResult> compiled = co_await compiler.compile(input, pipeline, compiling);
  if (!compiled.value)
    co_return compiled.outcome;
  Inspector inspector(chip, *compiled.value, /*wantsTexts=*/true);
  if (!inspector.code.kernels.empty())
    co_await inspector.inspect();
  Future<ChipCode> indexing =
      inBackground(&context, [code = inspector.code] { return withKernelLines(code); });
  co_return co_await indexing;
}

Future<ChipCode> findResources(QObject &context, Stage *stage, RunOptions options,
                               TargetInfo chip) {
  RunOptions compiling{
      .device = {.target = chip}, .call = {options.call.entry}, .limits = options.limits};
  Result<RunResult> compiled = co_await compileOnce(stage, compiling, &context);
  if (!compiled.value->outcome.ok())
    co_return compiled.value->outcome;
  Inspector inspector(chip, *compiled.value, /*wantsTexts=*/false);
  if (!inspector.code.kernels.empty())
    co_await inspector.inspect();
  co_return inspector.code;
}

} // namespace passlight::tools
