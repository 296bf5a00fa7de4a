// A product of 64 x 64 floats loads 2 * 64^3 elements of its inputs: 2 MiB. In tiles of 16, each is
// loaded from there a sixteenth as often, and from workgroup memory instead.
// RUN: passlight run %s --sanitize 2>&1 | FileCheck %s --check-prefix=PLAIN
// RUN: passlight run %s --sanitize --check -p 'func.func(map-to-workgroups{tile=16,16 workgroup-size=16,16},tile-and-promote{reduction-tile=16},insert-gpu-allocs{is-usm-args})' 2>&1 | FileCheck %s --check-prefix=TILED
// PLAIN: all host 3 MiB 1 MiB
// TILED-COUNT-2: 64 KiB 0 B vector.transfer_read
// TILED: all workgroup 2 MiB 128 KiB
// TILED: Check: same

func.func @f(%a: memref<64x64xf32>, %b: memref<64x64xf32>, %c: memref<64x64xf32>) {
  linalg.matmul ins(%a, %b : memref<64x64xf32>, memref<64x64xf32>) outs(%c : memref<64x64xf32>)
  return
}
