#pragma once

// Calls the built-ins through which Intel's compiler offers its matrix units and block loads.

#include "core/compiler/passes/xegpu/BlockAccess.h"

namespace passlight::compiler {

/// The operands of a product of matrices, which are whole tiles or one lane's fragments.
struct MatrixProduct {
  Value left;
  Value right;
  /// The accumulator, or null for zero.
  Value start;
  VectorType resultType;
  bool isLeftUnsigned = false;
  bool isRightUnsigned = false;

  /// Returns the type in which the products are added up.
  Type sumType() const;
};

/// Builds a product of fragments as one dpas. Returns null if the instruction lacks their types.
Value buildNativeProduct(VectorBuilder &b, const MatrixProduct &product);

/// Builds 2D block loads of a lane's fragment. They give garbage for a surface that breaks the
/// hardware's rules, so transferBlock() loads from such a one. Returns false, and builds nothing,
/// if no block load has this shape.
bool loadBlockNatively(VectorBuilder &b, const Surface &surface, const BlockShape &shape,
                       VectorBuffer values);

} // namespace passlight::compiler
