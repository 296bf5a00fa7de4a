// Chains of tokens go to the device's queues: two that are joined, one that a loop carries past the
// limit of outstanding commands, a strided copy, and frees that have to wait for their kernels.
// RUN: %with-test-driver %tools/same-everywhere %t %s
// RUN: %with-test-driver ZE_TEST_DRIVER_FAULT=no-copy-engine passlight run %s --device level-zero --repeat 2 | FileCheck %s
// RUN: passlight run %s --sanitize 2>&1 | grep 'with 0 findings'

// DEFINE: %{device} = cpu
// DEFINE: %{lanes} = %with-test-driver passlight run %s --device %{device} --repeat 1 --timeline %t.csv --json > %t.json && \
// DEFINE:   FileCheck %s --check-prefix=JSON < %t.json && FileCheck %s --check-prefix=LANES < %t.csv
// RUN: %{lanes}
// REDEFINE: %{device} = cuda
// RUN: %{lanes}
// REDEFINE: %{device} = level-zero
// RUN: %{lanes}
// RUN: not grep -E '^(kernel|copy),.*,"?CPU ' %t.csv
// LANES-DAG: {{^}}copy,gpu.memset,{{.*}},copy{{.?$}}
// LANES-DAG: {{^}}copy,gpu.memcpy,{{.*}},copy in{{.?$}}
// LANES-DAG: {{^}}copy,gpu.memcpy,{{.*}},copy out{{.?$}}
// LANES-DAG: {{^}}kernel,{{.*}},kernel{{.?$}}
// LANES-DAG: {{^}}kernel,{{.*}},kernel 2{{.?$}}
// JSON: "overlap": {
// JSON: "calls": 1500

// Without the device's timestamps, the host's clock is named.
// RUN: %with-test-driver ZE_TEST_DRIVER_FAULT=no-timestamps passlight run %s --device level-zero --repeat 0 2>&1 | grep 'kernel.*timed on CPU'
// An error that shows only at the wait names the op that was waited for.
// RUN: %with-test-driver ZE_TEST_DRIVER_FAULT=lost-while-waiting %tools/status 1 passlight run %s --device level-zero | FileCheck %s --check-prefix=LOST

// CHECK: ( 1, 1510, 1, 1511, 1, 1512, 1, 1513 )
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %steps = arith.constant 1500 : index
  %one = arith.constant 1 : i32
  %four = arith.constant 4 : i32
  %host = memref.alloc() : memref<8xi32>
  linalg.fill ins(%one : i32) outs(%host : memref<8xi32>)
  %even = memref.subview %host[0] [4] [2] : memref<8xi32> to memref<4xi32, strided<[2]>>
  %odd = memref.subview %host[1] [4] [2] : memref<8xi32> to memref<4xi32, strided<[2], offset: 1>>

  %a, %a0 = gpu.alloc async () : memref<4xi32>
  // LOST: tokens.mlir:[[@LINE+1]]:1: error: cannot finish a copy: the device was lost
  %a1 = gpu.memcpy async [%a0] %a, %even : memref<4xi32>, memref<4xi32, strided<[2]>>
  %a2 = gpu.launch async [%a1] blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %old = memref.load %a[%tx] : memref<4xi32>
    %id = arith.index_cast %tx : index to i32
    %new = arith.addi %old, %id : i32
    %more = arith.addi %new, %one : i32
    memref.store %more, %a[%tx] : memref<4xi32>
    gpu.terminator
  }

  %b, %b0 = gpu.alloc async () : memref<4xi32>
  %b1 = gpu.memset async [%b0] %b, %four : memref<4xi32>, i32
  %b2 = gpu.launch async [%b1] blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %old = memref.load %b[%tx] : memref<4xi32>
    %new = arith.addi %old, %old : i32
    memref.store %new, %b[%tx] : memref<4xi32>
    gpu.terminator
  }

  %both = gpu.wait async [%a2, %b2]
  %sum = gpu.launch async [%both] blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %x = memref.load %a[%tx] : memref<4xi32>
    %y = memref.load %b[%tx] : memref<4xi32>
    %new = arith.addi %x, %y : i32
    memref.store %new, %a[%tx] : memref<4xi32>
    gpu.terminator
  }
  %freed = gpu.dealloc async [%sum] %b : memref<4xi32>
  %counted = scf.for %i = %c0 to %steps step %c1 iter_args(%before = %sum) -> !gpu.async.token {
    %after = gpu.launch async [%before] blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
      %old = memref.load %a[%tx] : memref<4xi32>
      %new = arith.addi %old, %one : i32
      memref.store %new, %a[%tx] : memref<4xi32>
      gpu.terminator
    }
    scf.yield %after : !gpu.async.token
  }
  %back = gpu.memcpy async [%counted] %odd, %a : memref<4xi32, strided<[2], offset: 1>>, memref<4xi32>
  %done = gpu.dealloc async [%back] %a : memref<4xi32>
  gpu.wait [%done, %freed]
  %all = vector.load %host[%c0] : memref<8xi32>, vector<8xi32>
  vector.print %all : vector<8xi32>
  memref.dealloc %host : memref<8xi32>
  return
}
