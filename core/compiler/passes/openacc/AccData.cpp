#include "core/compiler/passes/openacc/AccData.h"

#include "core/compiler/passes/common/Remarks.h"
#include "core/compiler/passes/common/Views.h"
#include "core/compiler/passes/openacc/AccPresence.h"

#include "mlir/IR/Iterators.h"
#include "mlir/Transforms/RegionUtils.h"

#include <deque>

namespace passlight::compiler {
namespace {

bool hasModifier(Operation *clause, acc::DataClauseModifier wanted) {
  auto given = clause->getAttrOfType<acc::DataClauseModifierAttr>("modifiers");
  return given && acc::bitEnumContainsAny(given.getValue(), wanted);
}

bool startsAsZeros(Operation *clause) {
  return isa<acc::CreateOp>(clause) && (cast<acc::CreateOp>(clause).isCreateZero() ||
                                        hasModifier(clause, acc::DataClauseModifier::zero));
}

/// Returns the part of the buffer that the clause's bounds name. They list the innermost first.
Value sectionOf(IndexBuilder &b, Value buffer, Operation *clause) {
  SmallVector<Value> bounds = acc::getBounds(clause);
  if (bounds.empty())
    return buffer;
  SmallVector<OpFoldResult> offsets;
  SmallVector<OpFoldResult> sizes;
  for (Value bound : llvm::reverse(bounds)) {
    auto range = bound.getDefiningOp<acc::DataBoundsOp>();
    Value lower = range.getLowerbound() ? toIndex(b, range.getLowerbound()) : b.constant(0);
    offsets.push_back(lower);
    sizes.push_back(range.getUpperbound()
                        ? b.add(b.subtract(toIndex(b, range.getUpperbound()), lower), b.constant(1))
                        : toIndex(b, range.getExtent()));
  }
  return memref::SubViewOp::create(b, buffer, offsets, sizes,
                                   SmallVector<OpFoldResult>(sizes.size(), b.getIndexAttr(1)));
}

void copySection(Operation *clause, Value from, Value to) {
  IndexBuilder b(clause->getLoc(), clause);
  Value source = sectionOf(b, from, clause);
  gpu::MemcpyOp::create(b, Type(), ValueRange(), sectionOf(b, to, clause), source);
}

/// Returns why the op's effect on the present table cannot be computed statically, if it cannot.
std::optional<StringRef> obstacleInClause(Operation *op) {
  if (isConditional(op))
    return "is conditional";
  if (isa<acc::DeclareOp, acc::DeclareEnterOp, acc::HostDataOp, acc::AttachOp>(op) ||
      op->hasAttr("finalize") || hasModifier(op, acc::DataClauseModifier::always))
    return "needs the table at run time";
  if (!isa<ACC_DATA_CLAUSE_OPS>(op) || isPrivatizing(op) || isOffloaded(op))
    return std::nullopt;
  auto type = dyn_cast<MemRefType>(op->getOperand(0).getType());
  SmallVector<Value> bounds = acc::getBounds(op);
  if (!type || !type.getLayout().isIdentity())
    return "has a variable with a layout";
  if (!bounds.empty() &&
      (std::ssize(bounds) != type.getRank() ||
       !llvm::all_of(bounds, [](Value bound) { return bound.getDefiningOp<acc::DataBoundsOp>(); })))
    return "has bounds that are not one for each dimension";
  auto isHostUse = [](Operation *user) { return !isOfDialect(user, "acc") && !isOffloaded(user); };
  if (llvm::any_of(op->getUsers(), isHostUse))
    return "has its result used by the host";
  return std::nullopt;
}

/// Simulates OpenACC's present table over the module in program order. It only records the rewrites
/// to make, since a later op may still turn out to need the table at run time.
class PresentTable {
public:
  PresentTable(ModuleOp module, CallSiteAliases &aliases) {
    for (auto function : module.getOps<func::FuncOp>()) {
      names.emplace(function);
      hostVariables.emplace(aliases);
      visitRegions(function);
    }
  }

  /// The first op that keeps the table from being computed statically, and a sentence on why.
  Operation *blockingOp = nullptr;
  std::string obstacle;
  SmallVector<std::function<void()>> actions;
  /// The clauses and constructs that need a variable to be present, where it is not.
  SmallVector<PresenceCheck> failedChecks;

private:
  struct Entry {
    Operation *clause;
    Value host;
    Value device;
    /// The number of times that the entry is in `references`.
    int count = 0;
  };

  void giveUp(Operation *op, StringRef reason) {
    if (!blockingOp)
      std::tie(blockingOp, obstacle) = std::pair(op, describeOp(op) + " " + reason.str());
  }

  void visitRegions(Operation *parent) {
    for (Region &region : parent->getRegions()) {
      for (Block &block : region) {
        SmallVector<Entry *> before = references;
        for (Operation &op : block)
          visit(&op);
        if (!std::ranges::is_permutation(before, references))
          giveUp((references.empty() ? before : references).back()->clause,
                 "begins and ends in different blocks");
        references = before;
      }
    }
  }

