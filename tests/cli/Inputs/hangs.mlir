// MLIR 22's int-range-optimizations does not finish on this.

func.func private @still_busy(i64) -> i1

func.func @drain(%limit: i64) -> i64 {
  %start = arith.constant 0 : i64
  %unused = arith.constant 1 : i64
  %stride = arith.constant 3 : i64
  %end = scf.while (%cursor = %start) : (i64) -> i64 {
    %more = arith.cmpi slt, %cursor, %limit : i64
    scf.condition(%more) %cursor : i64
  } do {
  ^bb0(%at: i64):
    %ahead = arith.addi %at, %stride : i64
    %done = scf.while (%slot = %ahead) : (i64) -> i64 {
      %busy = func.call @still_busy(%slot) : (i64) -> i1
      scf.condition(%busy) %slot : i64
    } do {
    ^bb0(%same: i64):
      scf.yield %same : i64
    }
    scf.yield %done : i64
  }
  return %end : i64
}
