#map = affine_map<(d0) -> (d0 + 1)>
module attributes {gpu.container_module} {
  memref.global "private" @table : memref<4xf32> = uninitialized
  func.func private @external(i32)
  gpu.module @one {
    gpu.func @kernel() kernel {
      gpu.return
    }
  }
  gpu.module @two {
    gpu.func @kernel() kernel {
      func.call @"the helper"() : () -> ()
      gpu.return
    }
    func.func @"the helper"() {
      return
    }
  }
  func.func @"the helper"() {
    %c1 = arith.constant 1 : index
    gpu.launch_func @one::@kernel blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
    gpu.launch_func @two::@kernel blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
    return
  }
  func.func @branches(%flag: i1, %x: i32) -> i32 {
    cf.br ^bb1(%x : i32)
  ^bb1(%n: i32):
    cf.cond_br %flag, ^bb2, ^bb3
  ^bb2:
    %low, %high = arith.mului_extended %n, %n : i32
    cf.switch %low : i32, [
      default: ^bb1(%high : i32),
      42: ^bb3
    ]
  ^bb3:
    return %n : i32
  ^bb4:
    cf.br ^bb3
  }
  func.func @structured(%flag: i1, %x: i32, %n: index) {
    affine.for %i = 0 to 8 {
      %next = affine.apply #map(%i)
      scf.if %flag {
        func.call @external(%x) : (i32) -> ()
      }
    }
    affine.for %i = 0 to 4 {
      %next = affine.apply #map(%i)
    }
    scf.while : () -> () {
      scf.condition(%flag)
    } do {
      scf.yield
    }
    scf.index_switch %n
    case 2 {
      func.call @"the helper"() : () -> ()
      scf.yield
    }
    default {
      scf.yield
    }
    return
  }
}
