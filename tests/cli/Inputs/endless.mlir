func.func @main() {
  %seven = arith.constant 7 : i32
  vector.print %seven : i32
  cf.br ^forever
^forever:
  cf.br ^forever
}
