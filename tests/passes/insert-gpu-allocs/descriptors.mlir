// Only what a descriptor's users write is copied back, also when a loop carries it.
// RUN: passlight-opt %s --allow-unregistered-dialect --insert-gpu-allocs=client-api=opencl --verify-diagnostics -o /dev/null

!desc = !xegpu.tensor_desc<8x16xf32>
!tile = !xetile.tile<8x16xf32>

// expected-remark @+2 {{%arg0 is staged on the device: copied in, not copied back}}
// expected-remark @+1 {{%arg1 is staged on the device: copied in, copied back}}
func.func @xegpu(%in: memref<8x16xf32>, %out: memref<8x16xf32>) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %from = xegpu.create_nd_tdesc %in : memref<8x16xf32> -> !desc
    %to = xegpu.create_nd_tdesc %out : memref<8x16xf32> -> !desc
    %last:2 = scf.for %i = %tx to %sx step %c1 iter_args(%a = %from, %b = %to) -> (!desc, !desc) {
      xegpu.prefetch_nd %a[0, 0] : !desc
      %x = xegpu.load_nd %a[0, 0] : !desc -> vector<8x16xf32>
      xegpu.store_nd %x, %b[0, 0] : vector<8x16xf32>, !desc
      scf.yield %a, %b : !desc, !desc
    }
    gpu.terminator
  }
  return
}

// expected-remark @+3 {{%arg0 is staged on the device: copied in, not copied back}}
// expected-remark @+2 {{%arg1 is staged on the device: copied in, copied back}}
// expected-remark @+1 {{%arg2 is staged on the device: copied in, copied back}}
func.func @xetile(%in: memref<8x16xf32>, %out: memref<8x16xf32>, %unknown: memref<8x16xf32>) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %from = "xetile.init_tile"(%in) : (memref<8x16xf32>) -> !tile
    %to = "xetile.init_tile"(%out) : (memref<8x16xf32>) -> !tile
    %last = scf.for %i = %tx to %sx step %c1 iter_args(%a = %from) -> !tile {
      %x = "xetile.load_tile"(%a) : (!tile) -> vector<8x16xf32>
      "xetile.store_tile"(%x, %to) : (vector<8x16xf32>, !tile) -> ()
      %next = "xetile.update_tile_offset"(%a, %c1) : (!tile, index) -> !tile
      scf.yield %next : !tile
    }
    "other.op"(%unknown) : (memref<8x16xf32>) -> ()
    gpu.terminator
  }
  return
}
