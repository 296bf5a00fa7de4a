// A workgroup-level product with an epilogue gives the host's result, at each stage of upstream's pipeline.
// RUN: passlight run %s --sanitize | FileCheck %s
// DEFINE: %{subgroups} = xevm-attach-target{chip=pvc},gpu.module(xegpu-wg-to-sg-distribute,cse,lower-affine,xegpu-blocking,canonicalize,cse)
// DEFINE: %{lanes} = %{subgroups},gpu.module(xegpu-propagate-layout,xegpu-subgroup-distribute,canonicalize,cse,xegpu-vector-linearize)
// RUN: passlight run %s --sanitize -p '%{subgroups}' | FileCheck %s
// RUN: passlight run %s --sanitize -p '%{lanes}' | FileCheck %s
// RUN: passlight run %s --sanitize -p '%{lanes},gpu.module(convert-xegpu-to-xevm,convert-gpu-to-llvm-spv{use-64bit-index})' | FileCheck %s
// RUN: passlight run %s --device cpu -p 'lower-kernels' --expand lower-kernels --stage emulate-xegpu --sanitize | FileCheck %s
// RUN: %with-test-driver %tools/same-everywhere %t %s --chip pvc -p '%{lanes}'
// RUN: %tools/with-fault 's/(xegpu.dpas [^,]*, [^,]*), [^ ]*(.*), vector<32x32xf32> ->/\1\2 ->/' bisect %s | grep 'cse, changes the result'
// CHECK: [ALLCLOSE: TRUE]
// CHECK-NEXT: [ALLCLOSE: FALSE]

// RUN: %with-test-driver %tools/same-everywhere %t %s --chip dg2
// RUN: %with-test-driver %tools/same-everywhere %t %s --chip pvc -p '%{subgroups}'
// RUN: passlight kernels %s --chip pvc -p cse --show isa | FileCheck %s --check-prefix=ISA --implicit-check-not=calla
// RUN: passlight kernels %s --chip pvc -p '%{lanes}' --show isa | FileCheck %s --check-prefix=ISA --implicit-check-not=calla
// ISA: load_block2d
// ISA: dpas.8x8

// With too few threads for its layouts, the kernel falls to one subgroup, and then to one lane.
// RUN: sed 's/threads = arith.constant 64/threads = arith.constant 32/' %s >%t.mlir
// RUN: %with-test-driver passlight run %t.mlir --device level-zero --chip pvc | FileCheck %s
// RUN: passlight trace %t.mlir --chip pvc -p lower-kernels 2>&1 | grep 'the first subgroup does the work'
// RUN: sed 's/threads = arith.constant 64/threads = arith.constant 1/' %s >%t.mlir
// RUN: %with-test-driver passlight run %t.mlir --device level-zero --chip pvc | FileCheck %s
// RUN: passlight trace %t.mlir --chip pvc -p lower-kernels 2>&1 | grep 'not a constant multiple of 16'
// RUN: sed -i 's/32x32/128x128/g' %t.mlir
// RUN: %with-test-driver not passlight run %t.mlir --device level-zero 2>&1 | FileCheck %s --check-prefix=GPU
// GPU: the tiles of this kernel that are not distributed take {{.*}} too much for one lane of a GPU
// RUN: not passlight run %s --device cpu --chip sm_90 2>&1 | FileCheck %s --check-prefix=CHIP
// CHIP: 'xegpu.create_nd_tdesc' needs subgroups of 16, which sm_90 does not have; pvc has them

