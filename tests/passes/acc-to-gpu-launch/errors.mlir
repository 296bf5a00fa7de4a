// RUN: passlight-opt %s --split-input-file --acc-to-gpu-launch --verify-diagnostics

func.func @pointer(%p: !llvm.ptr) {
  // expected-error @+1 {{cannot lower this 'acc.copyin': its variable is not a ranked memref}}
  %device = acc.copyin varPtr(%p : !llvm.ptr) varType(i32) -> !llvm.ptr
  acc.serial dataOperands(%device : !llvm.ptr) {
    acc.yield
  }
  return
}

// -----

memref.global "private" @state : memref<i32> = dense<0>
func.func private @advance(%x: i32) {
  // expected-error @+1 {{a routine cannot use @state, which the program writes}}
  %state = memref.get_global @state : memref<i32>
  memref.store %x, %state[] : memref<i32>
  return
}
func.func @global(%x: i32) {
  acc.serial {
    func.call @advance(%x) : (i32) -> ()
    acc.yield
  }
  return
}
