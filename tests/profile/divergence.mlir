// Lanes that part at a branch or leave a loop early meet again after it.
// RUN: %tools/counts %s --chip sm_90 | FileCheck %s --check-prefix=ACCESS
// RUN: %tools/counts %s --chip sm_90 | FileCheck %s --check-prefixes=CHECK,SCF
// RUN: %tools/counts %s --chip sm_90 -p convert-scf-to-cf | FileCheck %s --check-prefixes=CHECK,CF
func.func private @store(%a: memref<4096xf32>, %at: index) {
  %one = arith.constant 1.0 : f32
  memref.store %one, %a[%at] : memref<4096xf32>
  return
}

func.func @paths(%a: memref<4096xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  %c4000 = arith.constant 4000 : index
  %zero = arith.constant 0.0 : f32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%t, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %few = arith.cmpi ult, %t, %c8 : index
    // CHECK: line [[@LINE+1]]: 1 of 2 diverge, 0.25 active
    scf.if %few {
      // ACCESS: line 7: global store, 1 of 1, ideal 1
      func.call @store(%a, %t) : (memref<4096xf32>, index) -> ()
    }
    %first = arith.cmpi ult, %t, %c32 : index
    // CHECK-NEXT: line [[@LINE+1]]: 0 of 2 diverge, 1 active
    scf.if %first {
      // Lane t makes t iterations, so the body runs 31 times with half of the lanes.
      // A cf.cond_br is executed for each test of the loop.
      // SCF-NEXT: line [[@LINE+2]]: 1 of 1 diverge, 0.5 active
      // CF-NEXT: line [[@LINE+1]]: 31 of 32 diverge, 0.5 active
      scf.for %i = %c0 to %t step %c1 {
        // ACCESS-NEXT: line [[@LINE+1]]: global store, 31 of 1, ideal 1
        memref.store %zero, %a[%i] : memref<4096xf32>
      }
    }
    // One thread runs far ahead, while the others wait at a barrier.
    %alone = arith.cmpi eq, %t, %c0 : index
    // CHECK-NEXT: line [[@LINE+1]]: 1 of 2 diverge, 0.03125 active
    scf.if %alone {
      // SCF-NEXT: line [[@LINE+2]]: 0 of 1 diverge, 0.03125 active
      // CF-NEXT: line [[@LINE+1]]: 0 of 4001 diverge, 0.03125 active
      scf.for %i = %c0 to %c4000 step %c1 {
        // ACCESS-NEXT: line [[@LINE+1]]: global store, 4000 of 1, ideal 1
        memref.store %zero, %a[%i] : memref<4096xf32>
      }
    }
    gpu.barrier
    // ACCESS-NEXT: line [[@LINE+1]]: global store, 2 of 4, ideal 4
    memref.store %zero, %a[%t] : memref<4096xf32>
    gpu.terminator
  }
  return
}