#a = #xegpu.layout<sg_layout = [2, 2], sg_data = [16, 32], inst_data = [8, 16]>
#b = #xegpu.layout<sg_layout = [2, 2], sg_data = [32, 16], inst_data = [16, 16]>
#c = #xegpu.layout<sg_layout = [2, 2], sg_data = [16, 16], inst_data = [8, 16]>
module attributes {gpu.container_module} {
gpu.module @kernels {
gpu.func @kernel(%a: memref<64x64xf16>, %b: memref<64x64xf16>, %c: memref<64x64xf32>) kernel {
  %c0 = arith.constant 0 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  %x = gpu.block_id x
  %y = gpu.block_id y
  %m = arith.muli %x, %c32 : index
  %n = arith.muli %y, %c32 : index
  %ta = xegpu.create_nd_tdesc %a : memref<64x64xf16> -> !xegpu.tensor_desc<32x32xf16, #a>
  %tb = xegpu.create_nd_tdesc %b : memref<64x64xf16> -> !xegpu.tensor_desc<32x32xf16, #b>
  %tc = xegpu.create_nd_tdesc %c : memref<64x64xf32> -> !xegpu.tensor_desc<32x32xf32, #c>
  %start = xegpu.load_nd %tc[%m, %n] {layout = #c} : !xegpu.tensor_desc<32x32xf32, #c> -> vector<32x32xf32>
  %sum = scf.for %k = %c0 to %c64 step %c32 iter_args(%acc = %start) -> vector<32x32xf32> {
    xegpu.prefetch_nd %ta[%m, %k] {layout = #a} : !xegpu.tensor_desc<32x32xf16, #a>
    %va = xegpu.load_nd %ta[%m, %k] {layout = #a} : !xegpu.tensor_desc<32x32xf16, #a> -> vector<32x32xf16>
    %vb = xegpu.load_nd %tb[%k, %n] {layout = #b} : !xegpu.tensor_desc<32x32xf16, #b> -> vector<32x32xf16>
    %next = xegpu.dpas %va, %vb, %acc {layout_a = #a, layout_b = #b, layout_cd = #c}
        : vector<32x32xf16>, vector<32x32xf16>, vector<32x32xf32> -> vector<32x32xf32>
    scf.yield %next : vector<32x32xf32>
  }
  %twice = arith.addf %sum, %sum {layout_result_0 = #c} : vector<32x32xf32>
  xegpu.store_nd %twice, %tc[%m, %n] {layout = #c} : vector<32x32xf32>, !xegpu.tensor_desc<32x32xf32, #c>
  gpu.return
}
}

func.func private @fillResource1DRandomF16(memref<*xf16>, f32, f32, i1) attributes {llvm.emit_c_interface}
func.func private @gemmF16F16F32(memref<*xf16>, memref<*xf16>, memref<*xf32>) attributes {llvm.emit_c_interface}
func.func private @printAllcloseF32(memref<*xf32>, memref<*xf32>) attributes {llvm.emit_c_interface}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %threads = arith.constant 64 : index
  %a = gpu.alloc host_shared () : memref<64x64xf16>
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%a : memref<64x64xf16>) {
  ^bb0(%old: f16):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %n = affine.apply affine_map<(i, j) -> ((i * 3 + j * 5) mod 7 - 3)>(%i, %j)
    %w = arith.index_cast %n : index to i32
    %v = arith.sitofp %w : i32 to f16
    linalg.yield %v : f16
  }
  %b = gpu.alloc host_shared () : memref<64x64xf16>
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%b : memref<64x64xf16>) {
  ^bb0(%old: f16):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %n = affine.apply affine_map<(i, j) -> ((i * 2 + j * 7) mod 11 - 5)>(%i, %j)
    %w = arith.index_cast %n : index to i32
    %v = arith.sitofp %w : i32 to f16
    linalg.yield %v : f16
  }
  %c = gpu.alloc host_shared () : memref<64x64xf32>
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%c : memref<64x64xf32>) {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %n = affine.apply affine_map<(i, j) -> ((i * 1 + j * 2) mod 5 - 2)>(%i, %j)
    %w = arith.index_cast %n : index to i32
    %v = arith.sitofp %w : i32 to f32
    linalg.yield %v : f32
  }
  %wanted = memref.alloc() : memref<64x64xf32>
  memref.copy %c, %wanted : memref<64x64xf32> to memref<64x64xf32>
  %anyA = memref.cast %a : memref<64x64xf16> to memref<*xf16>
  %anyB = memref.cast %b : memref<64x64xf16> to memref<*xf16>
  %anyWanted = memref.cast %wanted : memref<64x64xf32> to memref<*xf32>
  %low = arith.constant -4.0 : f32
  %high = arith.constant 4.0 : f32
  %integers = arith.constant true
  func.call @fillResource1DRandomF16(%anyA, %low, %high, %integers) : (memref<*xf16>, f32, f32, i1) -> ()
  func.call @gemmF16F16F32(%anyA, %anyB, %anyWanted) : (memref<*xf16>, memref<*xf16>, memref<*xf32>) -> ()
  linalg.add ins(%wanted, %wanted : memref<64x64xf32>, memref<64x64xf32>) outs(%wanted : memref<64x64xf32>)
  gpu.launch_func @kernels::@kernel blocks in (%c2, %c2, %c1) threads in (%threads, %c1, %c1)
      args(%a : memref<64x64xf16>, %b : memref<64x64xf16>, %c : memref<64x64xf32>)
  %anyC = memref.cast %c : memref<64x64xf32> to memref<*xf32>
  func.call @printAllcloseF32(%anyC, %anyWanted) : (memref<*xf32>, memref<*xf32>) -> ()
  func.call @gemmF16F16F32(%anyA, %anyB, %anyWanted) : (memref<*xf16>, memref<*xf16>, memref<*xf32>) -> ()
  func.call @printAllcloseF32(%anyC, %anyWanted) : (memref<*xf32>, memref<*xf32>) -> ()
  memref.dealloc %wanted : memref<64x64xf32>
  gpu.dealloc %a : memref<64x64xf16>
  gpu.dealloc %b : memref<64x64xf16>
  gpu.dealloc %c : memref<64x64xf32>
  return
}
}
