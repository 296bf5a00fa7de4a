// The parts of a concatenation stay on the device: two arguments go in, and one result comes out.
// RUN: %tools/keeps-results %s 'decompose-tensor-ops,one-shot-bufferize{bufferize-function-boundaries},copies-to-linalg' \
// RUN:   | FileCheck %s --implicit-check-not=memref.copy
// RUN: passlight buffers %s --preset offload --json | grep -c '"from"' | grep -x 3
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset offload
// CHECK-COUNT-2: linalg.copy
!part = tensor<6x5xf32>
!whole = tensor<6x10xf32>

func.func @join(%a: !part, %b: !part) -> !whole {
  %part = tensor.empty() : !part
  %left = linalg.exp ins(%a : !part) outs(%part : !part) -> !part
  %right = linalg.add ins(%left, %b : !part, !part) outs(%part : !part) -> !part
  %joined = tensor.concat dim(1) %left, %right : (!part, !part) -> !whole
  %whole = tensor.empty() : !whole
  %result = linalg.tanh ins(%joined : !whole) outs(%whole : !whole) -> !whole
  return %result : !whole
}
