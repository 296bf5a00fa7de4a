// Reverses each row through workgroup memory, and is faulty on purpose: threads read their
// neighbours' slots too early. Add gpu.barrier where the comment says, and the finding goes.
// Try it with the offload preset.

!tile = memref<64xf32, #gpu.address_space<workgroup>>

func.func @reverse(%values: memref<4x64xf32>) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c63 = arith.constant 63 : index
  %c64 = arith.constant 64 : index
  gpu.launch blocks(%row, %by, %bz) in (%rows = %c4, %gy = %c1, %gz = %c1)
             threads(%thread, %ty, %tz) in (%threads = %c64, %sy = %c1, %sz = %c1)
             workgroup(%tile : !tile) {
    %own = memref.load %values[%row, %thread] : memref<4x64xf32>
    memref.store %own, %tile[%thread] : !tile
    // All threads should meet here.
    %mirror = arith.subi %c63, %thread : index
    %other = memref.load %tile[%mirror] : !tile
    memref.store %other, %values[%row, %thread] : memref<4x64xf32>
    gpu.terminator
  }
  return
}
