// Puts the launches and copies of asynchronous OpenACC ops on queues.
//
//   acc.parallel async(%one) { ... }      %0 = func.call @passlight_queue_tail(%one)
//                                         %1 = gpu.launch async [%0] { ... }
//                                     =>  func.call @passlight_set_queue_tail(%one, %1)
//   acc.wait(%one)                        %2 = func.call @passlight_queue_tail(%one)
//                                         gpu.wait [%2]

#include "core/compiler/passes/openacc/AccQueues.h"

#include "core/compiler/analysis/Accesses.h"
#include "core/compiler/passes/common/AsyncTokens.h"
#include "core/compiler/passes/openacc/AccOps.h"

namespace passlight::compiler {
namespace {

using QueueClauses = AccQueueLowering::Clauses;

/// The number of the queue that `async` without a value names.
constexpr int64_t defaultQueue = -1;

bool isSet(ArrayAttr list) { return list && !list.empty(); }

QueueClauses queueClausesOf(Operation *op) {
  QueueClauses clauses;
  auto setAsync = [&](ValueRange queues, bool isBare) {
    clauses.isAsync = isBare || !queues.empty();
    clauses.queue = queues.empty() ? Value() : queues.front();
  };
  // A wait with a device number counts as one for all queues, which is safe.
  auto setWait = [&](ValueRange queues, bool waitsForAll) {
    clauses.waitsForAll = waitsForAll;
    if (!waitsForAll)
      clauses.awaited = queues;
  };
  TypeSwitch<Operation *>(op)
      .Case<ACC_COMPUTE_CONSTRUCT_OPS, acc::DataOp, acc::UpdateOp, acc::KernelEnvironmentOp>(
          [&](auto typed) {
            ArrayAttr devnums = typed.getHasWaitDevnumAttr();
            setAsync(typed.getAsyncOperands(), isSet(typed.getAsyncOnlyAttr()));
            setWait(typed.getWaitOperands(),
                    isSet(typed.getWaitOnlyAttr()) ||
                        (devnums &&
                         llvm::is_contained(devnums, BoolAttr::get(op->getContext(), true))));
            clauses.mayRunOnHost = isComputeConstruct(op) && isConditional(op);
          })
      .Case<acc::EnterDataOp, acc::ExitDataOp>([&](auto typed) {
        setAsync(typed.getAsyncOperandMutable().getAsOperandRange(), typed.getAsync());
        setWait(typed.getWaitOperands(), typed.getWait());
      })
      .Case([&](acc::WaitOp wait) {
        setAsync(wait.getAsyncOperandMutable().getAsOperandRange(), wait.getAsync());
        setWait(wait.getWaitOperands(), wait.getWaitOperands().empty());
      })
      .Case<ACC_DATA_CLAUSE_OPS>(
          [&](auto) { setAsync(acc::getAsyncOperands(op), isSet(acc::getAsyncOnly(op))); });
  return clauses;
}

bool isQueueDirective(Operation *op) {
  return isa<ACC_COMPUTE_CONSTRUCT_OPS, acc::DataOp, acc::UpdateOp, acc::KernelEnvironmentOp,
             acc::EnterDataOp, acc::ExitDataOp, acc::WaitOp>(op);
}

/// Returns the directive that a data clause belongs to, or null. A clause stands alone if the host
/// does other work between an entry and the directive, or waits between the directive and an exit.
Operation *directiveOfClause(Operation *clause) {
  bool isEntry = isDataEntry(clause);
  auto next = [&](Operation *op) { return isEntry ? op->getNextNode() : op->getPrevNode(); };
  for (Operation *op = next(clause); op; op = next(op)) {
    if (isQueueDirective(op) && llvm::is_contained(op->getOperands(), acc::getAccVar(clause)))
      return !isEntry && isa<acc::EnterDataOp>(op) ? nullptr : op;
    if (isEntry ? !isOfDialect(op, "acc") && !isMemoryEffectFree(op)
                : isa<acc::WaitOp>(op) || holdsAny<acc::WaitOp>(op))
      break;
  }
  return nullptr;
}

/// Returns why the op's queues cannot be followed, if they cannot.
std::optional<StringRef> obstacleToQueues(Operation *op) {
  if (auto set = dyn_cast<acc::SetOp>(op); set && set.getDefaultAsync())
    return "changes the default queue";
  auto isSpecific = [](Attribute type) {
    return cast<acc::DeviceTypeAttr>(type).getValue() != acc::DeviceType::None;
  };
  for (StringRef name :
       {"asyncOperandsDeviceType", "asyncOnly", "waitOperandsDeviceType", "waitOnly"})
    if (auto types = op->getAttrOfType<ArrayAttr>(name); types && llvm::any_of(types, isSpecific))
      return "has queues for a device_type";
  return std::nullopt;
}

/// Builds the queue's number. Compilers disagree on what a negative one means, so an op with such a
/// number goes on the default queue, and is waited for as well.
Value numberOfQueue(IndexBuilder &b, Value given) {
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIntOp::create(b, value, 64);
  };
  if (std::optional<int64_t> number = given ? getConstantIntValue(given) : defaultQueue)
    return constant(std::max(*number, defaultQueue));
  return arith::MaxSIOp::create(b, b.castIndex(given, b.getI64Type()), constant(defaultQueue));
}

/// Builds the tail for an op that will replace it. If the previous op has just set the tail, that
/// op's token serves, and so the ops of a directive form a plain chain.
Value takeQueueTail(IndexBuilder &b, Value queue) {
  Operation *previous = b.getInsertionPoint()->getPrevNode();
  while (previous && (isMemoryEffectFree(previous) || isa<gpu::AllocOp>(previous)))
    previous = previous->getPrevNode();
  if (!previous || !isQueueCall(previous) || previous->getNumResults() > 0 ||
      !isEqualConstantIntOrValue(previous->getOperand(0), queue))
    return createQueueTail(b, queue);
  Value token = previous->getOperand(1);
  previous->erase();
  return token;
}

/// Moves a temporary to the device, where a queue can free it. Returns the new free, or null.
Operation *moveTemporaryToDevice(memref::DeallocOp free) {
  auto alloc = free.getMemref().getDefiningOp<memref::AllocOp>();
  if (!alloc || !alloc.getType().getLayout().isIdentity() ||
      alloc->getBlock() != free->getBlock() ||
      llvm::count_if(alloc->getUsers(), llvm::IsaPred<memref::DeallocOp>) > 1)
    return nullptr;
  bool isHostShared = llvm::any_of(alloc->getUsers(), [&](Operation *user) {
    return user != free && !user->getParentOfType<gpu::LaunchOp>();
  });
  IRRewriter(alloc).replaceOpWithNewOp<gpu::AllocOp>(alloc, alloc.getType(), Type(), ValueRange(),
                                                     alloc.getDynamicSizes(), ValueRange(),
                                                     isHostShared);
  return IRRewriter(free).replaceOpWithNewOp<gpu::DeallocOp>(free, Type(), ValueRange(),
                                                             free.getMemref());
}

/// Puts a device op on the queue. Before any other access to memory, the host waits for the queue.
void putOnQueue(Operation *op, Value queue) {
  if (auto free = dyn_cast<memref::DeallocOp>(op))
    if (Operation *onDevice = moveTemporaryToDevice(free))
      op = onDevice;
  IndexBuilder b(op->getLoc(), op);
  auto onGpu = dyn_cast<gpu::AsyncOpInterface>(op);
  if (!onGpu)
    return waitForTokens(b, createQueueTail(b, queue));
  if (onGpu.getAsyncToken())
    return;
  gpu::AsyncOpInterface started = makeAsynchronous(op, takeQueueTail(b, queue));
  b.setInsertionPointAfter(started);
  setQueueTail(b, queue, started.getAsyncToken());
}

} // namespace

