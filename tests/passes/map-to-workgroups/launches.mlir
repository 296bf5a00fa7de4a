// RUN: %tools/keeps-results %s 'func.func(map-to-workgroups{tile=8,16 workgroup-size=4,2})' | FileCheck %s
// RUN: %tools/keeps-order %t %s 'map-to-workgroups{tile=8,16 workgroup-size=4,2}'
// RUN: passlight-opt %s --map-to-workgroups='tile=8,16 workgroup-size=4,2' --verify-diagnostics -o /dev/null
// RUN: passlight-opt %s --map-to-workgroups=matmuls-only | grep -c gpu.launch | grep -x 1
// RUN: not passlight-opt %s --map-to-workgroups=tile=0,4 2>&1 | grep 'tile must be two sizes'
// RUN: not passlight-opt %s --map-to-workgroups=workgroup-size=64,64 2>&1 | grep 'at most 1024'

func.func @main(%a: memref<20x20xf32>, %c: memref<20x20xf32>, %d: memref<20x20xf32>) {
  %one = arith.constant 1.0 : f32
  // CHECK: gpu.launch blocks({{.*}}) in (%{{.*}} = %c2{{.*}}, %{{.*}} = %c3{{.*}} threads({{.*}}) in (%{{.*}} = %c4{{.*}}, %{{.*}} = %c2
  // CHECK-NOT: gpu.launch
  // CHECK: linalg.fill
  // CHECK-NOT: gpu.launch
  // CHECK: linalg.matmul
  // expected-remark @+1 {{linalg.fill shares the launch of linalg.matmul}}
  linalg.fill ins(%one : f32) outs(%c : memref<20x20xf32>)
  // expected-remark @+1 {{linalg.matmul is cut into tiles of 8x16, each for a workgroup of 4x2 threads}}
  linalg.matmul ins(%a, %a : memref<20x20xf32>, memref<20x20xf32>) outs(%c : memref<20x20xf32>)

  // This needs the results of other workgroups.
  // CHECK: gpu.launch
  // CHECK: linalg.transpose
  // expected-remark @+1 {{linalg.transpose is cut into tiles}}
  linalg.transpose ins(%c : memref<20x20xf32>) outs(%d : memref<20x20xf32>) permutation = [1, 0]
  return
}

// CHECK: func.func @racy
func.func @racy(%c: memref<20x20xf32>) {
  // CHECK-NOT: gpu.launch
  // expected-remark @+1 {{linalg.transpose is not cut into workgroups: its output may overlap another operand}}
  linalg.transpose ins(%c : memref<20x20xf32>) outs(%c : memref<20x20xf32>) permutation = [1, 0]
  return
}
