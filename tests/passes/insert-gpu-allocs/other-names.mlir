// Kernels and the host reach one allocation by names that the analysis cannot follow.
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset offload
// RUN: passlight run %s --check --repeat 0 -p 'convert-linalg-to-parallel-loops,map-to-threads,func.func(insert-gpu-allocs{client-api=opencl host-shared=false})'
// RUN: passlight run %s --preset offload --sanitize | FileCheck %s

!line = memref<64xi32>
memref.global "private" @kept : memref<!line>

func.func private @same(%a: !line) -> !line {
  return %a : !line
}
func.func private @square_third(%a: !line) {
  %alias = func.call @same(%a) : (!line) -> !line
  %x = affine.load %alias[3] : !line
  %y = arith.muli %x, %x : i32
  affine.store %y, %alias[3] : !line
  return
}
func.func private @keep(%a: !line) {
  %slot = memref.get_global @kept : memref<!line>
  memref.store %a, %slot[] : memref<!line>
  return
}
func.func private @release(%a: !line) {
  memref.dealloc %a : !line
  return
}
func.func private @show_third(%a: !line) {
  %x = affine.load %a[3] : !line
  vector.print %x : i32
  return
}

func.func @main() {
  %three = arith.constant 3 : i32

  // CHECK: {{^}}72{{$}}
  %stack = memref.alloca() : !line
  linalg.fill ins(%three : i32) outs(%stack : !line)
  linalg.add ins(%stack, %stack : !line, !line) outs(%stack : !line)
  func.call @square_third(%stack) : (!line) -> ()
  linalg.add ins(%stack, %stack : !line, !line) outs(%stack : !line)
  func.call @show_third(%stack) : (!line) -> ()

  // CHECK-NEXT: {{^}}24{{$}}
  %lent = memref.alloc() : !line
  func.call @keep(%lent) : (!line) -> ()
  %slot = memref.get_global @kept : memref<!line>
  %again = memref.load %slot[] : memref<!line>
  linalg.fill ins(%three : i32) outs(%lent : !line)
  linalg.add ins(%again, %again : !line, !line) outs(%again : !line)
  linalg.add ins(%lent, %lent : !line, !line) outs(%lent : !line)
  linalg.add ins(%again, %again : !line, !line) outs(%again : !line)
  func.call @show_third(%lent) : (!line) -> ()
  memref.dealloc %lent : !line

  // CHECK-NEXT: {{^}}6{{$}}
  %own = memref.alloc() : !line
  %distinct = memref.distinct_objects %own : !line
  linalg.fill ins(%three : i32) outs(%distinct : !line)
  linalg.add ins(%distinct, %distinct : !line, !line) outs(%distinct : !line)
  %third = affine.load %distinct[3] : !line
  vector.print %third : i32

  // The callee may be the one to free this, so it cannot become a gpu.alloc.
  %either = memref.alloc() : !line
  linalg.fill ins(%third : i32) outs(%either : !line)
  %isLarge = arith.cmpi sgt, %third, %three : i32
  scf.if %isLarge {
    func.call @release(%either) : (!line) -> ()
  } else {
    memref.dealloc %either : !line
  }
  memref.dealloc %own : !line
  return
}
