// A matrix product at workgroup level: 32 subgroups compute one tile of 256 × 256 together.
// Select the dpas, and open Threads (Ctrl+9) to see which of them holds each element.
#a = #xegpu.layout<sg_layout = [8, 4], sg_data = [32, 32], inst_data = [8, 16], lane_layout = [1, 16], lane_data = [1, 1]>
#b = #xegpu.layout<sg_layout = [8, 4], sg_data = [32, 64], inst_data = [16, 16], lane_layout = [1, 16], lane_data = [2, 1]>
#c = #xegpu.layout<sg_layout = [8, 4], sg_data = [32, 64], inst_data = [8, 16], lane_layout = [1, 16], lane_data = [1, 1]>
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @gemm(%A: memref<256x256xf16>, %B: memref<256x256xf16>, %C: memref<256x256xf32>) kernel {
      %c0 = arith.constant 0 : index
      %c32 = arith.constant 32 : index
      %c256 = arith.constant 256 : index
      %inA = xegpu.create_nd_tdesc %A : memref<256x256xf16> -> !xegpu.tensor_desc<256x32xf16, #a>
      %inB = xegpu.create_nd_tdesc %B : memref<256x256xf16> -> !xegpu.tensor_desc<32x256xf16, #b>
      %inC = xegpu.create_nd_tdesc %C : memref<256x256xf32> -> !xegpu.tensor_desc<256x256xf32, #c>
      %zeros = arith.constant {layout_result_0 = #c} dense<0.0> : vector<256x256xf32>
      %product = scf.for %k = %c0 to %c256 step %c32 iter_args(%sum = %zeros) -> vector<256x256xf32> {
        %a = xegpu.load_nd %inA[0, %k] {layout = #a} : !xegpu.tensor_desc<256x32xf16, #a> -> vector<256x32xf16>
        %b = xegpu.load_nd %inB[%k, 0] {layout = #b} : !xegpu.tensor_desc<32x256xf16, #b> -> vector<32x256xf16>
        %next = xegpu.dpas %a, %b, %sum {layout_a = #a, layout_b = #b, layout_cd = #c}
            : vector<256x32xf16>, vector<32x256xf16>, vector<256x256xf32> -> vector<256x256xf32>
        scf.yield %next : vector<256x256xf32>
      }
      xegpu.store_nd %product, %inC[0, 0] {layout = #c} : vector<256x256xf32>, !xegpu.tensor_desc<256x256xf32, #c>
      gpu.return
    }
  }

  func.func @main(%A: memref<256x256xf16>, %B: memref<256x256xf16>, %C: memref<256x256xf32>) {
    %c1 = arith.constant 1 : index
    %c512 = arith.constant 512 : index
    %deviceA = gpu.alloc () : memref<256x256xf16>
    %deviceB = gpu.alloc () : memref<256x256xf16>
    %deviceC = gpu.alloc () : memref<256x256xf32>
    gpu.memcpy %deviceA, %A : memref<256x256xf16>, memref<256x256xf16>
    gpu.memcpy %deviceB, %B : memref<256x256xf16>, memref<256x256xf16>
    gpu.launch_func @kernels::@gemm blocks in (%c1, %c1, %c1) threads in (%c512, %c1, %c1)
        args(%deviceA : memref<256x256xf16>, %deviceB : memref<256x256xf16>, %deviceC : memref<256x256xf32>)
    gpu.memcpy %C, %deviceC : memref<256x256xf32>, memref<256x256xf32>
    gpu.dealloc %deviceA : memref<256x256xf16>
    gpu.dealloc %deviceB : memref<256x256xf16>
    gpu.dealloc %deviceC : memref<256x256xf32>
    return
  }
}
