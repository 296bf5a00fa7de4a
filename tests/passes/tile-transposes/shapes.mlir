// RUN: %tools/keeps-results %s tile-transposes | FileCheck %s
// DEFINE: %{rest} = convert-linalg-to-parallel-loops,map-to-threads,insert-gpu-allocs{client-api=opencl}
// RUN: %with-test-driver %tools/same-everywhere %t %s -p 'tile-transposes,%{rest}'
// RUN: passlight run %s -p 'tile-transposes,%{rest}' --sanitize
// RUN: passlight buffers %s -p 'tile-transposes,%{rest}'
// RUN: %tools/keeps-results %s 'tile-transposes{pad=false}' | FileCheck %s --check-prefix=DENSE
// RUN: %tools/keeps-results %s 'attach-target{max-threads=64},tile-transposes' | FileCheck %s --check-prefix=FEW
// DENSE: memref<32x32xf32, #gpu.address_space<workgroup>>
// FEW: arith.constant 2 : index

// The padding leaves no bank conflicts.
// RUN: passlight-opt %s --tile-transposes --pad-workgroup-tiles 2>&1 | not grep 'is padded'

// CHECK-LABEL: func private @whole
// CHECK:      threads(%[[X:.*]], %[[Y:.*]], %{{.*}}) in ({{.*}} = %c32, {{.*}} = %c8, {{.*}}) workgroup(%[[TILE:.*]] : memref<32x33xf32,
// CHECK-NOT:  scf.if
// CHECK:      memref.store %{{.*}}, %[[TILE]][%{{.*}}, %[[X]]]
// CHECK:      gpu.barrier
// CHECK-NOT:  scf.if
// CHECK:      memref.load %[[TILE]][%[[X]], %{{.*}}]
// CHECK:      passlight.computes = "transpose"
func.func private @whole(%a: memref<64x96xf32>, %b: memref<96x64xf32>) {
  linalg.transpose ins(%a : memref<64x96xf32>) outs(%b : memref<96x64xf32>) permutation = [1, 0]
  return
}

// Two elements of f16 fill a bank.
// CHECK-LABEL: func private @ragged
// CHECK:      memref<32x34xf16,
// CHECK:      scf.if
func.func private @ragged(%a: memref<3x45x2x19xf16>, %b: memref<19x3x2x45xf16>) {
  linalg.transpose ins(%a : memref<3x45x2x19xf16>) outs(%b : memref<19x3x2x45xf16>) permutation = [3, 0, 2, 1]
  return
}

// CHECK-LABEL: func private @dynamic
// CHECK:      memref<32x36xi8,
func.func private @dynamic(%a: memref<?x?xi8>) -> memref<?x?xi8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %a, %c0 : memref<?x?xi8>
  %columns = memref.dim %a, %c1 : memref<?x?xi8>
  %b = memref.alloc(%columns, %rows) : memref<?x?xi8>
  linalg.transpose ins(%a : memref<?x?xi8>) outs(%b : memref<?x?xi8>) permutation = [1, 0]
  return %b : memref<?x?xi8>
}

// Only the transposed inputs get tiles. The body also uses a row, a number, an index and its output.
// CHECK-LABEL: func private @fused
// CHECK:      workgroup(%{{[^ ]*}} : memref<32x33xf32, #gpu.address_space<workgroup>>, %{{[^ ]*}} : memref<32x36xi1, #gpu.address_space<workgroup>>)
// CHECK-NOT:  linalg
func.func private @fused(%a: memref<70x65xf32>, %mask: memref<70x65xi1>, %row: memref<70xf32>, %scale: f32,
                         %b: memref<65x70xf32>, %where: memref<65x70xi32>) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (j)>,
                                   affine_map<(i, j) -> ()>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
                  iterator_types = ["parallel", "parallel"]}
      ins(%a, %mask, %row, %scale : memref<70x65xf32>, memref<70x65xi1>, memref<70xf32>, f32)
      outs(%b, %where : memref<65x70xf32>, memref<65x70xi32>) {
  ^bb0(%x: f32, %takes: i1, %bias: f32, %factor: f32, %old: f32, %unused: i32):
    %scaled = arith.mulf %x, %factor : f32
    %sum = arith.addf %scaled, %bias : f32
    %new = arith.select %takes, %sum, %old : f32
    %j = linalg.index 1 : index
    %column = arith.index_cast %j : index to i32
    linalg.yield %new, %column : f32, i32
  }
  return
}

// The strides decide what is a transpose: the first op is one, and the second is not.
// CHECK-LABEL: func private @strided
// CHECK:      gpu.launch
// CHECK:      linalg.transpose
func.func private @strided(%a: memref<64x96xf32>, %b: memref<96x64xf32>, %c: memref<64x96xf32>) {
  %view = memref.transpose %a (i, j) -> (j, i) : memref<64x96xf32> to memref<96x64xf32, strided<[1, 96]>>
  linalg.copy ins(%view : memref<96x64xf32, strided<[1, 96]>>) outs(%b : memref<96x64xf32>)
  linalg.transpose ins(%view : memref<96x64xf32, strided<[1, 96]>>) outs(%c : memref<64x96xf32>) permutation = [1, 0]
  return
}

func.func @main(%a: memref<64x96xf32>, %b: memref<96x64xf32>, %c: memref<3x45x2x19xf16>, %d: memref<19x3x2x45xf16>,
                %e: memref<37x50xi8>, %f: memref<70x65xf32>, %mask: memref<70x65xi1>, %row: memref<70xf32>, %scale: f32,
                %g: memref<65x70xf32>, %where: memref<65x70xi32>, %h: memref<96x64xf32>, %i: memref<64x96xf32>)
    -> memref<?x?xi8> {
  call @whole(%a, %b) : (memref<64x96xf32>, memref<96x64xf32>) -> ()
  call @ragged(%c, %d) : (memref<3x45x2x19xf16>, memref<19x3x2x45xf16>) -> ()
  %any = memref.cast %e : memref<37x50xi8> to memref<?x?xi8>
  %result = call @dynamic(%any) : (memref<?x?xi8>) -> memref<?x?xi8>
  call @fused(%f, %mask, %row, %scale, %g, %where)
      : (memref<70x65xf32>, memref<70x65xi1>, memref<70xf32>, f32, memref<65x70xf32>, memref<65x70xi32>) -> ()
  call @strided(%a, %h, %i) : (memref<64x96xf32>, memref<96x64xf32>, memref<64x96xf32>) -> ()
  return %result : memref<?x?xi8>
}
