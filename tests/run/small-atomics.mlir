// Intel's GPUs have atomics on 32 and 64 bits only. Neighbours here share a word.
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset offload

func.func @f(%bytes: memref<4xi8>, %shorts: memref<4xi16>) -> (memref<4xf16>, memref<4xbf16>) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %byte = arith.constant 77 : i8
  %half = arith.constant 0.5 : f16
  %brain = arith.constant 0.5 : bf16
  %halves = memref.alloc() : memref<4xf16>
  %brains = memref.alloc() : memref<4xbf16>
  linalg.fill ins(%half : f16) outs(%halves : memref<4xf16>)
  linalg.fill ins(%brain : bf16) outs(%brains : memref<4xbf16>)
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c8, %gy = %c1, %gz = %c1) threads(%x, %y, %z) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %short = arith.index_cast %bx : index to i16
    memref.atomic_rmw addi %byte, %bytes[%x] : (i8, memref<4xi8>) -> i8
    memref.atomic_rmw maxs %short, %shorts[%x] : (i16, memref<4xi16>) -> i16
    memref.atomic_rmw addf %half, %halves[%x] : (f16, memref<4xf16>) -> f16
    memref.atomic_rmw addf %brain, %brains[%x] : (bf16, memref<4xbf16>) -> bf16
    gpu.terminator
  }
  return %halves, %brains : memref<4xf16>, memref<4xbf16>
}