bool hasAsyncClause(Operation *op) { return isOfDialect(op, "acc") && queueClausesOf(op).isAsync; }

AccQueueLowering::AccQueueLowering(ModuleOp module) : module(module) {
  Operation *first = findOpIn(module, hasAsyncClause);
  if (!first)
    return;
  firstAsync = first->getLoc();
  SmallVector<Operation *> ops;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isOfDialect(op, "acc") && !isOffloaded(op))
      ops.push_back(op);
  });
  for (Operation *op : ops) {
    if (std::optional<StringRef> reason = obstacleToQueues(op))
      giveUp(describeOp(op) + " " + *reason);
    if (isQueueDirective(op))
      markDirective(op, queueClausesOf(op));
    if (!isDataEntry(op) && !isa<ACC_DATA_EXIT_OPS>(op))
      continue;
    Clauses clauses = queueClausesOf(op);
    if (Operation *directive = directiveOfClause(op); directive && !clauses.isAsync)
      clauses = queueClausesOf(directive);
    if (clauses.isAsync)
      mark({.isAsync = true, .queue = clauses.queue, .mayRunOnHost = clauses.mayRunOnHost}, op, op);
  }
}

void AccQueueLowering::giveUp(const Twine &reason) {
  if (obstacle.empty())
    obstacle = reason.str();
}

/// Brackets the ops from `first` to `last`. With a null `last`, the bracket is empty.
void AccQueueLowering::mark(const Clauses &clauses, Operation *first, Operation *last) {
  ImplicitLocOpBuilder b(first->getLoc(), first);
  SmallVector<Value> values(clauses.awaited);
  if (clauses.queue)
    values.push_back(clauses.queue);
  for (Value &value : values) {
    if (dominance.properlyDominates(value, first))
      continue;
    if (!matchPattern(value, m_Constant()))
      return giveUp("the number of a queue is computed after " + describeOp(first));
    value = b.clone(*value.getDefiningOp())->getResult(0);
  }
  Operation *begin = UnrealizedConversionCastOp::create(b, b.getIndexType(), values);
  if (last) {
    beginOf[first] = begin;
    b.setInsertionPointAfter(last);
  }
  brackets.push_back(
      {clauses, begin, UnrealizedConversionCastOp::create(b, b.getIndexType(), ValueRange())});
}

