#include "tests/level_zero_driver/SubgroupModule.h"

#include "tests/level_zero_driver/Tools.h"

#include <boost/context/fiber.hpp>
#include <boost/context/fixedsize_stack.hpp>

#include <algorithm>
#include <dlfcn.h>
#include <regex>
#include <span>
#include <sstream>
#include <sys/mman.h>
#include <unistd.h>

namespace passlight::test {
namespace {

enum class Waiting : uint8_t { No, AtShuffle, AtBarrier, Finished };

struct WorkItem {
  /// The queries of Builtins.c: the groups, the group's size, the group's id and the item's id
  /// along each axis, and then the lane and the subgroup.
  std::array<size_t, 14> ids{};
  Waiting waiting = Waiting::No;
  /// The shuffle's place in the code, its value and its source lane.
  const void *site = nullptr;
  uint32_t value = 0;
  uint32_t source = 0;
  boost::context::fiber other;
};

WorkItem *running = nullptr;

void yield(Waiting waiting) {
  WorkItem &item = *running;
  item.waiting = waiting;
  boost::context::fiber scheduler = std::move(item.other).resume();
  item.other = std::move(scheduler);
}

/// The functions that Builtins.c calls, in its order.
struct Callbacks {
  size_t (*query)(unsigned) = [](unsigned at) { return running->ids.at(at); };
  void (*barrier)() = [] { yield(Waiting::AtBarrier); };
  uint32_t (*shuffle)(const void *, uint32_t, uint32_t) = [](const void *site, uint32_t value,
                                                             uint32_t source) {
    running->site = site;
    running->value = value;
    running->source = source;
    yield(Waiting::AtShuffle);
    return running->value;
  };
};

/// Completes the earliest shuffle whose lanes have all their sources. A lane that the subgroup
/// lacks gives garbage, as on hardware.
bool completeEarliestShuffle(std::span<WorkItem> lanes) {
  auto isAt = [](const WorkItem &lane, const void *site) {
    return lane.waiting == Waiting::AtShuffle && lane.site == site;
  };
  auto isComplete = [&](const void *site) {
    return std::ranges::all_of(lanes, [&](const WorkItem &lane) {
      return !isAt(lane, site) || lane.source >= lanes.size() || isAt(lanes[lane.source], site);
    });
  };
  const void *earliest = nullptr;
  for (const WorkItem &lane : lanes)
    if (isAt(lane, lane.site) && (!earliest || lane.site < earliest) && isComplete(lane.site))
      earliest = lane.site;
  std::vector<uint32_t> values;
  uint32_t active = 0;
  for (const WorkItem &lane : lanes) {
    active |= uint32_t{isAt(lane, earliest)} << values.size();
    values.push_back(lane.value);
  }
  for (WorkItem &lane : lanes) {
    if (!isAt(lane, earliest))
      continue;
    lane.value = lane.source < values.size() ? values[lane.source]
                 : lane.source == UINT32_MAX ? active
                                             : 0xdeadbeef;
    lane.waiting = Waiting::No;
  }
  return earliest != nullptr;
}

void runSubgroup(std::span<WorkItem> lanes) {
  do {
    for (WorkItem &lane : lanes) {
      if (lane.waiting != Waiting::No)
        continue;
      running = &lane;
      boost::context::fiber suspended = std::move(lane.other).resume();
      lane.other = std::move(suspended);
    }
  } while (completeEarliestShuffle(lanes));
}

/// Runs the work-items to their ends, and returns false if one was stuck at a shuffle on the way.
bool runGroup(std::span<WorkItem> items, size_t subgroupSize) {
  bool wasStuck = false;
  for (bool isRunning = true; std::exchange(isRunning, false);) {
    for (size_t first = 0; first < items.size(); first += subgroupSize)
      runSubgroup(items.subspan(first, std::min(subgroupSize, items.size() - first)));
    for (WorkItem &item : items) {
      wasStuck |= item.waiting == Waiting::AtShuffle;
      isRunning |= item.waiting != Waiting::Finished;
      item.waiting = item.waiting == Waiting::Finished ? Waiting::Finished : Waiting::No;
    }
  }
  return !wasStuck;
}

/// Returns a function that calls the kernel with the values that an array of pointers leads to.
std::string printEntry(const std::string &kernel, const std::string &parameters) {
  static const std::regex type(R"((?:^|, )(ptr(?: addrspace\(\d\))?|<[^>]*>|\w+))");
  std::ostringstream text;
  std::ostringstream arguments;
  text << "define void @" << kernel << ".entry(ptr %all) {\n";
  int at = 0;
  for (std::sregex_iterator each(parameters.begin(), parameters.end(), type), end; each != end;
       ++each, ++at) {
    text << "%slot" << at << " = getelementptr ptr, ptr %all, i64 " << at << "\n%from" << at
         << " = load ptr, ptr %slot" << at << "\n%value" << at << " = load " << (*each)[1]
         << ", ptr %from" << at << ", align 1\n";
    arguments << (at > 0 ? ", " : "") << (*each)[1] << " %value" << at;
  }
  text << "call void @" << kernel << "(" << arguments.str() << ")\nret void\n}\n";
  return text.str();
}

} // namespace

bool SubgroupModule::isNeededFor(const std::string &spir) {
  // The names of a module's functions are plain text in its bitcode.
  return spir.find("sub_group") != std::string::npos ||
         spir.find("subgroup_block") != std::string::npos;
}

std::shared_ptr<SubgroupModule> SubgroupModule::build(const std::string &spir, std::string &log) {
  static const std::regex definition(R"(^define spir_kernel void @(\w+)\(([^!]*)\)[^!]*(!.*)?\{$)");
  static const std::regex requiredSize(R"(!intel_reqd_sub_group_size (!\d+))");
  static const std::regex convention(" spir_(func|kernel)");
  std::string listing = runTool({PASSLIGHT_LLVM_DIS}, spir, log);
  auto module = std::make_shared<SubgroupModule>();
  std::string code;
  std::string entries;
  std::istringstream lines(listing);
  for (std::string line; std::getline(lines, line);) {
    if (std::smatch match;
        line.starts_with("define") && std::regex_match(line, match, definition)) {
      entries += printEntry(match[1], match[2]);
      Entry &entry = module->kernels[match[1]];
      // A kernel that requires no size gets another than Passlight's usual one.
      entry.subgroupSize = 8;
      if (std::regex_search(line, match, requiredSize)) {
        std::string node = '\n' + match[1].str() + " = !{i32 ";
        entry.subgroupSize = std::stoul(listing.substr(listing.find(node) + node.size(), 2));
      }
    }
    if (!line.starts_with("target "))
      code += (line.find("spir_") == std::string::npos ? line
                                                       : std::regex_replace(line, convention, "")) +
              '\n';
  }
  // The library stays loaded, and so its file stays open, which gives the next one another name.
  int file = memfd_create("kernels", MFD_CLOEXEC);
  std::string path = "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(file);
  // C passes vectors of 32 bytes as LLVM IR does only if the processor's registers hold them.
  runTool({PASSLIGHT_CLANG, "-w", "-march=native", "-shared", "-fPIC", "-Wl,--no-undefined", "-x",
           "ir", "-", "-x", "c", PASSLIGHT_BUILTINS, "-lm", "-o", path.c_str()},
          code + entries, log);
  void *library = dlopen(path.c_str(), RTLD_NOW);
  if (!library)
    return nullptr;
  *static_cast<Callbacks *>(dlsym(library, "callbacks")) = {};
  for (auto &[name, entry] : module->kernels)
    entry.call = reinterpret_cast<decltype(entry.call)>(dlsym(library, (name + ".entry").c_str()));
  return module;
}

bool SubgroupModule::launch(const std::string &name, std::vector<Argument> arguments,
                            std::array<size_t, 3> groups, std::array<size_t, 3> groupSize) const {
  const Entry &entry = kernels.at(name);
  std::vector<void *> workgroupMemory(arguments.size());
  std::vector<void *> addresses;
  for (Argument &argument : arguments) {
    void *&pointer = workgroupMemory[addresses.size()] = argument.bytes.data();
    addresses.push_back(argument.isWorkgroupMemory ? static_cast<void *>(&pointer) : pointer);
  }
  auto [x, y, z] = groupSize;
  for (size_t group = 0; group < groups[0] * groups[1] * groups[2]; ++group) {
    std::vector<WorkItem> items(x * y * z);
    for (size_t at = 0; at < items.size(); ++at) {
      WorkItem &item = items[at];
      item.ids = {groups[0],
                  groups[1],
                  groups[2],
                  x,
                  y,
                  z,
                  group % groups[0],
                  group / groups[0] % groups[1],
                  group / groups[0] / groups[1],
                  at % x,
                  at / x % y,
                  at / x / y,
                  at % entry.subgroupSize,
                  at / entry.subgroupSize};
      item.other = {std::allocator_arg, boost::context::fixedsize_stack(size_t{1} << 20),
                    [&](boost::context::fiber &&scheduler) {
                      item.other = std::move(scheduler);
                      entry.call(addresses.data());
                      item.waiting = Waiting::Finished;
                      return std::move(item.other);
                    }};
    }
    if (!runGroup(items, entry.subgroupSize))
      return false;
  }
  return true;
}

} // namespace passlight::test
