// Tiled matrix product
// Both inputs go through workgroup memory, and each thread keeps its sums in registers.
// Preset: tiled

func.func @matmul(%A: memref<256x192xf32>, %B: memref<192x256xf32>, %C: memref<256x256xf32>) {
  linalg.matmul ins(%A, %B : memref<256x192xf32>, memref<192x256xf32>)
                outs(%C : memref<256x256xf32>)
  return
}
