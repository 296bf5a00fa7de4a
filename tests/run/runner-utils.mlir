// Our runner utilities print what MLIR's own print.
// RUN: mlir-opt %s -convert-vector-to-scf -expand-strided-metadata -convert-scf-to-cf -convert-vector-to-llvm -convert-to-llvm -reconcile-unrealized-casts \
// RUN:   | mlir-runner -e main -entry-point-result=void -shared-libs=%llvm/lib/libmlir_runner_utils.so,%llvm/lib/libmlir_c_runner_utils.so \
// RUN:   | sed -E 's/0x[0-9a-f]+/ADDRESS/' > %t
// RUN: passlight run %s --device cpu | sed -E 's/0x[0-9a-f]+/ADDRESS/' | diff %t -
// RUN: grep -q Memref %t

func.func private @printMemrefF32(memref<*xf32>)
func.func private @printMemrefI32(memref<*xi32>)
func.func private @printMemrefI64(memref<*xi64>)
func.func private @printMemrefI8(memref<*xi8>) attributes {llvm.emit_c_interface}
func.func private @printMemrefF16(memref<*xf16>) attributes {llvm.emit_c_interface}
func.func private @printMemrefC32(memref<*xcomplex<f32>>)
func.func private @printMemrefShapeF32(memref<*xf32>) attributes {llvm.emit_c_interface}

memref.global @cube : memref<2x3x2xf32> = dense<[[[1.5, -2.0], [1.0e20, 0x7FC00000], [1.0e-7, 0x7F800000]], [[7.0, 8.0], [9.0, 0.1], [123456.7, 0.0]]]>
memref.global @scalar : memref<i32> = dense<-2147483647>
memref.global @column : memref<3x1xi64> = dense<[[9007199254740993], [2], [3]]>
memref.global @letters : memref<2xi8> = dense<[72, 105]>
memref.global @halves : memref<2xf16> = dense<[0.1, 3.0]>
memref.global @pairs : memref<2xcomplex<f32>> = dense<[(1.0, -2.5), (0.0, 1.0)]>

func.func @main() {
  %cube = memref.get_global @cube : memref<2x3x2xf32>
  %0 = memref.cast %cube : memref<2x3x2xf32> to memref<*xf32>
  call @printMemrefF32(%0) : (memref<*xf32>) -> ()
  call @printMemrefShapeF32(%0) : (memref<*xf32>) -> ()
  %slice = memref.subview %cube[0, 1, 1] [2, 2, 1] [1, 1, 1] : memref<2x3x2xf32> to memref<2x2xf32, strided<[6, 2], offset: 3>>
  %1 = memref.cast %slice : memref<2x2xf32, strided<[6, 2], offset: 3>> to memref<*xf32>
  call @printMemrefF32(%1) : (memref<*xf32>) -> ()
  %scalar = memref.get_global @scalar : memref<i32>
  %2 = memref.cast %scalar : memref<i32> to memref<*xi32>
  call @printMemrefI32(%2) : (memref<*xi32>) -> ()
  %column = memref.get_global @column : memref<3x1xi64>
  %3 = memref.cast %column : memref<3x1xi64> to memref<*xi64>
  call @printMemrefI64(%3) : (memref<*xi64>) -> ()
  %letters = memref.get_global @letters : memref<2xi8>
  %4 = memref.cast %letters : memref<2xi8> to memref<*xi8>
  call @printMemrefI8(%4) : (memref<*xi8>) -> ()
  %halves = memref.get_global @halves : memref<2xf16>
  %5 = memref.cast %halves : memref<2xf16> to memref<*xf16>
  call @printMemrefF16(%5) : (memref<*xf16>) -> ()
  %pairs = memref.get_global @pairs : memref<2xcomplex<f32>>
  %6 = memref.cast %pairs : memref<2xcomplex<f32>> to memref<*xcomplex<f32>>
  call @printMemrefC32(%6) : (memref<*xcomplex<f32>>) -> ()

  %doubles = arith.constant dense<[[0.1, 1.0e100], [0xFFF8000000000000, 0xFFF0000000000000]]> : vector<2x2xf64>
  vector.print %doubles : vector<2x2xf64>
  %short = arith.constant dense<[0.1, 300.0]> : vector<2xbf16>
  vector.print %short : vector<2xbf16>
  %index = arith.constant -1 : index
  vector.print %index : index
  vector.print str "done\n"
  return
}
