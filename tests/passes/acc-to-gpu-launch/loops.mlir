// RUN: passlight run %s --preset openacc --device cpu --repeat 0 | FileCheck %s
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset openacc
// RUN: passlight-opt %s --acc-to-gpu-launch --verify-diagnostics=only-expected -o /dev/null

acc.reduction.recipe @max : i32 reduction_operator <max> init {
^bb0(%original: i32):
  %lowest = arith.constant -2147483648 : i32
  acc.yield %lowest : i32
} combiner {
^bb0(%left: i32, %right: i32):
  %higher = arith.maxsi %left, %right : i32
  acc.yield %higher : i32
}
acc.firstprivate.recipe @copy : memref<i32> init {
^bb0(%original: memref<i32>):
  %own = memref.alloca() : memref<i32>
  acc.yield %own : memref<i32>
} copy {
^bb0(%original: memref<i32>, %own: memref<i32>):
  memref.copy %original, %own : memref<i32> to memref<i32>
  acc.terminator
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 50 : index
  %columns = arith.constant 60 : index
  %five = arith.constant 5 : i32
  %grid = memref.alloc() : memref<50x60xi32>
  %best = memref.alloca() : memref<i32>
  %scratch = memref.alloca() : memref<i32>
  memref.store %five, %best[] : memref<i32>
  memref.store %five, %scratch[] : memref<i32>

  %own = acc.firstprivate varPtr(%scratch : memref<i32>) recipe(@copy) -> memref<i32>
  %width = arith.constant 64 : i32
  acc.parallel firstprivate(%own : memref<i32>) vector_length(%width : i32) {
    %bias = memref.load %own[] : memref<i32>
    // expected-remark @+1 {{parallel loop runs on the device, in blocks of 64x1 threads}}
    acc.loop gang control(%i : index) = (%c0 : index) to (%rows : index) step (%c1 : index) {
      %row = arith.index_cast %i : index to i32
      memref.store %row, %own[] : memref<i32>
      acc.loop vector control(%j : index) = (%c0 : index) to (%columns : index) step (%c1 : index) {
        %column = arith.index_cast %j : index to i32
        %kept = memref.load %own[] : memref<i32>
        %product = arith.muli %kept, %column : i32
        %value = arith.addi %product, %bias : i32
        memref.store %value, %grid[%i, %j] : memref<50x60xi32>
        acc.yield
      } attributes {independent = [#acc.device_type<none>]}
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    acc.yield
  }

  acc.kernels {
    %highest = acc.reduction varPtr(%best : memref<i32>) recipe(@max) -> memref<i32>
    // expected-remark @+1 {{the reduction has 1024 partial results}}
    acc.loop reduction(%highest : memref<i32>) control(%i : index, %j : index) = (%c0, %c0 : index, index)
        to (%rows, %columns : index, index) step (%c1, %c1 : index, index) {
      %x = memref.load %grid[%i, %j] : memref<50x60xi32>
      %old = memref.load %highest[] : memref<i32>
      %new = arith.maxsi %old, %x : i32
      memref.store %new, %highest[] : memref<i32>
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}

    // expected-remark @+1 {{loop stays sequential: it has an atomic operation}}
    acc.loop control(%i : index) = (%c0 : index) to (%rows : index) step (%c1 : index) {
      %x = memref.load %grid[%i, %c1] : memref<50x60xi32>
      acc.atomic.update %scratch : memref<i32> {
      ^bb0(%old: i32):
        %new = arith.addi %old, %x : i32
        acc.yield %new : i32
      }
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    acc.terminator
  }

  // 49 * 59 + 5, and 5 + the sum of i + 5.
  // CHECK: {{^}}2896{{$}}
  // CHECK-NEXT: {{^}}1480{{$}}
  %x = memref.load %best[] : memref<i32>
  vector.print %x : i32
  %y = memref.load %scratch[] : memref<i32>
  vector.print %y : i32
  return
}
