// Vectors of widths that SPIR-V has no type for, masks, transfers and contractions.
// RUN: %with-test-driver %tools/same-everywhere %t %s --preset offload

func.func @f(%a: memref<8x40xf32>, %n: index) -> (memref<8x40xf32>, memref<8xf32>) {
  %c0 = arith.constant 0 : index
  %c32 = arith.constant 32 : index
  %zero = arith.constant 0.0 : f32
  %out = memref.alloc() : memref<8x40xf32>
  %sums = memref.alloc() : memref<8xf32>
  affine.parallel (%i) = (0) to (8) {
    %wide = vector.load %a[%i, %c0] : memref<8x40xf32>, vector<40xf32>
    %squares = vector.fma %wide, %wide, %wide : vector<40xf32>
    vector.store %squares, %out[%i, %c0] : memref<8x40xf32>, vector<40xf32>

    %tail = vector.transfer_read %a[%i, %c32], %zero : memref<8x40xf32>, vector<12xf32>
    %mask = vector.create_mask %i : vector<12xi1>
    vector.maskedstore %out[%i, %c0], %mask, %tail : memref<8x40xf32>, vector<12xi1>, vector<12xf32>

    %tile = vector.transfer_read %a[%i, %n], %zero : memref<8x40xf32>, vector<3x3xf32>
    %turned = vector.transpose %tile, [1, 0] : vector<3x3xf32> to vector<3x3xf32>
    %product = vector.contract {
        indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>,
                         affine_map<(m, n, k) -> (m, n)>],
        iterator_types = ["parallel", "parallel", "reduction"]}
        %tile, %turned, %tile : vector<3x3xf32>, vector<3x3xf32> into vector<3x3xf32>
    %total = vector.multi_reduction <add>, %product, %zero [0, 1] : vector<3x3xf32> to f32
    %largest = vector.reduction <maximumf>, %tail : vector<12xf32> into f32
    %picked = vector.extract %wide[%i] : f32 from vector<40xf32>
    %column = vector.transfer_read %a[%i, %n], %zero : memref<8x40xf32>, vector<3x1xf32>
    %down = vector.multi_reduction <add>, %column, %total [0, 1] : vector<3x1xf32> to f32
    %both = arith.addf %down, %largest : f32
    %all = arith.addf %both, %picked : f32
    memref.store %all, %sums[%i] : memref<8xf32>
  }
  return %out, %sums : memref<8x40xf32>, memref<8xf32>
}
