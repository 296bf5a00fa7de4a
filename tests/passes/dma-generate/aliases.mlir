// What else may reach a buffer's memory keeps it where it is.
// RUN: passlight-opt %s --dma-generate=min-transfer-bytes=0 --verify-diagnostics -o /dev/null
// RUN: %tools/keeps-results %s 'func.func(dma-generate{min-transfer-bytes=0})'

memref.global "private" @counter : memref<16xi32> = dense<1>

func.func private @count() {
  %counter = memref.get_global @counter : memref<16xi32>
  %old = affine.load %counter[3] : memref<16xi32>
  %new = arith.addi %old, %old : i32
  affine.store %new, %counter[3] : memref<16xi32>
  return
}

func.func private @square(%x: i32) -> i32 {
  %square = arith.muli %x, %x : i32
  return %square : i32
}

func.func private @calls(%out: memref<16xi32>) {
  %counter = memref.get_global @counter : memref<16xi32>
  // expected-remark @+2 {{%0 stays in slow memory: the call at line 25 may write it}}
  // expected-remark @+1 {{%arg0 stays in slow memory: the call at line 25 may write it}}
  affine.for %i = 0 to 16 {
    func.call @count() : () -> ()
    %x = affine.load %counter[3] : memref<16xi32>
    affine.store %x, %out[%i] : memref<16xi32>
  }
  // expected-remark @+1 {{%arg0 moves to fast memory: 64 B, copied in and out}}
  affine.for %i = 0 to 16 {
    %x = affine.load %out[%i] : memref<16xi32>
    %y = func.call @square(%x) : (i32) -> i32
    affine.store %y, %out[%i] : memref<16xi32>
  }
  return
}

func.func private @called_with_one_buffer(%in: memref<16xi32>, %out: memref<16xi32>) {
  // expected-remark @+2 {{%arg0 stays in slow memory: the affine.store at line 43 may write it}}
  // expected-remark @+1 {{%arg1 stays in slow memory: the affine.load at line 42 may read it}}
  affine.for %i = 0 to 15 {
    %x = affine.load %in[%i] : memref<16xi32>
    affine.store %x, %out[%i + 1] : memref<16xi32>
  }
  return
}

func.func private @halves(%m: memref<16xi32>) {
  %low = memref.subview %m[0] [8] [1] : memref<16xi32> to memref<8xi32, strided<[1]>>
  %high = memref.subview %m[8] [8] [1] : memref<16xi32> to memref<8xi32, strided<[1], offset: 8>>
  // expected-remark @+2 {{%subview moves to fast memory: 32 B, copied in}}
  // expected-remark @+1 {{%subview_0 moves to fast memory: 32 B, copied out}}
  affine.for %i = 0 to 8 {
    %x = affine.load %low[7 - %i] : memref<8xi32, strided<[1]>>
    affine.store %x, %high[%i] : memref<8xi32, strided<[1], offset: 8>>
  }
  return
}

func.func private @scatter(%m: memref<16xi32>) {
  // expected-remark @+1 {{%arg0 stays in slow memory: the memref.store at line 66 may write it}}
  affine.for %i = 0 to 16 {
    %x = affine.load %m[%i] : memref<16xi32>
    %at = arith.index_cast %x : i32 to index
    %one = arith.constant 1 : i32
    memref.store %one, %m[%at] : memref<16xi32>
  }
  return
}

func.func private @interleave(%m: memref<16xi32>) {
  affine.parallel (%lane) = (0) to (4) step (2) {
    // expected-remark @+1 {{it is written with gaps, which other iterations of a parallel loop may fill}}
    affine.for %i = 0 to 4 {
      %x = arith.index_cast %lane : index to i32
      affine.store %x, %m[4 * %i + %lane] : memref<16xi32>
    }
  }
  return
}

func.func @main(%a: memref<16xi32>, %b: memref<16xi32>, %c: memref<16xi32>) {
  func.call @scatter(%c) : (memref<16xi32>) -> ()
  func.call @halves(%c) : (memref<16xi32>) -> ()
  func.call @calls(%a) : (memref<16xi32>) -> ()
  func.call @called_with_one_buffer(%b, %b) : (memref<16xi32>, memref<16xi32>) -> ()
  func.call @interleave(%b) : (memref<16xi32>) -> ()
  return
}
