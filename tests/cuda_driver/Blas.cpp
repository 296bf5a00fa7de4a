// A stand-in for the part of cuBLAS that bench-gpu calls.

#include <cstddef>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int cuMemcpy(void *to, const void *from, size_t bytes);

int cublasCreate_v2(void **) { return 0; }
int cublasSetMathMode(void *, int) { return 0; }

/// Matrices are in column-major order, and none is transposed.
int cublasSgemm_v2(void *, int, int, int m, int n, int k, const float *alpha, const void *a,
                   int lda, const void *b, int ldb, const float *beta, void *c, int ldc) {
  auto fetch = [](const void *matrix, size_t count) {
    std::vector<float> values(count);
    cuMemcpy(values.data(), matrix, count * sizeof(float));
    return values;
  };
  std::vector<float> left = fetch(a, lda * k);
  std::vector<float> right = fetch(b, ldb * n);
  std::vector<float> result = fetch(c, ldc * n);
  for (int column = 0; column < n; ++column) {
    for (int row = 0; row < m; ++row) {
      float sum = 0;
      for (int step = 0; step < k; ++step)
        sum += left[step * lda + row] * right[column * ldb + step];
      result[column * ldc + row] = *alpha * sum + *beta * result[column * ldc + row];
    }
  }
  return cuMemcpy(c, result.data(), result.size() * sizeof(float));
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)
