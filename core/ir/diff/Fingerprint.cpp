#include "core/ir/diff/Fingerprint.h"

#include "core/ir/text/OpLine.h"
#include "core/support/Text.h"

#include <unordered_map>
#include <utility>

namespace passlight::ir {

static uint64_t hashOfListedOps(const Listing &listing) {
  bool isUnordered = listing.ops.front().line == 0;
  uint64_t sum = 0;
  uint64_t hash = 0;
  OpIndex first = 0;
  auto relative = [&](OpIndex op) { return op <= 0 ? INT32_MIN : op - first; };
  for (OpIndex op = 0; op < listing.opCount(); ++op) {
    const ListedOp &listed = listing.ops[op];
    if (isUnordered && listed.parent == 0) {
      sum += std::exchange(hash, 0);
      first = op;
    }
    hash = mixHash(mixHash(mixHash(hash, listed.signature), relative(listed.parent)), listed.block);
    for (ValueRef operand : listing.operandsOf(op))
      hash = mixHash(mixHash(hash, relative(operand.op)), operand.slot);
  }
  return sum + hash;
}

/// Hashes the labels and successors in the text, with each name numbered by its first mention.
static uint64_t hashOfBlockNames(std::string_view text) {
  std::unordered_map<std::string_view, size_t> numbers;
  uint64_t hash = 0;
  for (size_t at = text.find('^'); at != npos; at = text.find('^', at)) {
    size_t end = endOfName(text, at + 1);
    size_t number = numbers.try_emplace(text.substr(at, end - at), numbers.size()).first->second;
    hash = mixHash(hash, number + 1);
    size_t before = at == 0 ? npos : text.find_last_not_of(' ', at - 1);
    // The comment after a label lists its predecessors.
    at = before == npos || text[before] == '\n' ? text.find('\n', end) : end;
  }
  return hash;
}

/// Returns the hash of each blob in the text's section of resources, by the blob's name.
static std::unordered_map<std::string_view, uint64_t> hashesOfBlobs(std::string_view text) {
  std::unordered_map<std::string_view, uint64_t> hashes;
  text.remove_prefix(std::min(findText(text, "\n{-#"), text.size()));
  while (!text.empty()) {
    std::string_view line = trim(takeLine(text));
    if (size_t colon = line.find(": \"0x"); colon != npos)
      hashes[line.substr(0, colon)] = hashText(line.substr(colon, line.rfind('"') - colon));
  }
  return hashes;
}

uint64_t fingerprintOf(const Listing &listing, std::string_view text) {
  uint64_t hash = hashOfListedOps(listing);
  for (auto [name, blob] : hashesOfBlobs(text))
    hash += mixHash(hashText(name), blob);
  while (!text.empty()) {
    std::string_view outermostOp = text.substr(0, findText(text, "\n}"));
    hash += hashOfBlockNames(outermostOp);
    text.remove_prefix(std::min(outermostOp.size() + 1, text.size()));
  }
  return hash;
}

uint64_t hashFunctionsNamed(const Listing &listing, std::string_view name) {
  uint64_t symbol = hashText(name);
  uint64_t hash = 0;
  for (OpIndex function = 0; function < listing.opCount(); ++function) {
    if (listing.ops[function].symbol != symbol || !listing.nameOf(function).ends_with("func"))
      continue;
    // Ops are in pre-order, so the body ends at the first op whose parent precedes the function.
    auto inFunction = [function](OpIndex op) { return std::max(op - function, noOp); };
    for (OpIndex op = function;
         op < listing.opCount() && (op == function || listing.ops[op].parent >= function); ++op) {
      const ListedOp &listed = listing.ops[op];
      hash = mixHash(mixHash(hash, listed.signature), inFunction(listed.parent));
      hash = mixHash(hash, op == function ? 0 : listed.block);
      for (ValueRef operand : listing.operandsOf(op))
        hash = mixHash(mixHash(hash, inFunction(operand.op)), operand.slot);
    }
    if (int line = listing.ops[function].line; line > 0)
      hash =
          mixHash(hash, hashOfBlockNames({listing.lineText(line).begin(),
                                          listing.lineText(listing.lastLineOf(function)).end()}));
  }
  return hash;
}

void hashResourcesIntoOps(Listing &listing, std::string_view text) {
  constexpr std::string_view keyword = "dense_resource<";
  auto blobs = hashesOfBlobs(text);
  for (int line = 1; line <= listing.lineCount() && !blobs.empty(); ++line) {
    std::string_view rest = listing.lineText(line);
    OpIndex op = listing.opAtLine(line);
    for (size_t at = rest.find(keyword); at != npos && op != noOp; at = rest.find(keyword)) {
      rest.remove_prefix(at + keyword.size());
      if (auto blob = blobs.find(rest.substr(0, rest.find('>'))); blob != blobs.end())
        listing.ops[op].signature = mixHash(listing.ops[op].signature, blob->second);
    }
  }
}

void hashSuccessorsIntoOps(Listing &listing) {
  for (int line = 1; line <= listing.lineCount(); ++line) {
    std::string_view text = trim(listing.lineText(line));
    OpIndex op = listing.opAtLine(line);
    if (op == noOp || text.starts_with('^'))
      continue;
    for (size_t at = text.find('^'); at != npos; at = text.find('^', at + 1))
      listing.ops[op].signature = mixHash(listing.ops[op].signature,
                                          hashText(text.substr(at, endOfName(text, at + 1) - at)));
  }
}

} // namespace passlight::ir
