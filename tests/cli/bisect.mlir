// Reordering this sum changes its last digits, which is no fault.
// RUN: passlight bisect %s -p 'func.func(affine-super-vectorize{virtual-vector-size=8 vectorize-reductions})' | FileCheck %s --check-prefix=SUM
// SUM: 1 affine-super-vectorize close: {{.*}} taken for rounding
// SUM: No pass fails or changes the result.

// A last stage that cannot run is no culprit, and no all-clear either.
// RUN: %tools/status 1 passlight bisect %s -p lower-affine,convert-scf-to-emitc | FileCheck %s --check-prefix=SKIP
// SKIP:      1 lower-affine same
// SKIP-NEXT: 2 convert-scf-to-emitc skipped
// SKIP:      Inconclusive: no pass fails, but 1 stage could not be run

// An earlier one does not matter if the result is right in the end.
// RUN: echo 'func.func @main() -> i32 { %%one = arith.constant 1 : i32 return %%one : i32 }' > %t.mlir
// RUN: passlight bisect %t.mlir -p convert-arith-to-spirv,convert-spirv-to-llvm | FileCheck %s --check-prefix=GAP
// GAP: the last stage gives the input's result. On the way, 1 stage could not be run

// RUN: %tools/status 1 passlight bisect %S/../../docs/examples/wavefront.mlir --own-pipeline --json | FileCheck %s --check-prefix=WRONG
// WRONG:      "index": 2,
// WRONG-NEXT: "pass": "affine-loop-tile",
// WRONG-NEXT: "fault": "wrong-result",
// WRONG-NEXT: "detail": "the output has 320 where stage 0 prints 506"

// RUN: %tools/status 1 passlight bisect %S/Inputs/crashes.mlir -p symbol-dce,buffer-hoisting | FileCheck %s --check-prefix=CRASH
// CRASH: Stage 2, buffer-hoisting, fails: crashed.

// In a pass of patterns, it names the rewrite.
// RUN: %tools/status 1 passlight bisect %S/Inputs/powers.mlir -p math-expand-ops | FileCheck %s --check-prefix=REWRITE
// REWRITE: The rewrite at fault is number {{[12]}}: {{.*}}on math.powf, from line 6.

// A value that is nothing but a rounding error may change.
// RUN: passlight bisect %S/Inputs/cancellation.mlir -p 'func.func(math-uplift-to-fma)' | FileCheck %s --check-prefix=FUSED
// FUSED: 1 math-uplift-to-fma close

func.func @main() -> f32 {
  %tenth = arith.constant 0.1 : f32
  %zero = arith.constant 0.0 : f32
  %terms = memref.alloca() : memref<40000xf32>
  linalg.fill ins(%tenth : f32) outs(%terms : memref<40000xf32>)
  %sum = affine.for %i = 0 to 40000 iter_args(%partial = %zero) -> f32 {
    %term = affine.load %terms[%i] : memref<40000xf32>
    %next = arith.addf %partial, %term : f32
    affine.yield %next : f32
  }
  return %sum : f32
}
