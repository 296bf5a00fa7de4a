// Without shared memory, data is copied where it changes hands, and nowhere else.
// DEFINE: %{pass} = func.func(insert-gpu-allocs{client-api=opencl host-shared=false})
// RUN: %tools/keeps-results %s '%{pass}' | FileCheck %s --implicit-check-not=gpu.memcpy
// RUN: %with-test-driver %tools/same-everywhere %t %s -p '%{pass}'

func.func private @add(%to: memref<8xi32>, %from: memref<8xi32>, %at: index) {
  %x = memref.load %to[%at] : memref<8xi32>
  %y = memref.load %from[%at] : memref<8xi32>
  %sum = arith.addi %x, %y : i32
  memref.store %sum, %to[%at] : memref<8xi32>
  return
}

// CHECK-LABEL: @main
func.func @main(%out: memref<8xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %two = arith.constant 2 : i32
  // CHECK: %[[WEIGHTS:.*]] = memref.alloc
  // CHECK: %[[STATE:.*]] = memref.alloc
  %weights = memref.alloc() : memref<8xi32>
  %state = memref.alloc() : memref<8xi32>
  linalg.fill ins(%two : i32) outs(%weights : memref<8xi32>)
  linalg.fill ins(%two : i32) outs(%state : memref<8xi32>)

  // The host only reads the state, and only in some rounds. The callee only reads the weights.
  // CHECK-DAG: gpu.memcpy %{{.*}}, %[[STATE]] :
  // CHECK-DAG: gpu.memcpy %{{.*}}, %[[WEIGHTS]] :
  // CHECK: scf.for
  // CHECK: scf.if
  // CHECK-NEXT: gpu.memcpy %[[STATE]],
  scf.for %round = %c0 to %c8 step %c1 {
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
               threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
      func.call @add(%state, %weights, %tx) : (memref<8xi32>, memref<8xi32>, index) -> ()
      gpu.terminator
    }
    %shows = arith.cmpi eq, %round, %c1 : index
    scf.if %shows {
      %x = memref.load %state[%c0] : memref<8xi32>
      vector.print %x : i32
    }
  }

  // The host's write brings the state back and forth, but not the weights.
  // CHECK: gpu.memcpy %[[STATE]],
  // CHECK: memref.store
  // CHECK: gpu.memcpy %{{.*}}, %[[STATE]] :
  memref.store %two, %state[%c1] : memref<8xi32>

  // All of %out is overwritten, and nothing reads the state again.
  // CHECK: gpu.launch
  // CHECK: gpu.memcpy %arg0,
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    func.call @add(%state, %weights, %tx) : (memref<8xi32>, memref<8xi32>, index) -> ()
    %x = memref.load %state[%tx] : memref<8xi32>
    memref.store %x, %out[%tx] : memref<8xi32>
    gpu.terminator
  }
  memref.dealloc %state : memref<8xi32>
  memref.dealloc %weights : memref<8xi32>
  return
}
