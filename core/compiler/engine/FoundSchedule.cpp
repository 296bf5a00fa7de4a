#include "core/compiler/engine/FoundSchedule.h"

#include "core/compiler/analysis/SourceNames.h"
#include "core/compiler/passes/scripts/TransformScript.h"
#include "core/protocol/pipeline/NamedFiles.h"
#include "core/support/Text.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "mlir/Dialect/Transform/IR/Utils.h"
#include "mlir/Dialect/Transform/Transforms/TransformInterpreterUtils.h"
#include "mlir/IR/Verifier.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SourceMgr.h"

namespace passlight::compiler {
namespace {

/// Returns the ops under `root` in pre-order, with each named sequence that they call after its
/// first call.
void collectScheduleOps(Operation *root, SetVector<Operation *> &ops,
                        SymbolTableCollection &symbols) {
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    ops.insert(op);
    op->getAttrDictionary().walk([&](SymbolRefAttr name) {
      auto callee = symbols.lookupNearestSymbolFrom<transform::NamedSequenceOp>(op, name);
      if (callee && !ops.contains(callee))
        collectScheduleOps(callee, ops, symbols);
    });
  });
}

bool mayChangePayload(Operation *root, SymbolTableCollection &symbols) {
  SetVector<Operation *> ops;
  collectScheduleOps(root, ops, symbols);
  return llvm::any_of(ops, [](Operation *op) {
    if (auto sequence = dyn_cast<transform::NamedSequenceOp>(op))
      return sequence.isExternal();
    // An include declares a write whatever it calls, and the ops that it calls are in the list.
    if (isa<transform::IncludeOp>(op) || op->hasTrait<OpTrait::IsTerminator>())
      return false;
    auto effects = dyn_cast<MemoryEffectOpInterface>(op);
    if (!effects)
      return true;
    SmallVector<MemoryEffects::EffectInstance> onPayload;
    effects.getEffectsOnResource(transform::PayloadIRResource::get(), onPayload);
    return llvm::any_of(onPayload, [](const MemoryEffects::EffectInstance &effect) {
      return !isa<MemoryEffects::Read>(effect.getEffect());
    });
  });
}

/// Returns the integers of an attribute, or none if it has anything else or a dynamic size.
std::vector<int64_t> integersOfSize(Attribute attribute) {
  std::vector<int64_t> values;
  auto list = dyn_cast<ArrayAttr>(attribute);
  if (auto dense = dyn_cast<DenseI64ArrayAttr>(attribute))
    values = dense.asArrayRef().vec();
  else
    for (Attribute element : list ? list.getValue() : ArrayRef(attribute)) {
      auto integer = dyn_cast<IntegerAttr>(element);
      if (!integer || integer.getType().isInteger(1) || integer.getValue().getBitWidth() > 64)
        return {};
      values.push_back(integer.getValue().getSExtValue());
    }
  return llvm::any_of(values, ShapedType::isDynamic) ? std::vector<int64_t>() : values;
}

/// Returns an attribute like `old` with other integers, or null if one does not fit in its type.
Attribute withIntegers(Attribute old, ArrayRef<int64_t> values) {
  if (isa<DenseI64ArrayAttr>(old))
    return DenseI64ArrayAttr::get(old.getContext(), values);
  if (auto integer = dyn_cast<IntegerAttr>(old))
    return llvm::isIntN(integer.getValue().getBitWidth(), values.front())
               ? IntegerAttr::get(integer.getType(), values.front())
               : nullptr;
  SmallVector<Attribute> elements;
  for (auto [element, value] : llvm::zip(cast<ArrayAttr>(old), values))
    elements.push_back(withIntegers(element, value));
  return llvm::is_contained(elements, Attribute()) ? nullptr
                                                   : ArrayAttr::get(old.getContext(), elements);
}

