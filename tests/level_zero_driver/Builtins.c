// OpenCL's built-in functions, for the kernels that SubgroupModule.cpp compiles. A kernel that
// needs one that is missing here fails to build, with its name in the log.

#include <stddef.h>

#define BUILTIN __attribute__((overloadable))
#define GLOBAL __attribute__((address_space(1)))
#define LOCAL __attribute__((address_space(3)))

struct {
  size_t (*query)(unsigned);
  void (*barrier)(void);
  unsigned (*shuffle)(const void *, unsigned, unsigned);
} callbacks;

BUILTIN size_t get_num_groups(unsigned axis) { return callbacks.query(axis); }
BUILTIN size_t get_local_size(unsigned axis) { return callbacks.query(3 + axis); }
BUILTIN size_t get_group_id(unsigned axis) { return callbacks.query(6 + axis); }
BUILTIN size_t get_local_id(unsigned axis) { return callbacks.query(9 + axis); }
BUILTIN unsigned get_sub_group_local_id(void) { return callbacks.query(12); }
BUILTIN unsigned get_sub_group_id(void) { return callbacks.query(13); }
BUILTIN void barrier(unsigned flags) { callbacks.barrier(); }
BUILTIN void mem_fence(unsigned flags) {}

BUILTIN int intel_sub_group_shuffle(int value, unsigned lane) {
  return callbacks.shuffle(__builtin_return_address(0), value, lane);
}

// A shuffle from the lane -1 gives the mask of the lanes that take part in it.
unsigned __builtin_IB_WaveBallot(_Bool isTrue) {
  return callbacks.shuffle(__builtin_return_address(0), 0, -1);
}
BUILTIN int popcount(int bits) { return __builtin_popcount(bits); }

#define VECTOR(TYPE, COUNT) typedef TYPE __attribute__((ext_vector_type(COUNT)))
VECTOR(int, 2) int2;
VECTOR(int, 8) int8;
VECTOR(unsigned, 8) uint8;
VECTOR(short, 8) short8;
VECTOR(unsigned short, 8) ushort8;
VECTOR(unsigned short, 16) ushort16;
VECTOR(float, 8) float8;

static float fromHalf(const void *at) { return *(const _Float16 *)at; }
static float fromBfloat(const void *at) {
  return __builtin_bit_cast(float, (unsigned)*(const unsigned short *)at << 16);
}
static int fromSigned(const void *at) { return *(const signed char *)at; }
static int fromUnsigned(const void *at) { return *(const unsigned char *)at; }

// These are of cl_intel_subgroup_matrix_multiply_accumulate, for 16 lanes. Lane l has bytes 2l and
// 2l + 1 of each row of A, and a column of B and of the sums.
#define DPAS(NAME, A, B, SUMS, BYTES, READ_A, READ_B)                                              \
  BUILTIN SUMS intel_sub_group_##NAME(A a, B b, SUMS sums) {                                       \
    for (int lane = 0; lane < 16; ++lane) {                                                        \
      int rows[4];                                                                                 \
      for (int word = 0; word < 4; ++word)                                                         \
        rows[word] = callbacks.shuffle(__builtin_return_address(0), ((int *)&a)[word], lane);      \
      for (int row = 0; row < 8; ++row)                                                            \
        for (int byte = 0; byte < 2; byte += BYTES)                                                \
          sums[row] +=                                                                             \
              READ_A((char *)rows + 2 * row + byte) * READ_B((char *)&b + 2 * lane + byte);        \
    }                                                                                              \
    return sums;                                                                                   \
  }
DPAS(f16_f16_matrix_mad_k16, short8, int8, float8, 2, fromHalf, fromHalf)
DPAS(bf16_bf16_matrix_mad_k16, short8, int8, float8, 2, fromBfloat, fromBfloat)
DPAS(i8_i8_matrix_mad_k32, short8, int8, int8, 1, fromSigned, fromSigned)
DPAS(i8_u8_matrix_mad_k32, short8, uint8, int8, 1, fromSigned, fromUnsigned)
DPAS(u8_i8_matrix_mad_k32, ushort8, int8, int8, 1, fromUnsigned, fromSigned)
DPAS(u8_u8_matrix_mad_k32, ushort8, uint8, int8, 1, fromUnsigned, fromUnsigned)

