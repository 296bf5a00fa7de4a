#include "core/tools/profile/ProfileText.h"

#include "core/support/Text.h"

#include <QString>

#include <cmath>

namespace passlight::tools {

std::string formatMean(double mean) {
  return QString::number(std::round(mean * 100) / 100, 'g', 12).toStdString();
}

std::string formatShare(double share) {
  // Rounding must not make some look like none, or nearly all look like all.
  int64_t percent = std::llround(100 * share);
  return percent == 0 && share > 0     ? "under 1%"
         : percent == 100 && share < 1 ? "over 99%"
                                       : std::to_string(percent) + '%';
}

std::string formatEstimate(double nanoseconds) {
  double unit = std::pow(10, std::floor(std::log10(std::max(nanoseconds, 10.0))) - 1);
  return "≈ " + formatDuration(std::llround(std::round(nanoseconds / unit) * unit));
}

std::string describeProduct(const TargetInfo &chip) {
  return std::string(chip.product.name) + " (" + std::string(chip.name) + ')';
}

std::string describeEstimates(const TargetInfo &chip) {
  return "Estimates for the " + describeProduct(chip) + ", from counts and not from a measurement";
}

std::string unitOf(AccessSpace space, const TargetInfo &chip) {
  return space == AccessSpace::Global ? transactionNameOf(chip) + std::string("s") : "passes";
}

std::string describeMean(const AccessProfile &access, const TargetInfo &chip) {
  std::string mean = formatMean(access.perRequest());
  return mean + ' ' +
         (mean != "1"                           ? unitOf(access.space, chip)
          : access.space == AccessSpace::Global ? transactionNameOf(chip)
                                                : "pass");
}

std::string describeAccess(const AccessProfile &access, const TargetInfo &chip) {
  std::string ideal = formatMean(access.idealPerRequest());
  return describeMean(access, chip) + " a request, " +
         (ideal == formatMean(access.perRequest()) ? "the ideal" : "where " + ideal + " would do");
}

std::string describeBranch(const BranchProfile &branch, int subgroupSize) {
  std::string executions = countOf(branch.executions, "execution");
  return (branch.divergent == 0
              ? "never diverges in " + executions
              : "diverges in " + formatShare(ratioOf(branch.divergent, branch.executions)) +
                    " of " + executions) +
         (branch.entries == 0 ? ", and its body never runs"
                              : ", and runs with " + formatShare(branch.activeShare(subgroupSize)) +
                                    " of the lanes");
}

std::string describeOccupancy(const KernelProfile &kernel) {
  const KernelResources &resources = kernel.launch.resources;
  const std::array<std::string, namesOf(OccupancyLimit{}).size()> limits{
      "the subgroups that a core holds", "the workgroups that a core holds",
      "the barriers that a core has",
      formatBytes(resources.workgroupBytes) + " of workgroup memory",
      countOf(resources.registers, "register")};
  const Occupancy &occupancy = kernel.occupancy;
  return formatShare(occupancy.share) + ": " + countOf(occupancy.workgroups, "workgroup") +
         " on a core, limited by " + limits[static_cast<size_t>(occupancy.limit)] +
         (resources.registers < 0 ? " (or less: the registers are not known)" : "");
}

std::string describeGrid(const KernelProfile &kernel, const TargetInfo &chip) {
  int64_t workgroups = kernel.workgroupsPerLaunch();
  int64_t cores = chip.product.cores;
  std::string text = countOf(workgroups, "workgroup") + " of " +
                     countOf(kernel.threadsPerWorkgroup(), "thread") + " on " +
                     countOf(cores, "core");
  if (workgroups < cores)
    return text + ", of which " + std::to_string(cores - workgroups) + " stay idle";
  double waves = ratioOf(workgroups, cores * kernel.occupancy.workgroups);
  return waves <= 1 ? text + ", in one wave"
                    : text + ", in " + formatMean(std::ceil(10 * waves) / 10) + " waves";
}

std::string describeTraffic(const CacheTraffic &traffic) {
  return formatBytes(traffic.requested) + " requested, " + formatBytes(traffic.pastL1) +
         " past L1, " + formatBytes(traffic.pastL2) + " past L2";
}

std::string describeSampling(const KernelProfile &kernel) {
  if (!kernel.isSampled())
    return "exact, from every workgroup";
  return "sampled: " + std::to_string(kernel.sampledWorkgroups) + " of " +
         countOf(kernel.workgroups, "workgroup") + " were executed, and their counts scaled up";
}

std::string describeBound(Bound bound) {
  constexpr std::array texts{"arithmetic",   "the L1 cache",     "workgroup memory",
                             "the L2 cache", "memory bandwidth", "atomics",
                             "latency",      "launch overhead"};
  static_assert(texts.size() == namesOf(Bound{}).size());
  return texts[static_cast<size_t>(bound)];
}

/// Returns the accesses of a profile that are like `access`, in the order of the text.
static std::vector<const AccessProfile *> findAlike(const Profile &profile,
                                                    const AccessProfile &access) {
  std::vector<const AccessProfile *> found;
  for (const KernelProfile &kernel : profile.kernels)
    for (const AccessProfile &other : kernel.accesses)
      if (other.kind == access.kind && other.space == access.space &&
          other.place.sourceLine == access.place.sourceLine)
        found.push_back(&other);
  return found;
}

std::optional<AccessProfile> findEarlierAccess(const Profile &before, const Profile &after,
                                               const AccessProfile &access) {
  std::vector<const AccessProfile *> earlier = findAlike(before, access);
  std::vector<const AccessProfile *> later = findAlike(after, access);
  if (earlier.empty() || access.place.sourceLine == 0)
    return std::nullopt;
  auto own = std::ranges::find(later, access.place.line,
                               [](const AccessProfile *each) { return each->place.line; });
  if (own != later.end() && earlier.size() == later.size())
    return *earlier[own - later.begin()];
  auto addUp = [](const std::vector<const AccessProfile *> &accesses) {
    AccessProfile total = *accesses.front();
    for (const AccessProfile *each : std::span(accesses).subspan(1)) {
      total.requests += each->requests;
      total.transactions += each->transactions;
      total.idealTransactions += each->idealTransactions;
    }
    return total;
  };
  // A pass that only splits or merges ops, as a lowering does, has changed none of them.
  AccessProfile total = addUp(earlier);
  bool isOnlyRegrouped = !later.empty() && addUp(later).requests == total.requests &&
                         addUp(later).transactions == total.transactions;
  return isOnlyRegrouped ? access : total;
}

std::string describeAccessChange(const AccessProfile &before, const AccessProfile &after,
                                 const TargetInfo &chip) {
  std::string mean = formatMean(after.perRequest());
  if (mean == formatMean(before.perRequest()))
    return {};
  return std::string("took the ") + nameOf(after.kind) + " from " + describeMean(before, chip) +
         " a request to " + mean;
}

} // namespace passlight::tools
