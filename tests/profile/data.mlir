// Where paths or addresses depend on data, the program computes that data.
// RUN: %tools/counts %s --chip sm_90 --arg 0=8 | FileCheck %s -DSECTORS=32
// RUN: %tools/counts %s --chip sm_90 --arg 0=1 | FileCheck %s -DSECTORS=4
// RUN: passlight profile %s --chip sm_90 --arg 0=1 | grep 'these arguments only'

// Kernels that are lowered for a GPU cannot do that, so the stage before stands in.
// RUN: %tools/counts %s --chip sm_90 --arg 0=8 --preset offload 2>%t | FileCheck %s -DSECTORS=32
// RUN: grep 'the counts are those of stage [0-9]* cse' %t
func.func @gather(%stride: index, %a: memref<8192xf32>, %out: memref<4096x256xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : i32
  %c256 = arith.constant 256 : index
  %c4096 = arith.constant 4096 : index
  %c0_i32 = arith.constant 0 : i32
  %c1_i32 = arith.constant 1 : i32
  %c32_i32 = arith.constant 32 : i32
  %indices = memref.alloc() : memref<4096x256xindex>
  %rounds = memref.alloc() : memref<i32>
  memref.store %c0_i32, %rounds[] : memref<i32>
  // The first kernel is sampled, and the second still finds all its indices.
  // CHECK: kernel {{.*}} sampled
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c4096, %gy = %c1, %gz = %c1) threads(%t, %ty, %tz) in (%sx = %c256, %sy = %c1, %sz = %c1) {
    %index = arith.muli %t, %stride : index
    memref.store %index, %indices[%b, %t] : memref<4096x256xindex>
    gpu.terminator
  }
  // CHECK: kernel {{.*}} sampled
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c4096, %gy = %c1, %gz = %c1) threads(%t, %ty, %tz) in (%sx = %c256, %sy = %c1, %sz = %c1) {
    %index = memref.load %indices[%b, %t] : memref<4096x256xindex>
    %narrow = arith.index_cast %index : index to i32
    %other, %valid = gpu.shuffle xor %narrow, %c1_i32, %c32_i32 : i32
    %at = arith.index_cast %other : i32 to index
    // CHECK: line [[@LINE+1]]: global load, 32768 of [[SECTORS]], ideal 4
    %value = memref.load %a[%at] : memref<8192xf32>
    memref.store %value, %out[%b, %t] : memref<4096x256xf32>
    gpu.terminator
  }
  // The host goes on until the kernel has counted to three.
  // CHECK: kernel {{.*}} 3 launches
  scf.while : () -> () {
    %done = memref.load %rounds[] : memref<i32>
    %more = arith.cmpi slt, %done, %c3 : i32
    scf.condition(%more)
  } do {
    gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
      %old = memref.atomic_rmw addi %c1_i32, %rounds[] : (i32, memref<i32>) -> i32
      gpu.terminator
    }
    scf.yield
  }
  return
}