// Intel's compiler takes a surface's sizes less one, in bytes and rows, and x in units of UNIT
// bytes. ROW and COLUMN give the place in the block of the lane's byte `at`, with the column in
// bytes. A surface that breaks the hardware's rules gives garbage.
#define BLOCK_LOAD(NAME, RESULT, UNIT, ROW, COLUMN)                                                \
  RESULT __builtin_IB_subgroup_block_read_flat_##NAME(long base, int lastByte, int lastRow,        \
                                                      int pitchLessOne, int2 position) {           \
    int isLegal = base % 64 == 0 && lastByte >= 63 && lastByte % 4 == 3 &&                         \
                  pitchLessOne >= lastByte && pitchLessOne % 16 == 15 &&                           \
                  position.x * UNIT % 4 == 0;                                                      \
    int lane = get_sub_group_local_id();                                                           \
    RESULT result;                                                                                 \
    for (int at = 0; at < 32; ++at) {                                                              \
      long row = position.y + (ROW);                                                               \
      long column = position.x * UNIT + (COLUMN);                                                  \
      int isInside = row >= 0 && row <= lastRow && column >= 0 && column <= lastByte;              \
      ((char *)&result)[at] = !isLegal   ? 0x5a                                                    \
                              : isInside ? ((char *)base)[row * (pitchLessOne + 1) + column]       \
                                         : 0;                                                      \
    }                                                                                              \
    return result;                                                                                 \
  }
BLOCK_LOAD(u16_m8k16v2, ushort16, 2, at % 16 / 2, at / 16 * 32 + 2 * lane + at % 2)
BLOCK_LOAD(u8_m8k32v2, ushort16, 1, at % 16 / 2, at / 16 * 32 + 2 * lane + at % 2)
BLOCK_LOAD(transform_u16_k16, uint8, 2, at / 2, 2 * lane + at % 2)
BLOCK_LOAD(transform_u8_k32, uint8, 1, at, lane)
BLOCK_LOAD(transpose_u32_k8, uint8, 4, lane, at)

// Only one work-item runs at a time, so a plain update is atomic.
#define ATOMIC(PREFIX, NAME, SPACE, TYPE, UPDATE)                                                  \
  BUILTIN TYPE PREFIX##NAME(volatile SPACE TYPE *at, TYPE value) {                                 \
    TYPE old = *at;                                                                                \
    *at = UPDATE;                                                                                  \
    return old;                                                                                    \
  }
#define ATOMICS(PREFIX, SPACE, TYPE)                                                               \
  ATOMIC(PREFIX, add, SPACE, TYPE, old + value)                                                    \
  ATOMIC(PREFIX, xchg, SPACE, TYPE, value)                                                         \
  ATOMIC(PREFIX, min, SPACE, TYPE, old < value ? old : value)                                      \
  ATOMIC(PREFIX, max, SPACE, TYPE, old > value ? old : value)                                      \
  ATOMIC(PREFIX, and, SPACE, TYPE, (old & value))                                                  \
  ATOMIC(PREFIX, or, SPACE, TYPE, old | value)                                                     \
  ATOMIC(PREFIX, xor, SPACE, TYPE, old ^ value)                                                    \
  BUILTIN TYPE PREFIX##cmpxchg(volatile SPACE TYPE *at, TYPE expected, TYPE value) {               \
    TYPE old = *at;                                                                                \
    *at = old == expected ? value : old;                                                           \
    return old;                                                                                    \
  }
#define INTEGER(PREFIX, TYPE)                                                                      \
  ATOMICS(PREFIX, GLOBAL, TYPE)                                                                    \
  ATOMICS(PREFIX, LOCAL, TYPE)                                                                     \
  BUILTIN TYPE min(TYPE a, TYPE b) { return a < b ? a : b; }                                       \
  BUILTIN TYPE max(TYPE a, TYPE b) { return a > b ? a : b; }                                       \
  BUILTIN TYPE abs(TYPE a) { return a < 0 ? -a : a; }
INTEGER(atomic_, int)
INTEGER(atomic_, unsigned)
INTEGER(atom_, long)
INTEGER(atom_, unsigned long)

#define MATH(NAME, PARAMETERS, ...)                                                                \
  BUILTIN float NAME PARAMETERS(float) { return __builtin_##NAME##f(__VA_ARGS__); }                \
  BUILTIN double NAME PARAMETERS(double) { return __builtin_##NAME(__VA_ARGS__); }
#define ONE(TYPE) (TYPE a)
#define TWO(TYPE) (TYPE a, TYPE b)
#define THREE(TYPE) (TYPE a, TYPE b, TYPE c)
#define UNARY(NAME) MATH(NAME, ONE, a)

UNARY(ceil)
UNARY(cos)
UNARY(erf)
UNARY(exp)
UNARY(exp2)
UNARY(fabs)
UNARY(floor)
UNARY(log)
UNARY(log2)
UNARY(rint)
UNARY(round)
UNARY(sin)
UNARY(sqrt)
UNARY(tanh)
UNARY(trunc)
MATH(copysign, TWO, a, b)
MATH(fmax, TWO, a, b)
MATH(fmin, TWO, a, b)
MATH(pow, TWO, a, b)
MATH(fma, THREE, a, b, c)

BUILTIN float mad(float a, float b, float c) { return a * b + c; }
BUILTIN int isnan(float a) { return a != a; }
BUILTIN _Float16 fmax(_Float16 a, _Float16 b) { return __builtin_fmaxf(a, b); }
BUILTIN _Float16 fmin(_Float16 a, _Float16 b) { return __builtin_fminf(a, b); }
