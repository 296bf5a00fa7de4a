// RUN: passlight-opt %s --acc-to-gpu-launch --verify-diagnostics=only-expected -o /dev/null
// RUN: not passlight run %s --entry clause --preset openacc 2>&1 | FileCheck %s --check-prefix=STOPS
// RUN: not passlight run %s --entry clause 2>&1 | FileCheck %s --check-prefix=STOPS
// RUN: not passlight run %s --entry update --preset openacc 2>&1 | FileCheck %s --check-prefix=STOPS
// RUN: not passlight run %s --entry by_default --preset openacc 2>&1 | FileCheck %s --check-prefix=STOPS
// RUN: passlight run %s --entry argument --preset openacc --check --repeat 0
// RUN: passlight run %s --entry allowed --preset openacc --repeat 0 | FileCheck %s --check-prefix=RUNS
// STOPS: to be present on the device, and no clause has put it there
// RUNS: {{^}}1{{$}}

// A conditional construct leaves the table of present variables to run time.
// RUN: sed 's|^  // CONDITIONAL||' %s > %t.mlir
// RUN: not passlight run %t.mlir --entry clause --preset openacc 2>&1 | FileCheck %s --check-prefix=STOPS
// RUN: passlight run %t.mlir --entry allowed --preset openacc --repeat 0 | FileCheck %s --check-prefix=RUNS

!line = memref<8xi32>

func.func @clause() {
  %one = arith.constant 1 : i32
  %a = memref.alloca() : !line
  // expected-warning @+1 {{needs %alloca to be present on the device, and no clause has put it there; the program stops}}
  %device = acc.present varPtr(%a : !line) -> !line
  acc.serial dataOperands(%device : !line) {
    affine.store %one, %device[0] : !line
    acc.yield
  }
  return
}

func.func @update() {
  %a = memref.alloca() : !line
  // expected-warning @+1 {{the program stops}}
  %device = acc.update_device varPtr(%a : !line) -> !line
  acc.update dataOperands(%device : !line)
  return
}

func.func @by_default() {
  %one = arith.constant 1 : i32
  %a = memref.alloca() : !line
  // expected-warning @+1 {{the program stops}}
  acc.serial {
    affine.store %one, %a[0] : !line
    acc.yield
  } attributes {defaultAttr = #acc<defaultvalue present>}
  return
}

func.func @argument(%a: !line) {
  %one = arith.constant 1 : i32
  // expected-warning @+1 {{its caller is taken to have done so}}
  %device = acc.present varPtr(%a : !line) -> !line
  acc.serial dataOperands(%device : !line) {
    affine.store %one, %device[0] : !line
    acc.yield
  }
  return
}

func.func @allowed() {
  %one = arith.constant 1 : i32
  %true = arith.constant true
  // CONDITIONAL acc.serial if(%true) { acc.yield }
  %a = memref.alloca() : !line
  %skipped = acc.update_device varPtr(%a : !line) -> !line
  acc.update dataOperands(%skipped : !line) attributes {ifPresent}
  %made = acc.create varPtr(%a : !line) -> !line {dataClause = #acc<data_clause acc_copyout>}
  acc.data dataOperands(%made : !line) {
    %device = acc.present varPtr(%a : !line) -> !line
    acc.serial dataOperands(%device : !line) {
      affine.store %one, %device[0] : !line
      acc.yield
    }
    acc.terminator
  }
  acc.copyout accPtr(%made : !line) to varPtr(%a : !line)
  %x = affine.load %a[0] : !line
  vector.print %x : i32
  return
}
