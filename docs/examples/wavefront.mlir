// Each cell is one more than the cell above it and to its right. affine-loop-tile gets this wrong.
// RUN: mlir-opt %s --pass-pipeline='builtin.module(func.func(canonicalize,affine-loop-tile{tile-size=4},affine-simplify-structures),cse)'

func.func private @total(%grid: memref<12x12xi32>) -> i32 {
  %zero = arith.constant 0 : i32
  %all = affine.for %i = 0 to 12 iter_args(%rows = %zero) -> i32 {
    %row = affine.for %j = 0 to 12 iter_args(%sum = %rows) -> i32 {
      %cell = affine.load %grid[%i, %j] : memref<12x12xi32>
      %next = arith.addi %sum, %cell : i32
      affine.yield %next : i32
    }
    affine.yield %row : i32
  }
  return %all : i32
}

func.func private @sweep(%grid: memref<12x12xi32>) {
  %one = arith.constant 1 : i32
  affine.for %i = 1 to 12 {
    affine.for %j = 0 to 11 {
      %above = affine.load %grid[%i - 1, %j + 1] : memref<12x12xi32>
      %cell = arith.addi %above, %one : i32
      affine.store %cell, %grid[%i, %j] : memref<12x12xi32>
    }
  }
  return
}

func.func @main() {
  %zero = arith.constant 0 : i32
  %grid = memref.alloc() : memref<12x12xi32>
  linalg.fill ins(%zero : i32) outs(%grid : memref<12x12xi32>)
  call @sweep(%grid) : (memref<12x12xi32>) -> ()
  %total = call @total(%grid) : (memref<12x12xi32>) -> i32
  vector.print %total : i32
  memref.dealloc %grid : memref<12x12xi32>
  return
}