void AccQueueLowering::markDirective(Operation *directive, const Clauses &clauses) {
  // The wait comes before the directive's data clauses, and before their markers.
  Operation *start = directive;
  for (Value operand : directive->getOperands())
    if (Operation *clause = operand.getDefiningOp(); isDataEntry(clause) &&
                                                     directiveOfClause(clause) == directive &&
                                                     clause->isBeforeInBlock(start))
      start = clause;
  if (clauses.waitsForAll || !clauses.awaited.empty())
    mark(clauses, beginOf.lookup_or(start, start), nullptr);
  if (!clauses.isAsync || directive->getNumRegions() == 0)
    return;

  Clauses own{.isAsync = true, .queue = clauses.queue, .mayRunOnHost = clauses.mayRunOnHost};
  Region &body = directive->getRegion(0);
  // Of a data construct, only the frees after its body are asynchronous.
  if (!isa<acc::DataOp>(directive))
    mark(own, directive, directive);
  else if (body.hasOneBlock() && body.front().mightHaveTerminator())
    mark(own, body.front().getTerminator(), directive);
  else if (!body.empty())
    giveUp(describeOp(directive) + " has branches");
  if (isComputeConstruct(directive) && obstacle.empty())
    copyFirstprivates(directive);
}

/// Gives the construct copies of its firstprivate variables, since the host may change them as soon
/// as it goes on.
void AccQueueLowering::copyFirstprivates(Operation *construct) {
  for (Operation *clause : privatizingClausesOf(construct)) {
    Value variable = acc::getVar(clause);
    if (!isa<acc::FirstprivateOp>(clause))
      continue;
    if (isDataEntry(variable.getDefiningOp()) || isOnDevice(variable))
      return giveUp(describeOp(clause) + " takes its value from the device");
    IndexBuilder b(clause->getLoc(), clause);
    Value copy = memref::AllocOp::create(b, cast<MemRefType>(variable.getType()),
                                         b.dynamicSizesOf(variable));
    clause->setOperand(0, copy);
    b.setInsertionPoint(brackets.back().begin);
    memref::CopyOp::create(b, variable, copy);
    b.setInsertionPointAfter(construct);
    memref::DeallocOp::create(b, copy);
  }
}

void AccQueueLowering::lower(const Bracket &bracket) {
  const auto &[clauses, begin, end] = bracket;
  SmallVector<Operation *> work;
  for (Operation *op = begin->getNextNode(); op != end; op = op->getNextNode())
    op->walk<WalkOrder::PreOrder>([&](Operation *inner) {
      if (isLaunch(inner) || !accessesOf(inner).empty())
        work.push_back(inner);
      return isLaunch(inner) ? WalkResult::skip() : WalkResult::advance();
    });
  if (work.empty() && !clauses.waitsForAll && clauses.awaited.empty())
    return;

  IndexBuilder b(begin->getLoc(), begin);
  SmallVector<Value> tails;
  if (clauses.waitsForAll)
    tails.push_back(createQueueTail(b, Value()));
  for (Value awaited : begin->getOperands().take_front(clauses.awaited.size()))
    tails.push_back(createQueueTail(b, numberOfQueue(b, awaited)));
  if (!clauses.isAsync)
    return waitForTokens(b, tails);

  Value given = clauses.queue ? begin->getOperands().back() : Value();
  Value queue = numberOfQueue(b, given);
  if (!tails.empty()) {
    tails.push_back(createQueueTail(b, queue));
    setQueueTail(b, queue, joinTokens(b, tails));
  }
  for (Operation *op : work)
    putOnQueue(op, queue);

  b.setInsertionPoint(end);
  if (!clauses.mayRunOnHost && (!given || getConstantIntValue(given) >= 0))
    return;
  Value isNegative = clauses.mayRunOnHost
                         ? Value()
                         : b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::slt, queue,
                                                         b.zeroOf(queue.getType()));
  b.buildIf(isNegative, [&] { waitForTokens(b, createQueueTail(b, queue)); });
}

void AccQueueLowering::finish() {
  if (!firstAsync)
    return;
  // Each op continues the chain of the one before it, so they are lowered in the order of the text.
  DenseMap<Operation *, size_t> positions;
  module.walk(
      [&](UnrealizedConversionCastOp marker) { positions.try_emplace(marker, positions.size()); });
  std::ranges::sort(brackets, {},
                    [&](const Bracket &each) { return positions.lookup(each.begin); });
  if (obstacle.empty())
    llvm::for_each(brackets, lower);
  else
    emitRemark(*firstAsync) << "async clauses are ignored, and everything is synchronous: "
                            << obstacle;
  for (const Bracket &bracket : brackets) {
    bracket.begin->erase();
    bracket.end->erase();
  }
}

} // namespace passlight::compiler
