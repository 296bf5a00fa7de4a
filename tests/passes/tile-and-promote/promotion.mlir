// DEFINE: %{options} =
// DEFINE: %{passes} = func.func(map-to-workgroups{tile=32,32 workgroup-size=8,8},tile-and-promote{%{options}})
// DEFINE: %{why} = passlight-opt %s --pass-pipeline='builtin.module(%{passes})' -o /dev/null 2>&1

// RUN: %tools/keeps-results %s '%{passes}' | FileCheck %s --implicit-check-not=affine.min
// RUN: %with-test-driver %tools/same-everywhere %t %s -p '%{passes},insert-gpu-allocs{client-api=opencl}'
// CHECK: gpu.launch {{.*}} workgroup(%{{.*}} : memref<32x16xf32, #gpu.address_space<workgroup>>, %{{.*}} : memref<16x32xf32,
// CHECK: scf.for
// CHECK: gpu.barrier
// CHECK-NOT: gpu.barrier
// CHECK-COUNT-2: vector.transfer_read {{.*}} vector<1x4xf32>
// CHECK: gpu.barrier
// CHECK-NOT: gpu.barrier
// CHECK: linalg.matmul {{.*}} outs(%{{.*}} : memref<4x4xf32,

// REDEFINE: %{options} = shared-memory-bytes=3000 reduction-tile=16
// RUN: %{why} | FileCheck %s --check-prefix=BUDGET
// BUDGET: %arg0 promoted: 2 KiB of 2.93 KiB
// BUDGET: %arg1 is not promoted: its tile takes 2 KiB, and the budget has 952 B left

// Left to itself, it shortens the tiles until both fit.
// REDEFINE: %{options} = shared-memory-bytes=3000
// RUN: %{why} | grep -c 'promoted: 1 KiB' | grep -x 2

// REDEFINE: %{options} = subgroup-size=64
// RUN: %{why} | grep 'a workgroup of 64 threads is no larger than a subgroup of 64'
// RUN: %tools/keeps-results %s '%{passes}' | not grep -e workgroup\> -e barrier

// REDEFINE: %{options} = vector-width=4 reduction-tile=6
// RUN: %{why} | grep '64 threads cannot copy its 32x6 tile in whole vectors of 4'

// REDEFINE: %{options} = thread-tile=2
// RUN: not %{why} | grep 'thread-tile must be two sizes'
// RUN: passlight-opt %s --tile-and-promote 2>&1 | grep 'run map-to-workgroups first'

func.func @main(%a: memref<64x48xf32>, %b: memref<48x64xf32>, %c: memref<64x64xf32>) {
  linalg.matmul ins(%a, %b : memref<64x48xf32>, memref<48x64xf32>) outs(%c : memref<64x64xf32>)
  return
}
