// Threads share parallel loops and DMAs, the first runs the rest, and barriers keep them in step.
// RUN: %tools/keeps-results %s map-dma-to-workgroups | FileCheck %s
// RUN: passlight-opt %s --map-dma-to-workgroups --verify-diagnostics -o /dev/null
// RUN: %with-test-driver %tools/same-everywhere %t %s -p 'map-dma-to-workgroups,insert-gpu-allocs{client-api=opencl}'
// RUN: passlight-opt %s --map-dma-to-workgroups=shared-memory-bytes=100 2>&1 | grep 'its buffers take 256 B, and a workgroup has 100 B'

// CHECK: gpu.launch {{.*}} workgroup(%{{.*}} : memref<64xi32, #gpu.address_space<workgroup>>)
// CHECK: scf.parallel
// CHECK: gpu.barrier
// CHECK: scf.if
// CHECK-NEXT: scf.for
// CHECK: gpu.barrier
// CHECK: scf.parallel
// CHECK: gpu.terminator
// CHECK: memref.dma_start
func.func @main(%m: memref<4x64xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c64 = arith.constant 64 : index
  // expected-remark @+1 {{each iteration is a workgroup of 16x16 threads, with 256 B of 48 KiB}}
  scf.parallel (%row) = (%c0) to (%c4) step (%c1) {
    %fast = memref.alloc() : memref<64xi32, 1>
    %tag = memref.alloc() : memref<1xi32>
    memref.dma_start %m[%row, %c0], %fast[%c0], %c64, %tag[%c0] : memref<4x64xi32>, memref<64xi32, 1>, memref<1xi32>
    memref.dma_wait %tag[%c0], %c64 : memref<1xi32>
    scf.for %i = %c1 to %c64 step %c1 {
      %before = arith.subi %i, %c1 : index
      %x = memref.load %fast[%before] : memref<64xi32, 1>
      %y = memref.load %fast[%i] : memref<64xi32, 1>
      %sum = arith.addi %x, %y : i32
      memref.store %sum, %fast[%i] : memref<64xi32, 1>
    }
    memref.dma_start %fast[%c0], %m[%row, %c0], %c64, %tag[%c0] : memref<64xi32, 1>, memref<4x64xi32>, memref<1xi32>
    memref.dma_wait %tag[%c0], %c64 : memref<1xi32>
    memref.dealloc %tag : memref<1xi32>
    memref.dealloc %fast : memref<64xi32, 1>
  }

  // expected-remark @+1 {{loop stays on the host, with its DMAs as copies: a device cannot run the vector.print}}
  scf.parallel (%row) = (%c0) to (%c1) step (%c1) {
    %fast = memref.alloc() : memref<4xi32, 1>
    %tag = memref.alloc() : memref<1xi32>
    memref.dma_start %m[%row, %c4], %fast[%c0], %c4, %tag[%c0], %c64, %c1 : memref<4x64xi32>, memref<4xi32, 1>, memref<1xi32>
    memref.dma_wait %tag[%c0], %c4 : memref<1xi32>
    %column = memref.load %fast[%c1] : memref<4xi32, 1>
    %direct = memref.load %m[%c1, %c4] : memref<4x64xi32>
    %same = arith.cmpi eq, %column, %direct : i32
    vector.print %column : i32
    cf.assert %same, "a strided DMA gathers a column"
  }
  return
}
