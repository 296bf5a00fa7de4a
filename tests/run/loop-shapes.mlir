// Steps, offsets, dynamic and empty ranges, four dimensions, and sizes that blocks do not divide.
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset offload

func.func @f(%a: memref<3x5x7x33xi32>, %b: memref<?x?xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  affine.parallel (%i, %j, %k, %l) = (0, 1, 0, 2) to (3, 5, 7, 33) step (1, 2, 3, 1) {
    %place = affine.apply affine_map<(i, j, k, l) -> (i * 1000000 + j * 10000 + k * 100 + l)>(%i, %j, %k, %l)
    %value = arith.index_cast %place : index to i32
    affine.store %value, %a[%i, %j, %k, %l] : memref<3x5x7x33xi32>
  }
  scf.parallel (%i, %j) = (%c1, %c0) to (%n, %n) step (%c1, %c2) {
    %value = arith.index_cast %j : index to i32
    memref.store %value, %b[%i, %j] : memref<?x?xi32>
  }
  scf.parallel (%i) = (%n) to (%c1) step (%c1) {
    %value = arith.constant -1 : i32
    memref.store %value, %b[%i, %c0] : memref<?x?xi32>
  }
  return
}
