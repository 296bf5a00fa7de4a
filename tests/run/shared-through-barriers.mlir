// Each thread writes its element, the one before overwrites it, and the thread reads it back. The
// buffer aliases no other, but its first value must not be carried past the barriers.
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset offload
// RUN: passlight run %s --preset offload --repeat 0 | FileCheck %s
// RUN: %with-test-driver passlight run %s --preset offload --repeat 0 --device cuda | FileCheck %s

// CHECK: [2, 22, 22, 22]
func.func @main() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %passed = memref.alloc() : memref<5xi32>
  %seen = memref.alloc() : memref<4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%x, %y, %z) in (%sx = %c4, %sy = %c1, %sz = %c1)
             workgroup(%tile : memref<5xi32, #gpu.address_space<workgroup>>) {
    %one = arith.constant 1 : i32
    %two = arith.constant 2 : i32
    %twenty = arith.constant 20 : i32
    %next = arith.addi %x, %c1 : index
    memref.store %one, %passed[%x] : memref<5xi32>
    memref.store %one, %tile[%x] : memref<5xi32, #gpu.address_space<workgroup>>
    gpu.barrier
    memref.store %two, %passed[%next] : memref<5xi32>
    memref.store %twenty, %tile[%next] : memref<5xi32, #gpu.address_space<workgroup>>
    gpu.barrier
    %a = memref.load %passed[%x] : memref<5xi32>
    %b = memref.load %tile[%x] : memref<5xi32, #gpu.address_space<workgroup>>
    %sum = arith.addi %a, %b : i32
    memref.store %sum, %seen[%x] : memref<4xi32>
    gpu.terminator
  }
  %printed = memref.cast %seen : memref<4xi32> to memref<*xi32>
  call @printMemrefI32(%printed) : (memref<*xi32>) -> ()
  return
}

func.func private @printMemrefI32(memref<*xi32>)
