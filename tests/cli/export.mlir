// An exported test passes as it is, and fails without its pass.
// RUN: passlight export %s -p symbol-dce,cse -o %t.mlir
// RUN: head -1 %t.mlir | FileCheck %s --check-prefix=LINE
// LINE: mlir-opt %s --pass-pipeline='builtin.module(cse)' | FileCheck %s --check-prefix=CHECKX
// RUN: passlight-opt %t.mlir --cse | FileCheck %t.mlir --check-prefix=CHECKX
// RUN: passlight-opt %t.mlir > %t.same && %tools/status 1 FileCheck %t.mlir --check-prefix=CHECKX --input-file %t.same
// RUN: passlight export %examples/tiled-matmul.mlir --preset tiled --stage tile-and-promote -o %t.tiled.mlir
// RUN: passlight-opt %t.tiled.mlir --tile-and-promote='transpose-left cyclic-group=4' | FileCheck %t.tiled.mlir

// A reproducer runs in the stock tool, opens again, and can be exported again.
// RUN: passlight export %s -p cse --reproducer -o %t.repro.mlir
// RUN: passlight-opt %t.repro.mlir --run-reproducer | FileCheck %t.mlir --check-prefix=CHECKX
// RUN: passlight export %t.repro.mlir --own-pipeline --reproducer | diff - %t.repro.mlir
// RUN: passlight export %S/Inputs/crashes.mlir -p symbol-dce,buffer-hoisting,cse --reproducer | FileCheck %s --check-prefix=CRASH
// CRASH: pipeline: "builtin.module(func.func(buffer-hoisting))"
// RUN: %tools/status 1 passlight export %S/Inputs/crashes.mlir -p buffer-hoisting | FileCheck %s --check-prefix=NOTEST
// NOTEST: export a reproducer instead

// RUN: passlight trace %s --section 2 | FileCheck %s --check-prefix=SECTION
// SECTION: 3 ops
// RUN: %tools/status 2 passlight trace %s --section 3 | FileCheck %s --check-prefix=NOSECTION
// NOSECTION: there is no section 3: they go from 1 to 2

func.func @f(%m: memref<4x4xi32>, %i: index) -> (i32, tensor<1x1x1xi32>) attributes {note = "CHECK: 100%d {{x}}"} {
  %nested = arith.constant dense<[[[1]]]> : tensor<1x1x1xi32>
  %table = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi32>
  vector.print %table : vector<2x2xi32>
  %a = memref.load %m[%i, %i] : memref<4x4xi32>
  %b = memref.load %m[%i, %i] : memref<4x4xi32>
  %sum = arith.addi %a, %b : i32
  return %sum, %nested : i32, tensor<1x1x1xi32>
}

// -----

func.func @g() { return }
