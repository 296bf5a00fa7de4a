#pragma once

#include "core/compiler/analysis/Mlir.h"

namespace passlight::compiler {

/// Builds a func.call of a runtime function, and returns its result if it has a type for one. The
/// first call declares the function at the top of its module, where later lookups find it at once.
inline Value createFuncCall(ImplicitLocOpBuilder &b, StringRef name, ValueRange arguments,
                            Type result = {}) {
  Operation *scope = SymbolTable::getNearestSymbolTable(b.getInsertionBlock()->getParentOp());
  auto function = dyn_cast_or_null<func::FuncOp>(SymbolTable::lookupSymbolIn(scope, name));
  if (!function) {
    OpBuilder top = OpBuilder::atBlockBegin(&scope->getRegion(0).front());
    function = func::FuncOp::create(
        top, b.getUnknownLoc(), name,
        b.getFunctionType(arguments.getTypes(), result ? TypeRange(result) : TypeRange()));
    function.setPrivate();
  }
  auto call = func::CallOp::create(b, function, arguments);
  return result ? call.getResult(0) : Value();
}

} // namespace passlight::compiler
