// In diverged lanes, a broadcast comes from the first of those that are there.
// RUN: passlight run %s --sanitize | FileCheck %s
// RUN: %with-test-driver %tools/same-everywhere %t %s

// CHECK: ( 0, 0, 0, 3, 3, 3, 3, 3 )
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %out = gpu.alloc host_shared () : memref<1x8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %i0 = arith.constant 0 : i32
    %mine = arith.index_cast %tx : index to i32
    %isLate = arith.cmpi uge, %tx, %c3 : index
    memref.store %i0, %out[%c0, %tx] : memref<1x8xi32>
    scf.if %isLate {
      %first = gpu.subgroup_broadcast %mine, first_active_lane : i32
      memref.store %first, %out[%c0, %tx] : memref<1x8xi32>
    }
    gpu.terminator
  }
  %rows = arith.constant 1 : index
  scf.for %row = %c0 to %rows step %c1 {
    %line = vector.load %out[%row, %c0] : memref<1x8xi32>, vector<8xi32>
    vector.print %line : vector<8xi32>
  }
  gpu.dealloc %out : memref<1x8xi32>
  return
}
