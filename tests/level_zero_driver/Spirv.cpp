#include "tests/level_zero_driver/Spirv.h"

#include "tests/level_zero_driver/Tools.h"

#include <set>

namespace passlight::test {
namespace {

enum Opcode : uint16_t { // NOLINT(performance-enum-size)
  EntryPoint = 15,
  TypePointer = 32,
  Function = 54,
  FunctionParameter = 55,
};
constexpr size_t headerWords = 5;

template <typename Visit>
void forEachInstruction(std::span<const uint32_t> spirv, Visit visit) {
  for (auto rest = spirv.subspan(headerWords); !rest.empty(); rest = rest.subspan(rest[0] >> 16))
    visit(rest[0] & 0xffff, rest.first(rest[0] >> 16));
}

} // namespace

std::string translateToSpir(std::span<const uint32_t> spirv, std::string &log) {
  return runTool({PASSLIGHT_LLVM_SPIRV, "-r", "--spirv-target-env=CL1.2", "/dev/stdin", "-o", "-"},
                 {reinterpret_cast<const char *>(spirv.data()), spirv.size_bytes()}, log);
}

std::vector<bool> findGlobalPointers(std::span<const uint32_t> spirv, std::string_view kernel) {
  constexpr uint32_t crossWorkgroup = 5;
  std::set<uint32_t> globalPointerTypes;
  uint32_t wanted = 0;
  uint32_t current = 0;
  std::vector<bool> parameters;
  forEachInstruction(spirv, [&](uint32_t opcode, std::span<const uint32_t> words) {
    if (opcode == EntryPoint && kernel == reinterpret_cast<const char *>(&words[3]))
      wanted = words[2];
    else if (opcode == TypePointer && words[2] == crossWorkgroup)
      globalPointerTypes.insert(words[1]);
    else if (opcode == Function)
      current = words[2];
    else if (opcode == FunctionParameter && current == wanted)
      parameters.push_back(globalPointerTypes.contains(words[1]));
  });
  return parameters;
}

} // namespace passlight::test
