// An exponential that two reductions read is not computed twice.
// RUN: %tools/keeps-results %s fuse-elementwise | FileCheck %s --implicit-check-not=math.exp
// RUN: passlight-opt %s --fuse-elementwise -o /dev/null 2>&1 | FileCheck %s --check-prefix=WHY
// CHECK: linalg.exp
// WHY: this op is not fused into {{.*}}: other ops need its result too
!matrix = tensor<12x12xf32>
!row = tensor<12xf32>

func.func @sums(%a: !matrix, %start: !row) -> (!row, !row) {
  %empty = tensor.empty() : !matrix
  %powers = linalg.exp ins(%a : !matrix) outs(%empty : !matrix) -> !matrix
  %rows = linalg.reduce { arith.addf } ins(%powers : !matrix) outs(%start : !row) dimensions = [1]
  %columns = linalg.reduce { arith.addf } ins(%powers : !matrix) outs(%start : !row) dimensions = [0]
  return %rows, %columns : !row, !row
}