  void visit(Operation *op) {
    if (blockingOp)
      return;
    if (std::optional<StringRef> reason = obstacleInClause(op))
      return giveUp(op, *reason);
    if (isDataEntry(op))
      return enter(op);
    if (isa<ACC_DATA_EXIT_OPS>(op))
      return leave(op);
    if (isComputeConstruct(op))
      redirect(op);
    else if (isa<CallOpInterface>(op) && !references.empty() && mayUseOpenAcc(op))
      giveUp(op, "may use variables that are present here");
    else
      visitRegions(op);
    if (isa<ACC_COMPUTE_CONSTRUCT_OPS, acc::DataOp, acc::KernelEnvironmentOp>(op))
      releaseClausesWithoutExit(op);
  }

  bool mayUseOpenAcc(Operation *call) {
    Operation *callee = cast<CallOpInterface>(call).resolveCallableInTable(&symbols);
    if (!callee)
      return true;
    if (auto [entry, isNew] = usesOpenAcc.try_emplace(callee, true); !isNew)
      return entry->second;
    bool uses = findOpIn(callee, [&](Operation *op) {
      return isa<ACC_COMPUTE_AND_DATA_CONSTRUCT_OPS>(op) ||
             (isa<CallOpInterface>(op) && mayUseOpenAcc(op));
    });
    return usesOpenAcc[callee] = uses;
  }

  bool isPresent(Value variable) const { return present.contains(identityOf(variable)); }

  /// Returns the variable's entry, or null. Gives up if an entry merely overlaps the variable.
  Entry *find(Value variable, Operation *user) {
    Entry *entry = present.lookup(identityOf(variable));
    if (!entry &&
        !hostVariables->overlapsOf(variable, [&](Value host) { return !isPresent(host); }).empty())
      giveUp(user, "uses a buffer that may overlap a present one");
    return entry;
  }

  Entry *allocate(Operation *clause, Value host) {
    Entry *entry = &entries.emplace_back(Entry{clause, host});
    PASSLIGHT_ASSERT(!isPresent(host), "a variable has one entry in the present table");
    present[identityOf(host)] = entry;
    hostVariables->add(host);
    actions.emplace_back([entry, clause, host, name = names->of(host)] {
      IndexBuilder b(clause->getLoc(), clause);
      auto alloc = gpu::AllocOp::create(b, host.getType(), Type(), ValueRange(),
                                        b.dynamicSizesOf(host), ValueRange());
      entry->device = alloc.getMemref();
      if (isa<acc::CopyinOp>(clause))
        copySection(clause, host, entry->device);
      else if (startsAsZeros(clause))
        gpu::MemsetOp::create(b, Type(), ValueRange(), entry->device,
                              b.zeroOf(getElementTypeOrSelf(host)));
      emitRemark(clause->getLoc()) << name << " gets a buffer on the device"
                                   << (isa<acc::CopyinOp>(clause) ? ", and is copied to it" : "");
    });
    return entry;
  }

  void enter(Operation *clause) {
    Value host = hostVariableOf(acc::getVar(clause));
    Entry *entry = find(host, clause);
    if (takesReference(clause)) {
      if (entry &&
          (!acc::getBounds(entry->clause).empty() || sharesConstruct(entry->clause, clause)))
        giveUp(clause, "names a variable twice, or a part of one that is present");
      else if (entry)
        actions.emplace_back([loc = clause->getLoc(), name = names->of(host)] {
          emitRemark(loc) << name << " is present already, and is not copied";
        });
      entry = references.emplace_back(entry ? entry : allocate(clause, host));
      ++entry->count;
    }
    if (!entry) {
      if (needsPresence(clause))
        failedChecks.push_back({clause, host});
      return;
    }
    if (isa<acc::PresentOp>(clause) && exceedsSection(clause, entry->clause))
      failedChecks.push_back({clause, host});
    entryOfClause[clause] = entry;
    actions.emplace_back([entry, clause, host] {
      if (isa<acc::UpdateDeviceOp>(clause))
        copySection(clause, host, entry->device);
      clause->getResult(0).replaceUsesWithIf(entry->device, [](OpOperand &use) {
        return isOffloaded(use.getOwner()) || isa<acc::ReductionOp>(use.getOwner());
      });
    });
  }

  static bool sharesConstruct(Operation *first, Operation *second) {
    return llvm::any_of(first->getUsers(), [&](Operation *user) {
      return llvm::is_contained(second->getUsers(), user);
    });
  }

  /// Drops one reference to the entry, and returns whether it was the last.
  bool dropReference(Entry *entry) {
    if (auto found = llvm::find(llvm::reverse(references), entry); found != references.rend())
      references.erase(std::prev(found.base()));
    else
      giveUp(entry->clause, "ends twice");
    if (--entry->count > 0)
      return false;
    present.erase(identityOf(entry->host));
    return true;
  }

  void release(Entry *entry, Operation *after) {
    actions.emplace_back([entry, after] {
      IndexBuilder b(after->getLoc(), after->getNextNode());
      gpu::DeallocOp::create(b, Type(), ValueRange(), entry->device);
    });
  }

