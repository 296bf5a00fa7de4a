// Intel's driver packs workgroup buffers, so three floats before the dynamic one would misalign its vectors.
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset offload
#workgroup = #gpu.address_space<workgroup>

func.func @f(%values: memref<8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %bytes = arith.constant 36 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%x, %y, %z) in (%sx = %c1, %sy = %c1, %sz = %c1)
      dynamic_shared_memory_size %bytes workgroup(%odd : memref<3xf32, #workgroup>) {
    %memory = gpu.dynamic_shared_memory : memref<?xi8, #workgroup>
    %tile = memref.view %memory[%c0][] : memref<?xi8, #workgroup> to memref<8xf32, #workgroup>
    %four = vector.load %values[%c0] : memref<8xf32>, vector<4xf32>
    vector.store %four, %tile[%c0] {alignment = 16} : memref<8xf32, #workgroup>, vector<4xf32>
    %second = memref.load %tile[%c1] : memref<8xf32, #workgroup>
    memref.store %second, %odd[%x] : memref<3xf32, #workgroup>
    gpu.barrier
    %moved = memref.load %odd[%c0] : memref<3xf32, #workgroup>
    memref.store %moved, %values[%x] : memref<8xf32>
    gpu.terminator
  }
  return
}
