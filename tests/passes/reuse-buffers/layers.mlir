// Four layers take turns on two device buffers, beside the input and the weight, which is copied once.
// RUN: passlight trace %s --preset tiled --dump %t > /dev/null
// RUN: cat %t/*-insert-gpu-allocs.mlir | grep -c 'gpu.alloc ' | grep -x 6
// RUN: cat %t/*-reuse-buffers.mlir | grep -c 'gpu.alloc ' | grep -x 4
// RUN: cat %t/*-reuse-buffers.mlir | grep -c gpu.memcpy | grep -x 3
// RUN: passlight run %s --preset tiled --sanitize --json | grep '"findings": \[\]'
// RUN: %with-test-driver %tools/same-everywhere %t.bundle %s --preset tiled
!matrix = tensor<16x16xf32>

func.func @layers(%x: !matrix, %w: !matrix) -> !matrix {
  %zeros = arith.constant dense<0.0> : !matrix
  %a = linalg.matmul ins(%x, %w : !matrix, !matrix) outs(%zeros : !matrix) -> !matrix
  %b = linalg.matmul ins(%a, %w : !matrix, !matrix) outs(%zeros : !matrix) -> !matrix
  %c = linalg.matmul ins(%b, %w : !matrix, !matrix) outs(%zeros : !matrix) -> !matrix
  %d = linalg.matmul ins(%c, %w : !matrix, !matrix) outs(%zeros : !matrix) -> !matrix
  return %d : !matrix
}
