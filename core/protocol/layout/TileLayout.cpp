#include "core/protocol/layout/TileLayout.h"

#include "core/support/Text.h"

#include <algorithm>
#include <numeric>

namespace passlight::protocol {

/// Applies the operation to the two numbers of each dimension.
static Extents zipExtents(const Extents &left, const Extents &right, auto operation) {
  Extents result(left.size());
  std::ranges::transform(left, right, result.begin(), operation);
  return result;
}

static int64_t volumeOf(const Extents &shape) {
  return std::reduce(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

static std::string joinNumbers(const std::vector<int64_t> &numbers, std::string_view separator) {
  std::vector<std::string> parts;
  parts.reserve(numbers.size());
  for (int64_t number : numbers)
    parts.push_back(std::to_string(number));
  return join(parts, separator);
}

std::string formatShape(const Extents &shape) { return joinNumbers(shape, "×"); }

std::string formatIndex(const Extents &index) { return "[" + joinNumbers(index, ", ") + "]"; }

std::string formatOwners(const std::vector<int64_t> &owners) {
  if (owners.size() < 3)
    return joinNumbers(owners, ",");
  int64_t step = owners[1] - owners[0];
  bool isRegular = std::ranges::adjacent_find(owners, [&](int64_t one, int64_t next) {
                     return next - one != step;
                   }) == owners.end();
  if (isRegular && step == 1)
    return joinNumbers({owners.front(), owners.back()}, "-");
  if (isRegular && owners.size() > 3)
    return joinNumbers({owners[0], owners[1]}, ",") + ".." + std::to_string(owners.back());
  return joinNumbers(owners, ",");
}

std::vector<Extents> originsIn(const Extents &shape, const Extents &step) {
  std::vector<Extents> origins{{}};
  for (size_t at = 0; at < shape.size(); ++at) {
    std::vector<Extents> longer;
    for (const Extents &origin : origins)
      for (int64_t index = 0; index < shape[at]; index += step[at])
        longer.emplace_back(origin).push_back(index);
    origins = std::move(longer);
  }
  return origins;
}

bool LayoutLevel::holds(int64_t owner, const Extents &index, const Extents &shape) const {
  for (size_t at = 0; at < shape.size(); ++at) {
    int64_t period = std::min(grid[at], shape[at] / block[at]);
    if (owner / strides[at] % grid[at] % period != index[at] / block[at] % period)
      return false;
  }
  return true;
}

std::vector<int64_t> LayoutLevel::ownersOf(const Extents &index, const Extents &shape) const {
  std::vector<int64_t> owners;
  for (int64_t owner = 0; owner < count; ++owner)
    if (holds(owner, index, shape))
      owners.push_back(owner);
  return owners;
}

Extents LayoutLevel::roundsIn(const Extents &shape) const {
  return zipExtents(zipExtents(shape, block, std::divides()), grid,
                    [](int64_t blocks, int64_t owners) { return (blocks + owners - 1) / owners; });
}

std::vector<Extents> LayoutLevel::originsOf(int64_t owner, const Extents &shape) const {
  std::vector<Extents> origins = originsIn(shape, zipExtents(grid, block, std::multiplies()));
  for (Extents &origin : origins)
    for (size_t at = 0; at < shape.size(); ++at)
      origin[at] = (origin[at] + owner / strides[at] % grid[at] * block[at]) % shape[at];
  return origins;
}

std::vector<int64_t> TileLayout::subgroupsOf(const Extents &index) const {
  return subgroups.ownersOf(index, shape);
}

std::vector<int64_t> TileLayout::lanesOf(const Extents &index) const {
  return lanes.ownersOf(zipExtents(index, instruction, std::modulus()), instruction);
}

TileLayout TileLayout::ofOneInstruction() const {
  TileLayout tile = *this;
  if (problem.empty()) {
    tile.shape = instruction;
    tile.subgroups = {};
  }
  return tile;
}

std::string TileLayout::title() const {
  return (role.empty() ? "" : role + ": ") + names + ", " + formatShape(shape) + " " + element;
}

static std::string describeDistribution(const LayoutLevel &level, const Extents &shape,
                                        const char *owner) {
  int64_t rounds = volumeOf(level.roundsIn(shape));
  std::string text = countOf(level.count, owner) + " with " +
                     (rounds > 1 ? countOf(rounds, "block") : "a block") + " of " +
                     formatShape(level.block) + (level.count > 1 ? " each" : "");
  if (size_t sharing = level.ownersOf(Extents(shape.size()), shape).size(); sharing > 1)
    text += ", shared by " + std::to_string(sharing);
  return text;
}

std::vector<std::string> TileLayout::describeLevels() const {
  if (!problem.empty())
    return {problem};
  std::vector<std::string> levels;
  if (subgroups.exists())
    levels.push_back(describeDistribution(subgroups, shape, "subgroup"));
  if (int64_t count = volumeOf(subgroupBlock()) / volumeOf(instruction); count > 1)
    levels.push_back(countOf(count, "instruction tile") + " of " + formatShape(instruction) +
                     (subgroups.exists() ? " in a block" : ""));
  if (lanes.exists())
    levels.push_back(describeDistribution(lanes, instruction, "lane"));
  if (levels.empty())
    levels.emplace_back("one instruction tile, not yet distributed to lanes");
  return levels;
}

static std::string nameOwners(const std::vector<int64_t> &owners, const std::string &noun) {
  return noun + (owners.size() > 1 ? "s " : " ") + formatOwners(owners);
}

std::vector<std::string> TileLayout::describeElement(const Extents &index) const {
  std::vector<std::string> lines{"element " + formatIndex(index) + " of " + names};
  auto roundOf = [](const LayoutLevel &level, const Extents &position) {
    return zipExtents(zipExtents(position, level.block, std::divides()), level.grid,
                      std::divides());
  };
  Extents inBlock = zipExtents(index, subgroupBlock(), std::modulus());
  if (subgroups.exists()) {
    bool hasRounds = volumeOf(subgroups.roundsIn(shape)) > 1;
    lines.push_back(nameOwners(subgroupsOf(index), "subgroup") + ", at " + formatIndex(inBlock) +
                    " in " +
                    (hasRounds ? "block " + formatIndex(roundOf(subgroups, index)) : "the block"));
  }
  Extents inTile = zipExtents(inBlock, instruction, std::modulus());
  if (instruction != subgroupBlock())
    lines.push_back("instruction tile " +
                    formatIndex(zipExtents(inBlock, instruction, std::divides())) + ", at " +
                    formatIndex(inTile));
  if (lanes.exists()) {
    Extents inFragment =
        zipExtents(zipExtents(roundOf(lanes, inTile), lanes.block, std::multiplies()),
                   zipExtents(inTile, lanes.block, std::modulus()), std::plus());
    Extents fragment = zipExtents(lanes.roundsIn(instruction), lanes.block, std::multiplies());
    lines.push_back(nameOwners(lanesOf(index), "lane") + ", at " + formatIndex(inFragment) +
                    " in a fragment of " + formatShape(fragment));
  }
  return lines;
}

} // namespace passlight::protocol
