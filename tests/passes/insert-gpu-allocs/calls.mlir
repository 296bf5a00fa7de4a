// A callee sees what a kernel wrote to a global, and a kernel what the callee wrote.
// RUN: passlight-opt %s --insert-gpu-allocs='client-api=opencl' -o %t.once
// RUN: FileCheck %s < %t.once
// RUN: passlight-opt %t.once --insert-gpu-allocs='client-api=opencl' | diff %t.once -
// RUN: %with-test-driver %tools/same-everywhere %t %s -p 'insert-gpu-allocs{client-api=opencl}'

memref.global "private" @state : memref<8xi32> = dense<1>

func.func private @bump() {
  %c0 = arith.constant 0 : index
  %state = memref.get_global @state : memref<8xi32>
  %x = memref.load %state[%c0] : memref<8xi32>
  vector.print %x : i32
  %y = arith.muli %x, %x : i32
  memref.store %y, %state[%c0] : memref<8xi32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %state = memref.get_global @state : memref<8xi32>
  %again = memref.get_global @state : memref<8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %x = memref.load %state[%tx] : memref<8xi32>
    %y = memref.load %state[%tx] : memref<8xi32>
    %sum = arith.addi %x, %y : i32
    memref.store %sum, %state[%tx] : memref<8xi32>
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %x = memref.load %state[%tx] : memref<8xi32>
    %y = memref.load %again[%tx] : memref<8xi32>
    %sum = arith.addi %x, %y : i32
    memref.store %sum, %again[%tx] : memref<8xi32>
    gpu.terminator
  }
  // CHECK: gpu.dealloc
  // CHECK: call @bump
  // CHECK: gpu.memcpy
  call @bump() : () -> ()
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %x = memref.load %again[%tx] : memref<8xi32>
    %y = memref.load %state[%tx] : memref<8xi32>
    %sum = arith.addi %x, %y : i32
    memref.store %sum, %state[%tx] : memref<8xi32>
    gpu.terminator
  }
  call @bump() : () -> ()
  return
}
