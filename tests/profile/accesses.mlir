// Each kind of access has the transactions that the vendors' rules give, at every stage and in every format.
// RUN: %tools/counts %s --chip sm_90 | FileCheck %s --check-prefixes=ALL,NV
// RUN: sed 's|^ *// USED: ||' %s > %t.mlir
// RUN: %tools/counts %t.mlir --chip sm_90 -p gpu-launch-sink-index-computations,gpu-kernel-outlining,lower-kernels | FileCheck %s --check-prefixes=ALL,NV
// RUN: %tools/counts %s --chip pvc | FileCheck %s --check-prefixes=ALL,XE
// RUN: %tools/counts %t.mlir --chip pvc -p gpu-launch-sink-index-computations,gpu-kernel-outlining,lower-kernels | FileCheck %s --check-prefixes=ALL,XE
// RUN: %tools/counts %s --chip pvc --subgroup-size 32 | FileCheck %s --check-prefix=WIDE
!tile = memref<32x32xf32, #gpu.address_space<workgroup>>
func.func @accesses(%a: memref<64x256xf32>, %bytes: memref<256xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c32 = arith.constant 32 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1) threads(%t, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1)
      workgroup(%tile: !tile) private(%own: memref<32xf32, #gpu.address_space<private>>) {
    // NV: 2 barriers, exact
    // XE: 4 barriers, exact
    // NV: line [[@LINE+3]]: global load, 2 of 4, ideal 4
    // XE: line [[@LINE+2]]: global load, 4 of 1, ideal 1
    // WIDE: line [[@LINE+1]]: global load, 2 of 2, ideal 2
    %row = memref.load %a[%bx, %t] : memref<64x256xf32>
    // An unused load counts too.
    // NV-NEXT: line [[@LINE+2]]: global load, 2 of 32, ideal 4
    // XE-NEXT: line [[@LINE+1]]: global load, 4 of 16, ideal 1
    %column = memref.load %a[%t, %bx] : memref<64x256xf32>
    %next = arith.addi %t, %c1 : index
    // NV-NEXT: line [[@LINE+2]]: global load, 2 of 5, ideal 4
    // XE-NEXT: line [[@LINE+1]]: global load, 4 of 2, ideal 1
    %shifted = memref.load %a[%bx, %next] : memref<64x256xf32>
    // ALL-NEXT: line [[@LINE+1]]: global load, {{.}} of 1, ideal 1
    %same = memref.load %a[%bx, %c0] : memref<64x256xf32>
    // ALL-NEXT: line [[@LINE+1]]: global load, {{.}} of 1, ideal 1
    %byte = memref.load %bytes[%t] : memref<256xi8>
    %fourfold = arith.muli %t, %c4 : index
    // NV-NEXT: line [[@LINE+2]]: global load, 2 of 16, ideal 16
    // XE-NEXT: line [[@LINE+1]]: global load, 4 of 4, ideal 4
    %vector = vector.load %a[%bx, %fourfold] : memref<64x256xf32>, vector<4xf32>
    %left = arith.subi %c2, %t : index
    %mask = vector.create_mask %left : vector<4xi1>
    // NV-NEXT: line [[@LINE+2]]: global store, 2 of 1, ideal 1
    // XE-NEXT: line [[@LINE+1]]: global store, 2 of 1, ideal 1
    vector.maskedstore %a[%bx, %fourfold], %mask, %vector : memref<64x256xf32>, vector<4xi1>, vector<4xf32>
    // Private memory is not counted.
    memref.store %row, %own[%t] : memref<32xf32, #gpu.address_space<private>>
    // ALL-NEXT: line [[@LINE+1]]: workgroup store, {{.}} of 1, ideal 1
    memref.store %row, %tile[%c0, %t] : !tile
    gpu.barrier
    // NV-NEXT: line [[@LINE+2]]: workgroup load, 2 of 32, ideal 1
    // XE-NEXT: line [[@LINE+1]]: workgroup load, 4 of 16, ideal 1
    %conflicting = memref.load %tile[%t, %c0] : !tile
    // ALL-NEXT: line [[@LINE+1]]: workgroup load, {{.}} of 1, ideal 1
    %broadcast = memref.load %tile[%c0, %c1] : !tile
    // ALL-NEXT: line [[@LINE+1]]: global atomic, {{.}} of 1, ideal 1
    %old = memref.atomic_rmw addf %conflicting, %a[%c32, %c0] : (f32, memref<64x256xf32>) -> f32
    // The pass lower-kernels erases unused loads.
    // USED: gpu.printf "%f %f %f %d %f", %column, %shifted, %same, %byte, %broadcast : f32, f32, f32, i8, f32
    gpu.terminator
  }
  return
}