/// Returns the name that an attribute has in the op's syntax, or nothing if it is not a size. An
/// enum is an integer too, so only the name tells.
StringRef nameOfSize(Operation *op, StringRef attribute) {
  if (op->getName().getStringRef() == "transform.structured.tile_using_for" &&
      attribute == "static_sizes")
    return "tile_sizes";
  attribute.consume_front("static_");
  auto isInName = [&](StringRef word) { return attribute.contains(word); };
  constexpr std::array<StringRef, 14> words{
      "size",  "factor", "num_threads", "multiple", "grid_dims", "block_dims",  "width",
      "shape", "depth",  "interval",    "latency",  "alignment", "interchange", "split_point"};
  bool isSize = llvm::any_of(words, isInName) ||
                (isa<transform::ParamConstantOp>(op) && attribute == "value");
  return isSize && !attribute.contains('.') ? attribute : StringRef();
}

struct SizeAttribute {
  Operation *op;
  NamedAttribute attribute;
  ScheduleSize size;
};

std::vector<SizeAttribute> findSizes(Operation *entry) {
  SetVector<Operation *> ops;
  SymbolTableCollection symbols;
  collectScheduleOps(entry, ops, symbols);
  auto shortNameOf = [](Operation *op) { return op->getName().getStringRef().rsplit('.').second; };
  llvm::StringMap<int> counts;
  for (Operation *op : ops)
    ++counts[shortNameOf(op)];
  llvm::StringMap<int> numbers;
  std::vector<SizeAttribute> sizes;
  for (Operation *op : ops) {
    std::string prefix = shortNameOf(op).str();
    if (int number = ++numbers[prefix]; counts[prefix] > 1)
      prefix += ':' + std::to_string(number);
    for (NamedAttribute attribute : op->getAttrDictionary()) {
      StringRef name = nameOfSize(op, attribute.getName());
      std::vector<int64_t> values = integersOfSize(attribute.getValue());
      if (!name.empty() && !values.empty())
        sizes.push_back({op, attribute, {prefix + '.' + name.str(), values}});
    }
  }
  return sizes;
}

LogicalResult replaceSize(Operation *entry, const OptionValue &option) {
  std::vector<SizeAttribute> sizes = findSizes(entry);
  auto nameOf = [](const SizeAttribute &each) { return each.size.name; };
  auto found = std::ranges::find(sizes, option.name, nameOf);
  if (found == sizes.end())
    return emitError(entry->getLoc())
           << "the schedule has no size '" << option.name << "'; it has "
           << (sizes.empty() ? "none" : llvm::join(llvm::map_to_vector(sizes, nameOf), ", "));
  std::string text = unwrapOption(option.value);
  std::vector<int64_t> values;
  bool isRight = true;
  for (StringRef part : llvm::split(text, ','))
    isRight &= !part.trim().getAsInteger(10, values.emplace_back()) && values.back() >= 0;
  size_t count = found->size.values.size();
  Attribute replaced = isRight && values.size() == count
                           ? withIntegers(found->attribute.getValue(), values)
                           : nullptr;
  if (!replaced)
    return emitError(found->op->getLoc())
           << option.name << " takes " << countOf(static_cast<int64_t>(count), "integer")
           << " from 0 on, not '" << text << "'";
  found->op->setAttr(found->attribute.getName(), replaced);
  return verify(found->op, /*verifyRecursively=*/false);
}

void collectAnchors(Operation *op, ArrayRef<std::string> nests, std::vector<Operation *> &anchors) {
  if (nests.empty())
    return anchors.push_back(op);
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps())
      if (nests.front() == "any" ? nested.hasTrait<OpTrait::IsIsolatedFromAbove>()
                                 : nested.getName().getStringRef() == nests.front())
        collectAnchors(&nested, nests.drop_front(), anchors);
}

