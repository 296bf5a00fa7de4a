// Upstream takes a realloc for a mere free, and would erase the copy that fills its source.
// RUN: passlight run %s --entry staged --repeat 0 -p 'convert-linalg-to-parallel-loops,map-to-threads,func.func(insert-gpu-allocs{client-api=opencl host-shared=false}),inline,canonicalize' | FileCheck %s
// RUN: passlight run %s --entry in_callee --repeat 0 -p 'convert-linalg-to-parallel-loops,map-to-threads,func.func(insert-gpu-allocs{client-api=opencl}),inline,canonicalize' | FileCheck %s
// RUN: passlight run %s --entry copied_by_hand --repeat 0 --preset offload | FileCheck %s
// RUN: passlight run %s --entry copyout --repeat 0 -p acc-to-gpu-launch,canonicalize | FileCheck %s
// RUN: passlight run %s --entry staged --repeat 0 | FileCheck %s
// CHECK: {{^}}1234567{{$}}

func.func private @grow_and_show(%a: memref<64xi32>) {
  %grown = memref.realloc %a : memref<64xi32> to memref<128xi32>
  %x = affine.load %grown[63] : memref<128xi32>
  vector.print %x : i32
  memref.dealloc %grown : memref<128xi32>
  return
}

func.func @in_callee() {
  %value = arith.constant 1234567 : i32
  %a = memref.alloc() : memref<64xi32>
  linalg.fill ins(%value : i32) outs(%a : memref<64xi32>)
  func.call @grow_and_show(%a) : (memref<64xi32>) -> ()
  return
}

func.func @staged() {
  %value = arith.constant 1234567 : i32
  %a = memref.alloc() : memref<64xi32>
  linalg.fill ins(%value : i32) outs(%a : memref<64xi32>)
  %shrunk = memref.realloc %a : memref<64xi32> to memref<32xi32>
  %x = affine.load %shrunk[31] : memref<32xi32>
  vector.print %x : i32
  memref.dealloc %shrunk : memref<32xi32>
  return
}

func.func @copied_by_hand() {
  %value = arith.constant 1234567 : i32
  %device = gpu.alloc () : memref<64xi32>
  gpu.memset %device, %value : memref<64xi32>, i32
  %a = memref.alloc() : memref<64xi32>
  gpu.memcpy %a, %device : memref<64xi32>, memref<64xi32>
  gpu.dealloc %device : memref<64xi32>
  %grown = memref.realloc %a : memref<64xi32> to memref<128xi32>
  %x = affine.load %grown[63] : memref<128xi32>
  vector.print %x : i32
  memref.dealloc %grown : memref<128xi32>
  return
}

func.func @copyout() {
  %value = arith.constant 1234567 : i32
  %a = memref.alloc() : memref<64xi32>
  %device = acc.create varPtr(%a : memref<64xi32>) -> memref<64xi32> {dataClause = #acc<data_clause acc_copyout>}
  acc.serial dataOperands(%device : memref<64xi32>) {
    affine.store %value, %device[63] : memref<64xi32>
    acc.yield
  }
  acc.copyout accPtr(%device : memref<64xi32>) to varPtr(%a : memref<64xi32>)
  %grown = memref.realloc %a : memref<64xi32> to memref<128xi32>
  %x = affine.load %grown[63] : memref<128xi32>
  vector.print %x : i32
  memref.dealloc %grown : memref<128xi32>
  return
}
