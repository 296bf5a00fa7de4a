// DEFINE: %{passes} = func.func(map-to-workgroups{tile=32,32 workgroup-size=8,8},tile-and-promote,register-tiles)
// RUN: %tools/keeps-results %s '%{passes}' | FileCheck %s
// RUN: %with-test-driver %tools/same-everywhere %t %s -p '%{passes},insert-gpu-allocs{client-api=opencl}'
// RUN: passlight-opt %s --map-to-workgroups --register-tiles 2>&1 | grep 'run tile-and-promote first'

// With dynamic shapes, the tile is still read before the loop along K and written after it.
// CHECK: %[[START:.*]] = vector.transfer_read {{.*}} vector<4x4xf32>
// CHECK: %[[END:.*]] = scf.for {{.*}} iter_args(%{{.*}} = %[[START]])
// CHECK: gpu.barrier
// CHECK: vector.outerproduct
// CHECK: vector.transfer_write %[[END]]
// Sums of f16 are kept as f32.
// CHECK: vector.outerproduct {{.*}}xf32>
// CHECK: arith.truncf {{.*}}xf16>
func.func @main(%a: memref<37x29xf32>, %b: memref<29x45xf32>, %c: memref<37x45xf32>,
                %short: memref<16x16xf16>, %shortOut: memref<16x16xf16>) {
  %x = memref.cast %a : memref<37x29xf32> to memref<?x?xf32>
  %y = memref.cast %b : memref<29x45xf32> to memref<?x?xf32>
  %z = memref.cast %c : memref<37x45xf32> to memref<?x?xf32>
  linalg.matmul ins(%x, %y : memref<?x?xf32>, memref<?x?xf32>) outs(%z : memref<?x?xf32>)
  linalg.matmul ins(%short, %short : memref<16x16xf16>, memref<16x16xf16>) outs(%shortOut : memref<16x16xf16>)
  return
}
