// RUN: %tools/keeps-results %s inline-tensor-calls | FileCheck %s --implicit-check-not=@layer
// RUN: passlight-opt %s --inline-tensor-calls -o /dev/null 2>&1 | FileCheck %s --check-prefix=WHY
// WHY-DAG: @layer is inlined
// WHY-DAG: @repeat is not inlined: it is recursive
!row = tensor<8xf32>

func.func private @layer(%x: !row) -> !row {
  %y = math.tanh %x : !row
  return %y : !row
}

func.func private @repeat(%x: !row, %times: index) -> !row {
  %one = arith.constant 1 : index
  %isLast = arith.cmpi sle, %times, %one : index
  %result = scf.if %isLast -> !row {
    scf.yield %x : !row
  } else {
    %twice = arith.addf %x, %x : !row
    %left = arith.subi %times, %one : index
    %rest = func.call @repeat(%twice, %left) : (!row, index) -> !row
    scf.yield %rest : !row
  }
  return %result : !row
}

// CHECK-LABEL:   func.func @model
// CHECK-COUNT-2:   math.tanh
// CHECK:           call @repeat
func.func @model(%x: !row) -> !row {
  %three = arith.constant 3 : index
  %a = call @layer(%x) : (!row) -> !row
  %b = call @layer(%a) : (!row) -> !row
  %c = call @repeat(%b, %three) : (!row, index) -> !row
  return %c : !row
}
