#pragma once

#include "core/compiler/passes/common/Remarks.h"

namespace passlight::compiler {

/// Lengthens the rows of buffers, and gives all their views the new strides. Buffers among which an
/// arith.select chooses must keep one type, so they are padded together.
class RowPadding {
public:
  /// Follows the uses of `buffer`, which is one of the `paddable` buffers of its kernel. Those are
  /// attributions and allocations with a static shape, at least two dimensions and no layout.
  RowPadding(Value buffer, ArrayRef<Value> paddable);

  /// Returns the buffer, followed by those that must be padded with it. All have one type.
  ArrayRef<Value> buffers() const { return roots.getArrayRef(); }

  /// Returns why no padding keeps the meaning of the buffers' uses.
  const Obstacle &obstacle() const { return firstObstacle; }

  /// Returns the largest alignment in bytes that an access to the buffers declares.
  int64_t declaredAlignment() const { return alignment; }

  /// Returns whether the buffers are used only through views that leave out the end of each row.
  bool isPadded() const;

  /// Adds the elements to each row, or else returns why it has changed nothing.
  Obstacle apply(int64_t elements);

private:
  void follow(Value view, ArrayRef<Value> paddable);
  void checkAccess(OpOperand &use);
  void refuse(const std::string &reason);

  SetVector<Value> roots;
  /// The buffers and all their views.
  SetVector<Value> views;
  Obstacle firstObstacle;
  int64_t alignment = 1;
};

} // namespace passlight::compiler
