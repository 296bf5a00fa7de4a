// DEFINE: %{passes} = convert-linalg-to-parallel-loops,map-to-threads{threads=8 per-thread=4}
// RUN: passlight-opt %s --pass-pipeline='builtin.module(%{passes})' | FileCheck %s
// RUN: %with-test-driver %tools/same-everywhere %t %s -p '%{passes},insert-gpu-allocs{client-api=opencl}'

// A thread starts the loads of all its iterations before it stores, and 100 is no multiple of 32.
// CHECK:         gpu.launch
// CHECK-COUNT-8: memref.load
// CHECK-COUNT-4: memref.store
func.func @main(%a: memref<100xf32>, %b: memref<100xf32>) {
  linalg.add ins(%a, %b : memref<100xf32>, memref<100xf32>) outs(%b : memref<100xf32>)
  return
}
