// A kernel's counts add up over its launches, with dynamic shapes, partial subgroups and dynamic workgroup memory.
// RUN: %tools/counts %s --chip sm_90 --arg 0=3x48 | FileCheck %s
// RUN: %tools/counts %s --chip sm_90 --arg 0=3x48 -p lower-kernels | FileCheck %s --check-prefix=LOWERED

// Each workgroup takes 64 KiB and a reserved one, so three fit in 228 KiB.
// CHECK: occupancy 0.09375 by workgroup-memory, 3 launches
// LOWERED: occupancy 0.09375 by workgroup-memory, 3 launches
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @row(%a: memref<?x?xf64>, %row: index) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %t = gpu.thread_id x
      %bytes = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
      %tile = memref.view %bytes[%c0][] : memref<?xi8, #gpu.address_space<workgroup>> to memref<48xf64, #gpu.address_space<workgroup>>
      // CHECK: line [[@LINE+1]]: global load, 6 of 6, ideal 6
      %value = memref.load %a[%row, %t] : memref<?x?xf64>
      // CHECK-NEXT: line [[@LINE+2]]: workgroup store, 6 of 1.5, ideal 1.5
      // LOWERED: line [[@LINE+1]]: workgroup store, 6 of 1.5, ideal 1.5
      memref.store %value, %tile[%t] : memref<48xf64, #gpu.address_space<workgroup>>
      %last = scf.while (%i = %t) : (index) -> index {
        %more = arith.cmpi ugt, %i, %row : index
        // CHECK-NEXT: line [[@LINE+1]]: 6 of 6 diverge
        scf.condition(%more) %i : index
      } do {
      ^bb0(%i: index):
        %less = arith.subi %i, %c1 : index
        scf.yield %less : index
      }
      gpu.printf "%d", %last : index
      gpu.return
    }
  }

  func.func @main(%a: memref<?x?xf64>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %bytes = arith.constant 65536 : i32
    %rows = memref.dim %a, %c0 : memref<?x?xf64>
    %columns = memref.dim %a, %c1 : memref<?x?xf64>
    scf.for %row = %c0 to %rows step %c1 {
      gpu.launch_func @kernels::@row blocks in (%c1, %c1, %c1) threads in (%columns, %c1, %c1)
          dynamic_shared_memory_size %bytes args(%a : memref<?x?xf64>, %row : index)
    }
    return
  }
}
