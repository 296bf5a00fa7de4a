// Each loop that stays sequential here has a dependence which upstream's test does not see.
// RUN: passlight-opt %s --find-parallel-loops --verify-diagnostics=only-expected | FileCheck %s
// RUN: passlight run %s --check --repeat 0 -p find-parallel-loops,lower-affine,canonicalize,map-to-threads

!grid = memref<20x70xi32>
!any = memref<18x68xi32, strided<[?, ?], offset: ?>>

// CHECK-LABEL: @else_branch(
func.func private @else_branch(%a: !grid, %one: i32) {
  // CHECK-NEXT: affine.for
  // CHECK-NEXT: affine.parallel
  // expected-remark @+1 {{the affine.load at line 18 may touch what the affine.store at line 16 writes}}
  affine.for %i = 0 to 20 {
    affine.for %j = 0 to 69 {
      affine.if affine_set<(i) : (i == 0)>(%i) {
        affine.store %one, %a[%i, %j] : !grid
      } else {
        %x = affine.load %a[%i - 1, %j + 1] : !grid
        %y = arith.addi %x, %one : i32
        affine.store %y, %a[%i, %j] : !grid
      }
    }
  }
  return
}

// Only the negated condition keeps the rows that are read apart from those that are written.
// CHECK-LABEL: @independent_else(
func.func private @independent_else(%a: !grid) {
  // CHECK-NEXT: affine.parallel
  affine.for %i = 0 to 20 {
    affine.if affine_set<(i) : (9 - i >= 0)>(%i) {
    } else {
      %x = affine.load %a[%i - 10, 0] : !grid
      affine.store %x, %a[%i, 0] : !grid
    }
  }
  return
}

// CHECK-LABEL: @under_parallel(
func.func private @under_parallel(%a: !grid) {
  // CHECK-NEXT: affine.parallel
  // CHECK-NEXT: affine.for
  affine.parallel (%i) = (0) to (20) {
    affine.for %j = 1 to 70 {
      %x = affine.load %a[%i, %j - 1] : !grid
      %y = arith.addi %x, %x : i32
      affine.store %y, %a[%i, %j] : !grid
    }
  }
  return
}

// CHECK-LABEL: @linearized_index(
func.func private @linearized_index(%a: !grid, %c0: index) {
  // CHECK-NEXT: affine.for
  affine.for %i = 1 to 20 {
    affine.for %j = 0 to 69 {
      %row = affine.linearize_index [%i, %c0] by (20, 1) : index
      %x = affine.load %a[%row - 1, %j + 1] : !grid
      affine.store %x, %a[%row, %j] : !grid
    }
  }
  return
}

// CHECK-LABEL: @moving_view(
func.func private @moving_view(%a: !grid) {
  // CHECK-NEXT: affine.for
  // expected-remark @+1 {{a buffer that may be another one in each iteration}}
  affine.for %i = 0 to 19 {
    affine.for %j = 0 to 69 {
      %v = memref.subview %a[%i, %j] [2, 2] [1, 1] : !grid to memref<2x2xi32, strided<[70, 1], offset: ?>>
      %x = affine.load %v[0, 1] : memref<2x2xi32, strided<[70, 1], offset: ?>>
      affine.store %x, %v[1, 0] : memref<2x2xi32, strided<[70, 1], offset: ?>>
    }
  }
  return
}

// The type hides the strides, which only the caller shows.
// CHECK-LABEL: @overlapping_rows(
func.func private @overlapping_rows(%a: !any) {
  // CHECK-NEXT: affine.for
  // expected-remark @+1 {{may map several indices to one element}}
  affine.for %i = 0 to 18 {
    affine.for %j = 0 to 68 {
      %x = arith.index_cast %j : index to i32
      affine.store %x, %a[%i, %j] : !any
    }
  }
  return
}

// CHECK-LABEL: @separate_rows(
func.func private @separate_rows(%a: !any, %one: i32) {
  // CHECK-NEXT: affine.parallel
  affine.for %i = 0 to 18 {
    affine.store %one, %a[%i, 3] : !any
  }
  return
}

// CHECK-LABEL: @called_indirectly(
func.func private @called_indirectly(%from: !grid, %to: !grid) {
  // CHECK-NEXT: affine.for
  // expected-remark @+1 {{may overlap another one}}
  affine.for %i = 1 to 20 {
    affine.for %j = 0 to 69 {
      %x = affine.load %from[%i - 1, %j + 1] : !grid
      affine.store %x, %to[%i, %j] : !grid
    }
  }
  return
}

// CHECK-LABEL: @address_escapes(
func.func private @address_escapes(%from: !grid, %to: !grid) {
  // CHECK-NEXT: affine.for
  affine.for %i = 1 to 20 {
    affine.for %j = 0 to 69 {
      %x = affine.load %from[%i - 1, %j + 1] : !grid
      affine.store %x, %to[%i, %j] : !grid
    }
  }
  return
}

func.func private @apply(%f: (!grid, !grid) -> (), %a: !grid) {
  func.call_indirect %f(%a, %a) : (!grid, !grid) -> ()
  return
}

// A function with a name of the runner's is still read for what it does.
func.func private @printMemrefLookalike(%a: !grid) {
  %x = affine.load %a[3, 3] : !grid
  affine.store %x, %a[0, 0] : !grid
  return
}

// CHECK-LABEL: @main(
func.func @main(%a: !grid, %b: !grid, %c: !grid, %d: !grid, %e: !grid, %f: !grid, %g: !grid) {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  call @else_branch(%a, %one) : (!grid, i32) -> ()
  call @independent_else(%b) : (!grid) -> ()
  call @under_parallel(%b) : (!grid) -> ()
  call @linearized_index(%c, %c0) : (!grid, index) -> ()
  call @moving_view(%d) : (!grid) -> ()
  %sliding = memref.reinterpret_cast %e to offset: [0], sizes: [18, 68], strides: [1, 1]
      : !grid to memref<18x68xi32, strided<[1, 1]>>
  %hidden = memref.cast %sliding : memref<18x68xi32, strided<[1, 1]>> to !any
  call @overlapping_rows(%hidden) : (!any) -> ()
  %inner = memref.subview %e[1, 1] [18, 68] [1, 1] : !grid to memref<18x68xi32, strided<[70, 1], offset: 71>>
  %plain = memref.cast %inner : memref<18x68xi32, strided<[70, 1], offset: 71>> to !any
  call @separate_rows(%plain, %one) : (!any, i32) -> ()
  %known = func.constant @called_indirectly : (!grid, !grid) -> ()
  func.call_indirect %known(%f, %f) : (!grid, !grid) -> ()
  %lost = func.constant @address_escapes : (!grid, !grid) -> ()
  call @apply(%lost, %g) : ((!grid, !grid) -> (), !grid) -> ()

  // CHECK: affine.for
  // expected-remark @+1 {{does not know what the call at line 166 touches}}
  affine.for %i = 0 to 2 {
    func.call @printMemrefLookalike(%g) : (!grid) -> ()
  }
  return
}
