// RUN: passlight-opt %s --allow-unregistered-dialect --propagate-abi-knowledge --verify-diagnostics -o %t.once
// RUN: FileCheck %s < %t.once
// RUN: passlight-opt %t.once --allow-unregistered-dialect --propagate-abi-knowledge | diff %t.once -
// RUN: not passlight-opt %s --allow-unregistered-dialect --propagate-abi-knowledge=alignment=24 2>&1 | grep 'power of two'

!any = memref<?xi32, strided<[?], offset: ?>>

module attributes {gpu.container_module} {
  gpu.module @kernels {
    // CHECK-LABEL: @dense
    // CHECK-SAME: (%arg0: i32, %arg1: !llvm.ptr, %arg2: !llvm.ptr {llvm.align = 16 : i64, llvm.noalias},
    // CHECK-DAG: %[[STRIDE:.*]] = llvm.mlir.constant(2 : i64)
    // CHECK-DAG: %[[OFFSET:.*]] = llvm.mlir.constant(3 : i64)
    // CHECK: "test.use"(%arg2, %[[OFFSET]], %arg4, %[[STRIDE]])
    llvm.func @dense(%n: i32, %base: !llvm.ptr, %data: !llvm.ptr, %offset: i64, %size: i64, %stride: i64) attributes {gpu.kernel} {
      "test.use"(%base, %offset, %size, %stride) : (!llvm.ptr, i64, i64, i64) -> ()
      llvm.return
    }
    // CHECK-LABEL: @twice
    // CHECK-NOT: noalias
    // CHECK: "test.use"(%arg2, %{{[0-9]+}})
    llvm.func @twice(%base: !llvm.ptr, %data: !llvm.ptr, %offset: i64, %size: i64, %stride: i64) attributes {gpu.kernel} {
      "test.use"(%offset, %stride) : (i64, i64) -> ()
      llvm.return
    }
    // CHECK-LABEL: @entry_view
    // CHECK: "test.use"(%arg2, %arg4)
    llvm.func @entry_view(%base: !llvm.ptr, %data: !llvm.ptr, %offset: i64, %size: i64, %stride: i64) attributes {gpu.kernel} {
      "test.use"(%offset, %stride) : (i64, i64) -> ()
      llvm.return
    }
    // CHECK-LABEL: @bare
    // CHECK-SAME: (%arg0: !llvm.ptr {llvm.align = 4 : i64, llvm.noalias}, %arg1: !llvm.ptr {llvm.align = 8 : i64, llvm.noalias}, %arg2: !llvm.ptr {llvm.align = 16 : i64}, %arg3: !llvm.ptr {llvm.align = 16 : i64})
    llvm.func @bare(%a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr, %d: !llvm.ptr) attributes {gpu.kernel} {
      llvm.return
    }
    // CHECK-LABEL: @scalars
    // CHECK-SAME: (%arg0: i64, %arg1: !llvm.ptr, %arg2: !llvm.ptr, %arg3: !llvm.ptr {llvm.align = 16 : i64, llvm.noalias}, %arg4: i64)
    llvm.func @scalars(%rank: i64, %descriptor: !llvm.ptr, %base: !llvm.ptr, %data: !llvm.ptr, %offset: i64) attributes {gpu.kernel} {
      llvm.return
    }
    // CHECK: llvm.func @external(!llvm.ptr)
    llvm.func @external(!llvm.ptr) attributes {gpu.kernel}
  }

  func.func @host(%plain: memref<8xi32>, %view: !any, %unranked: memref<*xi32>, %n: i32) attributes {tf_entry} {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %new = gpu.alloc () : memref<64xi32>
    %part = memref.subview %new[%c3] [%c4] [%c2] : memref<64xi32> to !any
    // expected-remark @+1 {{operand 1: aligned to 16, noalias, offset 3, innermost stride 2}}
    gpu.launch_func @kernels::@dense blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%n : i32, %part : !any)

    %shifted = memref.reinterpret_cast %new to offset: [%c4], sizes: [%c4], strides: [%c1] : memref<64xi32> to !any
    %whole = memref.cast %plain : memref<8xi32> to !any
    // expected-remark @+1 {{operand 0: aligned to 16, innermost stride 1; it may alias}}
    gpu.launch_func @kernels::@twice blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%shifted : !any)
    gpu.launch_func @kernels::@twice blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%whole : !any)

    // expected-remark @+1 {{operand 0: aligned to 16; it may alias}}
    gpu.launch_func @kernels::@entry_view blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%view : !any)

    %bytes = memref.alloc() : memref<64xi8>
    %inside = memref.view %bytes[%c4][] : memref<64xi8> to memref<8xi32>
    %stack = memref.alloca() {alignment = 8} : memref<8xi32>
    // expected-remark @+4 {{operand 0: aligned to 4, noalias}}
    // expected-remark @+3 {{operand 1: aligned to 8, noalias}}
    // expected-remark @+2 {{operand 2: aligned to 16; it may alias}}
    // expected-remark @+1 {{operand 3: aligned to 16; it may alias}}
    gpu.launch_func @kernels::@bare blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%inside : memref<8xi32>, %stack : memref<8xi32>, %new : memref<64xi32>, %new : memref<64xi32>)

    %cell = "tf_framework.alloc"() : () -> memref<i32>
    // expected-remark @+1 {{operand 1: aligned to 16, noalias, offset 0}}
    gpu.launch_func @kernels::@scalars blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%unranked : memref<*xi32>, %cell : memref<i32>)

    // expected-remark @+1 {{this kernel learns nothing: it is external}}
    gpu.launch_func @kernels::@external blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%new : memref<64xi32>)
    return
  }
}
