// MLIR 22's buffer-hoisting crashes on the block that nothing branches to.

func.func @first_weight(%given: memref<9xi16>) -> i16 {
  %c0 = arith.constant 0 : index
  cf.br ^read(%given : memref<9xi16>)
^fallback:
  %default = arith.constant 12 : i16
  %spare = memref.alloc() : memref<9xi16>
  memref.store %default, %spare[%c0] : memref<9xi16>
  cf.br ^read(%spare : memref<9xi16>)
^read(%weights: memref<9xi16>):
  %w = memref.load %weights[%c0] : memref<9xi16>
  return %w : i16
}
