#pragma once

#include "core/compiler/codegen/Rewriting.h"

namespace passlight::compiler {

/// Builds the arguments of a call into the runtime, and then the call. What it puts on the stack
/// lasts as long as the object.
class RuntimeCall {
public:
  RuntimeCall(Operation *op, OpBuilder &builder)
      : module(op->getParentOfType<ModuleOp>()), b(op->getLoc(), builder) {}
  RuntimeCall(const RuntimeCall &) = delete;
  RuntimeCall &operator=(const RuntimeCall &) = delete;
  ~RuntimeCall() {
    if (stack)
      LLVM::StackRestoreOp::create(b, stack);
  }

  Value constant(int64_t value) { return LLVM::ConstantOp::create(b, b.getI64Type(), value); }
  Value null() { return LLVM::ZeroOp::create(b, pointerType); }
  Value loadPointer(Value address) { return LLVM::LoadOp::create(b, pointerType, address); }

  Value extendToI64(Value value) {
    return value.getType().isInteger(64) ? value : LLVM::ZExtOp::create(b, b.getI64Type(), value);
  }

  /// Returns the address of an array of the values.
  Value spill(ValueRange values) {
    if (!stack)
      stack = LLVM::StackSaveOp::create(b, pointerType);
    Type type = values.empty() ? pointerType : values.front().getType();
    Value array = LLVM::AllocaOp::create(b, pointerType, type, constant(std::ssize(values)));
    for (auto [index, value] : llvm::enumerate(values)) {
      LLVM::GEPArg offset(static_cast<int32_t>(index));
      LLVM::StoreOp::create(b, value, LLVM::GEPOp::create(b, pointerType, type, array, offset));
    }
    return array;
  }

  Value call(StringRef name, ValueRange arguments, bool returnsPointer = false) {
    return createLlvmCall(b, b.getLoc(), module, name, arguments,
                          returnsPointer ? pointerType : Type());
  }

private:
  ModuleOp module;
  ImplicitLocOpBuilder b;
  Type pointerType = LLVM::LLVMPointerType::get(b.getContext());
  Value stack;
};

} // namespace passlight::compiler
