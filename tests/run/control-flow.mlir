// Chains of branches, loops, calls, a stack buffer, and memrefs that swap roles in a kernel.
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset offload

func.func private @collatz(%start: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %end, %steps = scf.while (%n = %start, %count = %c0) : (i32, i32) -> (i32, i32) {
    %more = arith.cmpi sgt, %n, %c1 : i32
    scf.condition(%more) %n, %count : i32, i32
  } do {
  ^bb0(%n: i32, %count: i32):
    %odd = arith.trunci %n : i32 to i1
    %next = scf.if %odd -> i32 {
      %tripled = arith.muli %n, %c3 : i32
      %up = arith.addi %tripled, %c1 : i32
      scf.yield %up : i32
    } else {
      %down = arith.shrui %n, %c1 : i32
      scf.yield %down : i32
    }
    %counted = arith.addi %count, %c1 : i32
    scf.yield %next, %counted : i32, i32
  }
  return %steps : i32
}

func.func @f(%a: memref<9xi32>, %b: memref<9xi32>, %flag: i1) -> memref<3x9xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c9 = arith.constant 9 : index
  %out = memref.alloc() : memref<3x9xi32>
  scf.parallel (%i) = (%c0) to (%c9) step (%c1) {
    %picked = scf.index_switch %i -> i32
    case 0 {
      %x = memref.load %a[%c1] : memref<9xi32>
      scf.yield %x : i32
    }
    case 5 {
      %x = memref.load %b[%c2] : memref<9xi32>
      scf.yield %x : i32
    }
    default {
      %x = memref.load %a[%i] : memref<9xi32>
      scf.yield %x : i32
    }
    %steps = func.call @collatz(%picked) : (i32) -> i32
    memref.store %steps, %out[%c0, %i] : memref<3x9xi32>

    %scratch = memref.alloca() : memref<9xi32>
    memref.copy %b, %scratch : memref<9xi32> to memref<9xi32>
    %copied = memref.load %scratch[%i] : memref<9xi32>
    %kept = arith.select %flag, %copied, %steps : i32
    memref.store %kept, %out[%c1, %i] : memref<3x9xi32>

    %front, %back = scf.for %round = %c0 to %i step %c1 iter_args(%x = %a, %y = %b)
        -> (memref<9xi32>, memref<9xi32>) {
      scf.yield %y, %x : memref<9xi32>, memref<9xi32>
    }
    %low = arith.cmpi ult, %i, %c2 : index
    %chosen = arith.select %low, %front, %back : memref<9xi32>
    %last = memref.load %chosen[%i] : memref<9xi32>
    memref.store %last, %out[%c2, %i] : memref<3x9xi32>
  }
  return %out : memref<3x9xi32>
}