LogicalResult findEntryOf(FoundSchedule &schedule, const PassStep &pass) {
  MLIRContext *context = schedule.anchor->getContext();
  std::string name =
      valueOfOption(pass, "entry-point")
          .value_or(transform::TransformDialect::kTransformEntryPointSymbolName.str());
  if (pass.pass == "transform-script") {
    schedule.script = parseTransformScript(valueOfOption(pass, "file").value_or(""), context);
    if (schedule.script)
      schedule.entry = transform::detail::findTransformEntryPoint(*schedule.script, nullptr, name);
    return success(schedule.entry);
  }
  // The library is cloned, since a later pass must not see the sizes that are replaced.
  if (ModuleOp library = transform::detail::getPreloadedTransformModule(context))
    schedule.script = library.clone();
  schedule.entry =
      transform::detail::findTransformEntryPoint(schedule.anchor, schedule.script.get(), name);
  if (!schedule.entry || !schedule.script || schedule.script.get()->isAncestor(schedule.entry))
    return success(schedule.entry);
  // Merging replaces a declaration by its definition, which may be that of the entry point.
  Operation *table = SymbolTable::getNearestSymbolTable(schedule.entry);
  if (failed(LogicalResult(
          transform::detail::mergeSymbolsInto(table, schedule.script.release().getOperation()))))
    return failure();
  schedule.entry = transform::detail::findTransformEntryPoint(schedule.anchor, nullptr, name);
  return success(schedule.entry);
}

/// Returns the top-level op among `leftOut` that gives a handle to `op`, or to an op inside it.
Operation *findMissingProducer(Operation *op, const DenseSet<Operation *> &leftOut) {
  Operation *missing = nullptr;
  op->walk([&](Operation *user) {
    for (Value handle : user->getOperands())
      missing = leftOut.contains(handle.getDefiningOp()) ? handle.getDefiningOp() : missing;
  });
  return missing;
}

} // namespace

FailureOr<std::vector<FoundSchedule>> FoundSchedule::findAll(ModuleOp module,
                                                             const PassStep &pass) {
  module.getContext()->getOrLoadDialect<transform::TransformDialect>();
  std::vector<Operation *> anchors;
  collectAnchors(module, pass.anchor, anchors);
  std::vector<FoundSchedule> schedules;
  for (Operation *anchor : anchors) {
    FoundSchedule &schedule = schedules.emplace_back();
    schedule.anchor = anchor;
    if (failed(findEntryOf(schedule, pass)))
      return failure();
    if (schedule.entry->getRegion(0).empty())
      return emitError(schedule.entry->getLoc()) << "the schedule's entry point has no body";
    for (const OptionValue &size : sizeOptionsOf(pass))
      if (failed(replaceSize(schedule.entry, size)))
        return failure();
    Block &body = schedule.entry->getRegion(0).front();
    SymbolTableCollection symbols;
    for (Operation &op : body.without_terminator())
      if (mayChangePayload(&op, symbols))
        schedule.steps.push_back(&op);
    schedule.next = &body.front();
  }
  return schedules;
}

ScheduleOutline FoundSchedule::outline() const {
  ScheduleOutline outline;
  for (Operation *step : steps)
    outline.steps.push_back(step->getName().getStringRef().str());
  for (SizeAttribute &each : findSizes(entry))
    outline.sizes.push_back(std::move(each.size));
  return outline;
}

FailureOr<SmallVector<Operation *>> FoundSchedule::advanceTo(const PassStep &step) {
  if (!isScheduleStep(step))
    return llvm::map_to_vector(next->getBlock()->without_terminator(),
                               [](Operation &op) { return &op; });
  auto [number, count] = numberOfStep(step);
  if (count != std::ssize(steps) || steps[number - 1]->getName().getStringRef() != step.pass)
    return emitError(entry->getLoc())
           << "the schedule has changed, and " << step.pass << " is not its step " << number
           << " of " << count << "; expand " << wholePassOf(step).pass << " again";
  Operation *own = steps[number - 1];
  Operation *end = own == steps.back() ? own->getBlock()->getTerminator() : own->getNextNode();
  SmallVector<Operation *> ops;
  for (; next != end; next = next->getNextNode()) {
    Operation *missing = findMissingProducer(next, leftOut);
    if (next == own && missing) {
      InFlightDiagnostic error = emitError(own->getLoc());
      error << own->getName() << " needs a handle from " << missing->getName()
            << ", which has not run before it";
      error.attachNote(missing->getLoc()) << "the handle is made here";
      return error;
    }
    if (missing || (next != own && llvm::is_contained(steps, next)))
      leftOut.insert(next);
    else
      ops.push_back(next);
  }
  return ops;
}