  void leave(Operation *exit) {
    Operation *clause = acc::getAccVar(exit).getDefiningOp();
    Entry *entry = entryOfClause.lookup(clause);
    bool isUpdate = isa<acc::UpdateHostOp>(exit);
    if (!isDataEntry(clause))
      giveUp(exit, "ends a clause that is not known here");
    if (!entry || (!isUpdate && !takesReference(clause) && !isa<acc::GetDevicePtrOp>(clause)))
      return;
    bool isLast = !isUpdate && dropReference(entry);
    if (isUpdate || (isLast && isa<acc::CopyoutOp>(exit))) {
      // An exit without bounds is for the section that came in.
      Operation *section = acc::getBounds(exit).empty() ? entry->clause : exit;
      if (acc::getBounds(section) != acc::getBounds(exit))
        giveUp(exit, "lacks the bounds of the clause that it ends");
      actions.emplace_back(
          [entry, exit] { copySection(exit, entry->device, exit->getOperand(1)); });
    }
    if (isLast)
      release(entry, exit);
  }

  void releaseClausesWithoutExit(Operation *construct) {
    for (Value operand : construct->getOperands()) {
      Entry *entry = entryOfClause.lookup(operand.getDefiningOp());
      if (entry && takesReference(operand.getDefiningOp()) &&
          llvm::none_of(operand.getUsers(), llvm::IsaPred<ACC_DATA_EXIT_OPS>) &&
          dropReference(entry))
        release(entry, construct);
    }
  }

  /// Points the construct at the device copies of present variables that it uses without a clause.
  void redirect(Operation *construct) {
    SmallVector<OpOperand *> uses;
    visitUsedValuesDefinedAbove(construct->getRegions(),
                                [&](OpOperand *use) { uses.push_back(use); });
    for (Operation *clause : privatizingClausesOf(construct))
      if (isa<acc::ReductionOp>(clause))
        uses.push_back(&clause->getOpOperand(0));
    for (OpOperand *use : uses) {
      Value buffer = use->get();
      if (!isBuffer(buffer) || isa_and_present<ACC_DATA_ENTRY_OPS>(buffer.getDefiningOp()))
        continue;
      Value base = buffer;
      while (!isPresent(base) && viewSourceOf(base))
        base = viewSourceOf(base);
      if (Entry *entry = find(isPresent(base) ? base : buffer, construct))
        actions.emplace_back([=] {
          OpBuilder builder(construct->isAncestor(use->getOwner()) ? construct : use->getOwner());
          use->set(sameViewOf(builder, buffer, base, entry->device));
        });
      else if (needsPresenceByDefault(construct, *use))
        failedChecks.push_back({construct, base});
    }
  }

  SymbolTableCollection symbols;
  std::optional<ValueNames> names;
  DenseMap<Operation *, bool> usesOpenAcc;
  std::deque<Entry> entries;
  DenseMap<Operation *, Entry *> entryOfClause;
  /// The references that are held: each entry appears once for each clause that holds it.
  SmallVector<Entry *> references;
  /// The entries that have references, by their variable's identity.
  DenseMap<const void *, Entry *> present;
  std::optional<OverlapFinder> hostVariables;
};

/// Erases the data ops, and replaces the remaining uses of a clause's result by the host variable.
void removeDataOps(ModuleOp module) {
  module.walk([](Operation *op) {
    if (isDataEntry(op))
      op->getResult(0).replaceUsesWithIf(
          acc::getVar(op), [](OpOperand &use) { return !isComputeConstruct(use.getOwner()); });
  });
  module.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (isa<ACC_DATA_CONSTRUCT_STRUCTURED_OPS, acc::KernelEnvironmentOp>(op)) {
      IndexBuilder b(op->getLoc(), op->getNextNode());
      inlineRegion(b, op->getRegion(0));
    }
    if (isa<ACC_DATA_CONSTRUCT_OPS, ACC_DATA_EXIT_OPS, acc::KernelEnvironmentOp, acc::WaitOp,
            acc::InitOp, acc::ShutdownOp, acc::SetOp, acc::GlobalConstructorOp,
            acc::GlobalDestructorOp>(op) &&
        op->use_empty())
      op->erase();
  });
}

} // namespace

FailureOr<bool> lowerDataClauses(ModuleOp module) {
  CallSiteAliases aliases(module);
  PresentTable table(module, aliases);
  reportAbsentData(module, table.blockingOp ? findAbsentData(module, aliases) : table.failedChecks,
                   aliases);
  if (!table.blockingOp) {
    for (const std::function<void()> &action : table.actions)
      action();
  } else if (Operation *zeroed = findOpIn(module, startsAsZeros)) {
    return emitError(zeroed->getLoc()) << "this variable must start as zeros on the device, but "
                                          "has no buffer of its own there: "
                                       << table.obstacle;
  } else {
    emitRemark(table.blockingOp->getLoc())
        << "data clauses make no copies, and insert-gpu-allocs will: " << table.obstacle;
  }
  removeDataOps(module);
  return !table.blockingOp;
}

} // namespace passlight::compiler
