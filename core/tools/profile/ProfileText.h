#pragma once

// The words for a profile, which the window and the command line share.

#include "core/protocol/profile/Profile.h"

namespace passlight::tools {

/// Formats a mean number of transactions: "4", "4.25".
std::string formatMean(double mean);
/// Formats a share from 0 to 1: "50%".
std::string formatShare(double share);
/// Formats an estimated time with two digits and the sign that marks it as one: "≈ 2.9 ms".
std::string formatEstimate(double nanoseconds);
/// Returns the product that estimates are for, with its chip: "H100 SXM (sm_90)".
std::string describeProduct(const TargetInfo &chip);
/// Returns "Estimates for the H100 SXM (sm_90), from counts and not from a measurement".
std::string describeEstimates(const TargetInfo &chip);

/// Returns "sectors", "cache lines" or "passes".
std::string unitOf(AccessSpace space, const TargetInfo &chip);
/// Returns an access's transactions for each request: "32 sectors" or "1 pass".
std::string describeMean(const AccessProfile &access, const TargetInfo &chip);
/// Returns "32 sectors a request, where 4 would do", or "4 sectors a request, the ideal".
std::string describeAccess(const AccessProfile &access, const TargetInfo &chip);
/// Returns "diverges in 50% of 128 executions, and runs with 50% of the lanes".
std::string describeBranch(const BranchProfile &branch, int subgroupSize);
/// Returns "25%: 2 workgroups on a core, limited by 125 registers a thread".
std::string describeOccupancy(const KernelProfile &kernel);
/// Returns "1024 workgroups of 256 threads on 132 cores, in 3.9 waves".
std::string describeGrid(const KernelProfile &kernel, const TargetInfo &chip);
/// Returns "4 GiB requested, 4 GiB past L1, 192 MiB past L2".
std::string describeTraffic(const CacheTraffic &traffic);
/// Returns "sampled: 5 of 1024 workgroups were executed, and their counts scaled up", or that all
/// were.
std::string describeSampling(const KernelProfile &kernel);
/// Returns a bound in words, such as "the L1 cache".
std::string describeBound(Bound bound);

/// Returns the earlier stage's access that corresponds to `access`, or nothing. Accesses of one
/// kind, space and line of the input correspond in order, or are added up if their number has
/// changed.
std::optional<AccessProfile> findEarlierAccess(const Profile &before, const Profile &after,
                                               const AccessProfile &access);
/// Returns "took the store from 32 sectors a request to 4", or nothing if that has not changed.
std::string describeAccessChange(const AccessProfile &before, const AccessProfile &after,
                                 const TargetInfo &chip);

} // namespace passlight::tools
