#include "core/session/perf/ChipCode.h"

#include "core/model/InputError.h"
#include "core/model/Text.h"
#include "core/session/Coroutine.h"
#include "core/session/perf/CrossCompiler.h"

#include <QDir>
#include <QRegularExpression>
#include <QStandardPaths>

namespace passlight {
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

/// Up to where the next kernel is named.
QString sectionOf(const QString &text, const QString &start, const std::string &symbol) {
  for (const QString &section : text.split(QRegularExpression(start)))
    if (section.section(QRegularExpression("\\W"), 0, 0).toStdString() == symbol)
      return section;
  return {};
}

void findKernels(ChipCode &code) {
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
}

/// Fills in a ChipCode by running a vendor's tools in the bundle's folder.
class Inspector : public QObject {
public:
  Inspector(Chip chip, const RunResult &compiled) : chip(std::move(chip)), folder(compiled.bundle) {
    for (const KernelInfo &kernel : compiled.manifest.kernels)
      code.kernels.push_back({kernel.name, kernel.symbol});
  }

  Later<bool> inspect() {
    return chip.device == "cpu"    ? inspectCpu()
           : chip.device == "cuda" ? inspectPtx()
                                   : inspectSpirv();
  }

  ChipCode code;

private:
  /// Gives what it printed. A failure becomes the gap.
  Later<QString> run(Tool tool, const QStringList &arguments, bool withErrors = false) {
    Later<QString> later;
    auto fail = [this, later, name = QFileInfo(tool.program).fileName()](const QString &how) {
      code.gap = (name + how).toStdString();
      later.resolve({Outcome::failure(Status::Error, code.gap)});
    };
    QString path = QStandardPaths::findExecutable(tool.program);
    if (path.isEmpty()) {
      fail(QString(" is not on the PATH; it comes with ") + tool.source);
      return later;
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
      later.resolve(Result<QString>::of(withErrors ? errors + output : output));
    });
    child->start(path, arguments, {});
    return later;
  }

  Later<QString> read(const QString &name) {
    return inBackground(this,
                        [path = folder.filePath(name)] { return QString(readSource(path).bytes); });
  }

  static std::string textOf(const Result<QString> &result) {
    return result.value ? result.value->toStdString() : "";
  }

  Later<bool> inspectCpu() {
    QStringList arguments{"--disassemble", "--no-show-raw-insn", "--no-leading-addr",
                          bundle::hostFile};
    code.isa = textOf(co_await run(objdump, arguments));
    co_return true;
  }

  Later<bool> inspectPtx() {
    code.portable = textOf(co_await read(bundle::ptxFile));
    QStringList arguments{"-v", "-arch", chip.name.c_str(), bundle::ptxFile, "-o", "chip"};
    Result<QString> log = co_await run(ptxas, arguments, /*withErrors=*/true);
    if (!log.value)
      co_return false;
    for (KernelCode &kernel : code.kernels) {
      QString section = sectionOf(*log.value, "Compiling entry function '", kernel.symbol);
      kernel.resources.registers = numberAfter(section, "Used (\\d+) registers", -1);
      kernel.resources.spillBytes = numberAfter(section, "(\\d+) bytes spill stores", -1);
    }
    arguments = QStringList{"--print-code", "chip"};
    code.isa = textOf(co_await run(nvdisasm, arguments));
    co_return true;
  }

  Later<bool> inspectSpirv() {
    QStringList arguments{bundle::spirvFile};
    code.portable = textOf(co_await run(spirvDis, arguments));
    arguments = QStringList{"compile",
                            "-spirv_input",
                            "-file",
                            bundle::spirvFile,
                            "-device",
                            chip.name.c_str(),
                            "--format",
                            "zebin",
                            "-output",
                            "chip",
                            "-output_no_suffix",
                            "-options",
                            bundle::spirvBuildFlags};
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
    for (const QString &symbol : symbols) {
      arguments = QStringList{"-d", ("-p=" + chip.platform).c_str(), symbol};
      step = co_await run(iga, arguments);
      if (!step.value)
        co_return false;
      code.isa += symbol.toStdString() + ":\n" + textOf(step) + '\n';
    }
    co_return true;
  }

  Chip chip;
  QDir folder;
};

} // namespace

const std::vector<Chip> &chips() {
  static const std::vector<Chip> all{{"cpu", "this machine", "cpu"},
                                     {"dg2", "Intel Arc A-series", "level-zero", "12p71"},
                                     {"tgllp", "Intel Iris Xe", "level-zero", "12p1"},
                                     {"pvc", "Intel Data Center Max", "level-zero", "12p72"},
                                     {"sm_90", "NVIDIA Hopper", "cuda"},
                                     {"sm_75", "NVIDIA Turing", "cuda"},
                                     {"sm_80", "NVIDIA A100", "cuda"},
                                     {"sm_86", "NVIDIA Ampere", "cuda"},
                                     {"sm_89", "NVIDIA Ada", "cuda"},
                                     {"sm_100", "NVIDIA B200", "cuda"},
                                     {"sm_120", "NVIDIA Blackwell", "cuda"}};
  return all;
}

const Chip &findChip(const std::string &name) {
  std::vector<std::string> names;
  for (const Chip &chip : chips()) {
    if (chip.name == name)
      return chip;
    names.push_back(chip.name);
  }
  throw InputError("there is no chip called '" + name + "'; there are " + join(names, ", "));
}

const Chip &usualChipOf(const std::string &deviceId) {
  auto found = std::ranges::find(chips(), backEndOf(deviceId), &Chip::device);
  return found == chips().end() ? chips().front() : *found;
}

std::string KernelCode::describeResources() const {
  if (resources.registers < 0)
    return {};
  return (simdWidth ? "SIMD" + std::to_string(simdWidth) + " in " : "") +
         countOf(resources.registers, "register") + ", " +
         (resources.spillBytes > 0 ? formatBytes(resources.spillBytes) + " of spills"
                                   : "no spills");
}

Later<ChipCode> compileForChip(QObject &context, Stage::Input input, Pipeline pipeline,
                               RunOptions options, Chip chip) {
  CrossCompiler compiler;
  RunOptions compiling{.device = chip.device, .entry = options.entry, .limits = options.limits};
  Result<RunResult> compiled = co_await compiler.compile(input, pipeline, compiling);
  if (!compiled.value)
    co_return compiled.outcome;
  Inspector inspector(std::move(chip), *compiled.value);
  if (!inspector.code.kernels.empty())
    co_await inspector.inspect();
  Later<ChipCode> indexing = inBackground(&context, [found = inspector.code] {
    ChipCode code = found;
    findKernels(code);
    return code;
  });
  Result<ChipCode> indexed = co_await indexing;
  co_return *indexed.value;
}

} // namespace passlight
