// A kernel may make its own handle to a global, or give an unranked buffer its rank.
// RUN: %with-test-driver %tools/same-everywhere %t %s -p 'insert-gpu-allocs{client-api=opencl}'
// RUN: passlight run %s -p 'insert-gpu-allocs{client-api=opencl}' --device cpu --repeat 0 | FileCheck %s
// CHECK: {{^}}7{{$}}

memref.global "private" @state : memref<8xi32> = dense<7>

func.func private @read_state(%any: memref<*xi32>) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %m = memref.cast %any : memref<*xi32> to memref<8xi32>
    %state = memref.get_global @state : memref<8xi32>
    %x = memref.load %state[%tx] : memref<8xi32>
    memref.store %x, %m[%c1] : memref<8xi32>
    gpu.terminator
  }
  return
}

func.func @main(%m: memref<8xi32>) {
  %any = memref.cast %m : memref<8xi32> to memref<*xi32>
  func.call @read_state(%any) : (memref<*xi32>) -> ()
  %x = affine.load %m[1] : memref<8xi32>
  vector.print %x : i32
  return
}
