// Four-bit and unsigned integers, casts to booleans, short FMAs, and memory spaces on arguments.
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset offload

!global = memref<40xf32, #gpu.address_space<global>>

func.func @f(%bytes: memref<40xui8>, %floats: !global, %halves: memref<2x40xbf16>, %out: memref<5x40xi32, 3>) {
  affine.parallel (%i) = (0) to (40) {
    %unsigned = affine.load %bytes[%i] : memref<40xui8>
    %byte = builtin.unrealized_conversion_cast %unsigned : ui8 to i8
    %nibble = arith.trunci %byte : i8 to i4
    %square = arith.muli %nibble, %nibble : i4
    %wide = arith.extsi %square : i4 to i32
    affine.store %wide, %out[0, %i] : memref<5x40xi32, 3>
    %less = arith.cmpi slt, %square, %nibble : i4
    %odd = arith.trunci %byte : i8 to i1
    %either = arith.addi %less, %odd : i1
    %both = arith.muli %either, %odd : i1
    %flag = arith.extui %both : i1 to i32
    affine.store %flag, %out[1, %i] : memref<5x40xi32, 3>

    %x = affine.load %floats[%i] : !global
    %rounded = math.round %x : f32
    %truth = arith.fptoui %rounded : f32 to i1
    %number = arith.extui %truth : i1 to i32
    affine.store %number, %out[2, %i] : memref<5x40xi32, 3>
    %ratio = arith.divf %x, %rounded : f32
    %isInfinite = math.isinf %ratio : f32
    %sign = arith.extsi %isInfinite : i1 to i32
    affine.store %sign, %out[3, %i] : memref<5x40xi32, 3>
    %low = arith.constant 0.25 : f32
    %high = arith.constant 0.75 : f32
    %clamped = math.clampf %x to [%low, %high] : f32
    %sine, %cosine = math.sincos %clamped : f32
    %wave = arith.addf %sine, %cosine : f32
    affine.store %wave, %floats[%i] : !global

    %half = affine.load %halves[0, %i] : memref<2x40xbf16>
    %fused = math.fma %half, %half, %half : bf16
    affine.store %fused, %halves[1, %i] : memref<2x40xbf16>
  }
  return
}
