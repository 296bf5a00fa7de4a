// The device has its own copy, and only what the clauses say is copied.
// RUN: passlight run %s --preset openacc --device cpu --repeat 0 | FileCheck %s --check-prefix=VALUES
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset openacc
// RUN: passlight-opt %s --acc-to-gpu-launch | grep -c gpu.memcpy | grep -x 5

func.func private @show(%m: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %all = vector.load %m[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %all : vector<4xi32>
  return
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %one = arith.constant 1 : i32
  %seven = arith.constant 7 : i32
  %m = memref.alloc() : memref<4xi32>
  linalg.fill ins(%one : i32) outs(%m : memref<4xi32>)

  // VALUES: ( 1, 1, 1, 1 )
  %entered = acc.copyin varPtr(%m : memref<4xi32>) -> memref<4xi32> {structured = false}
  acc.enter_data dataOperands(%entered : memref<4xi32>)
  %present = acc.copyin varPtr(%m : memref<4xi32>) -> memref<4xi32> {dataClause = #acc<data_clause acc_copy>}
  acc.serial dataOperands(%present : memref<4xi32>) {
    linalg.add ins(%present, %present : memref<4xi32>, memref<4xi32>) outs(%present : memref<4xi32>)
    acc.yield
  }
  acc.copyout accPtr(%present : memref<4xi32>) to varPtr(%m : memref<4xi32>) {dataClause = #acc<data_clause acc_copy>}
  func.call @show(%m) : (memref<4xi32>) -> ()

  // VALUES-NEXT: ( 1, 2, 2, 1 )
  %middle = acc.bounds lowerbound(%c1 : index) upperbound(%c2 : index)
  %found = acc.getdeviceptr varPtr(%m : memref<4xi32>) bounds(%middle) -> memref<4xi32>
  acc.update dataOperands(%found : memref<4xi32>)
  acc.update_host accPtr(%found : memref<4xi32>) bounds(%middle) to varPtr(%m : memref<4xi32>)
  func.call @show(%m) : (memref<4xi32>) -> ()

  // VALUES-NEXT: ( 2, 2, 7, 2 )
  %top = memref.subview %m[2] [2] [1] : memref<4xi32> to memref<2xi32, strided<[1], offset: 2>>
  acc.serial {
    affine.store %seven, %top[0] : memref<2xi32, strided<[1], offset: 2>>
    acc.yield
  }
  %leaving = acc.getdeviceptr varPtr(%m : memref<4xi32>) -> memref<4xi32>
  acc.exit_data dataOperands(%leaving : memref<4xi32>)
  acc.copyout accPtr(%leaving : memref<4xi32>) to varPtr(%m : memref<4xi32>) {structured = false}
  func.call @show(%m) : (memref<4xi32>) -> ()

  // VALUES-NEXT: ( 0, 7, 0, 0 )
  %zeros = acc.create varPtr(%m : memref<4xi32>) -> memref<4xi32> {dataClause = #acc<data_clause acc_copyout_zero>}
  acc.serial dataOperands(%zeros : memref<4xi32>) {
    memref.store %seven, %zeros[%c1] : memref<4xi32>
    acc.yield
  }
  acc.copyout accPtr(%zeros : memref<4xi32>) to varPtr(%m : memref<4xi32>)
  func.call @show(%m) : (memref<4xi32>) -> ()

  // VALUES-NEXT: ( 0, 7, 0, 0 )
  %in = acc.copyin varPtr(%m : memref<4xi32>) -> memref<4xi32>
  acc.serial dataOperands(%in : memref<4xi32>) {
    memref.store %one, %in[%c1] : memref<4xi32>
    acc.yield
  }
  func.call @show(%m) : (memref<4xi32>) -> ()
  return
}