std::string FoundSchedule::nameOfHandle(Value handle) const {
  std::string name = sourceNameOfHandle(handle);
  auto place = dyn_cast<FileLineColRange>(handle.getLoc());
  if (name.empty() && script && place && llvm::sys::fs::is_regular_file(place.getFilename().str()))
    if (auto file = llvm::MemoryBuffer::getFile(place.getFilename().str())) {
      StringRef text = (*file)->getBuffer();
      llvm::SourceMgr source;
      source.AddNewSourceBuffer(std::move(*file), llvm::SMLoc());
      llvm::SMLoc at =
          source.FindLocForLineAndColumn(1, place.getStartLine(), place.getStartColumn());
      if (size_t offset = at.getPointer() - text.data(); at.isValid())
        name = handleNameIn(handle, text.take_front(offset), text.substr(offset));
    }
  if (!name.empty())
    return name;
  if (auto argument = dyn_cast<BlockArgument>(handle))
    return "argument " + std::to_string(argument.getArgNumber());
  return "result " + std::to_string(cast<OpResult>(handle).getResultNumber()) + " of " +
         handle.getDefiningOp()->getName().getStringRef().str();
}

FailureOr<std::string> writeScheduleLibrary(ModuleOp module, const Pipeline &steps,
                                            function_ref<int(Operation *)> lineOf) {
  FailureOr<std::vector<FoundSchedule>> found =
      FoundSchedule::findAll(module, wholePassOf(steps[0]));
  if (failed(found))
    return failure();
  if (found->size() != 1)
    return emitError(module.getLoc())
           << "with an opt tool, the schedule must run on exactly one op";
  FoundSchedule &schedule = found->front();
  MLIRContext *context = module.getContext();
  Block &body = schedule.entry->getRegion(0).front();
  SmallVector<Operation *> ops;
  for (const PassStep &step : steps.steps()) {
    FailureOr<SmallVector<Operation *>> own = schedule.advanceTo(step);
    if (failed(own))
      return failure();
    ops.append(*own);
  }

  SetVector<Operation *> called;
  SymbolTableCollection symbols;
  collectScheduleOps(schedule.entry, called, symbols);
  // The tool's messages name the lines of the user's file, which it has read as "<stdin>".
  for (Operation *op : called)
    if (int line = lineOf(op))
      op->setLoc(FileLineColLoc::get(context, "<stdin>", line, 1));
  OwningOpRef<ModuleOp> library = ModuleOp::create(UnknownLoc::get(context));
  library.get()->setAttr(transform::TransformDialect::kWithNamedSequenceAttrName,
                         UnitAttr::get(context));
  auto builder = OpBuilder::atBlockEnd(library->getBody());
  for (Operation *op : called)
    if (isa<transform::NamedSequenceOp>(op) && op != schedule.entry)
      builder.clone(*op);
  auto entry = cast<transform::NamedSequenceOp>(builder.cloneWithoutRegions(*schedule.entry));
  entry.setSymName(stepsEntryPoint);
  entry.setFunctionTypeAttr(TypeAttr::get(builder.getFunctionType(body.getArgumentTypes(), {})));
  entry.removeResAttrsAttr();
  Block *copy = builder.createBlock(&entry.getBody(), {}, body.getArgumentTypes(),
                                    SmallVector<Location>(body.getNumArguments(), entry.getLoc()));
  IRMapping handles;
  handles.map(body.getArguments(), copy->getArguments());
  for (Operation *op : ops)
    builder.clone(*op, handles);
  transform::YieldOp::create(builder, entry.getLoc());
  std::string text;
  llvm::raw_string_ostream stream(text);
  library->print(stream, OpPrintingFlags().printGenericOpForm().enableDebugInfo());
  return text;
}

} // namespace passlight::compiler
