// The kernel must see the source as it was before the store, so the transposed copy stays.
// RUN: %tools/keeps-results %s fuse-producers | FileCheck %s
// RUN: passlight-opt %s --fuse-producers -o /dev/null 2>&1 | FileCheck %s --check-prefix=WHY
// CHECK: linalg.transpose
// WHY: linalg.transpose is not fused into its readers
!matrix = memref<8x8xf32>

func.func @f(%source: !matrix, %result: !matrix) {
  %one = arith.constant 1 : index
  %eight = arith.constant 8 : index
  %mark = arith.constant 42.0 : f32
  %turned = memref.alloc() : !matrix
  linalg.transpose ins(%source : !matrix) outs(%turned : !matrix) permutation = [1, 0]
  memref.store %mark, %source[%one, %one] : !matrix
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one) threads(%x, %y, %z) in (%sx = %eight, %sy = %eight, %sz = %one) {
    %value = memref.load %turned[%y, %x] : !matrix
    memref.store %value, %result[%y, %x] : !matrix
    gpu.terminator
  }
  return
}
