#include "core/ir/search/FunctionHash.h"

#include "core/ir/text/OpLine.h"
#include "core/support/Text.h"

namespace passlight::ir {

static bool isNamedFunction(const Listing &listing, OpIndex op) {
  return listing.ops[op].symbol != 0 && listing.nameOf(op).ends_with("func");
}

uint64_t hashFunctionsNamed(const Listing &listing, std::string_view name) {
  uint64_t symbol = hashText(name);
  uint64_t hash = 0;
  for (OpIndex function = 0; function < listing.opCount(); ++function) {
    if (listing.ops[function].symbol != symbol || !isNamedFunction(listing, function))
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
  }
  return hash;
}

std::string functionAtLine(const Listing &listing, int line) {
  for (OpIndex op = listing.opAtLine(line); op != noOp; op = listing.ops[op].parent)
    if (isNamedFunction(listing, op) && listing.ops[op].line > 0)
      return std::string(OpLine(trim(listing.lineText(listing.ops[op].line))).symbol());
  return {};
}

} // namespace passlight::ir
