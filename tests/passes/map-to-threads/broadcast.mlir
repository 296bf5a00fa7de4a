// The op calls its rows parallel, but they are one row in memory.
// RUN: passlight-opt %s --convert-linalg-to-parallel-loops --map-to-threads 2>&1 | FileCheck %s --check-prefix=THREADS
// RUN: passlight-opt %s --map-to-workgroups 2>&1 | FileCheck %s --check-prefix=TILES
// THREADS: parallel loop stays on the host: {{.*}} maps several indices to one element
// THREADS-NOT: gpu.launch
// TILES: not cut into workgroups: its output may map several indices to one element
// TILES-NOT: gpu.launch

func.func @main(%a: memref<64x64xf32>, %row: memref<64x64xf32, strided<[0, 1]>>) {
  linalg.matmul ins(%a, %a : memref<64x64xf32>, memref<64x64xf32>) outs(%row : memref<64x64xf32, strided<[0, 1]>>)
  return
}
