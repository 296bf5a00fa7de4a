// RUN: passlight-opt %s --map-to-threads --verify-diagnostics | FileCheck %s
// RUN: %with-test-driver %tools/same-everywhere %t %s -p 'map-to-threads,insert-gpu-allocs{client-api=opencl}'
// RUN: %tools/keeps-order %t.racy %s map-to-threads
// RUN: not passlight-opt %s --map-to-threads=threads=100 2>&1 | FileCheck %s --check-prefix=OPTION

// OPTION: threads must be a power of two
func.func @main(%a: memref<100x64xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c64 = arith.constant 64 : index
  %c100 = arith.constant 100 : index

  // Thread x goes along the columns, and only the rows, which 8 does not divide, need a guard.
  // CHECK:      gpu.launch blocks(%[[BX:.*]], %[[BY:.*]], %{{.*}}) in (%{{.*}} = %c2{{.*}}, %{{.*}} = %c13, %{{.*}}) threads(%[[TX:.*]], %{{.*}}, %{{.*}}) in (%{{.*}} = %c32, %{{.*}} = %c8,
  // CHECK-NEXT: %[[LEFT:.*]] = arith.muli %[[BX]], %c32
  // CHECK-NEXT: %[[J:.*]] = arith.addi %[[LEFT]], %[[TX]]
  // CHECK:      %[[IN:.*]] = arith.cmpi ult, %[[I:.*]], %c100
  // CHECK-NEXT: scf.if %[[IN]]
  // CHECK-NEXT: memref.store %[[J]], %arg0[%[[I]], %[[J]]]
  // expected-remark @+1 {{runs on the device, in blocks of 32x8 threads}}
  scf.parallel (%i, %j) = (%c0, %c0) to (%c100, %c64) step (%c1, %c1) {
    memref.store %j, %a[%i, %j] : memref<100x64xindex>
  }

  // CHECK-NOT: gpu.launch
  // CHECK: scf.parallel
  // expected-remark @+1 {{stays on the host: a device cannot run its 'vector.print'}}
  scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
    vector.print %i : index
  }
  // CHECK: scf.parallel
  // expected-remark @+1 {{stays on the host: it has a reduction}}
  %total = scf.parallel (%i) = (%c0) to (%c64) step (%c1) init (%c0) -> index {
    scf.reduce(%i : index) {
    ^bb0(%x: index, %y: index):
      %sum = arith.addi %x, %y : index
      scf.reduce.return %sum : index
    }
  }
  vector.print %total : index
  return
}

// CHECK: func.func @racy
func.func @racy(%a: memref<100x64xindex>, %sums: memref<100xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %c100 = arith.constant 100 : index
  // CHECK: gpu.launch
  // CHECK: scf.for
  // expected-remark @+2 {{dimension 1 stays sequential}}
  // expected-remark @+1 {{in blocks of 128x1 threads}}
  scf.parallel (%i, %j) = (%c0, %c0) to (%c100, %c64) step (%c1, %c1) {
    %x = memref.load %a[%i, %j] : memref<100x64xindex>
    %old = memref.load %sums[%i] : memref<100xindex>
    %new = arith.addi %old, %x : index
    memref.store %new, %sums[%i] : memref<100xindex>
  }
  return
}
