/** The C++ that generated kernels call. Each gets those that it mentions, in this order. */
export const HELPERS: readonly (readonly [name: string, code: string])[] = [
  [
    'Half',
    `struct Half { unsigned short bits; };
__device__ inline float widen(Half x) { float r; asm("cvt.f32.f16 %0, %1;" : "=f"(r) : "h"(x.bits)); return r; }
__device__ inline Half narrow(float x) { Half r; asm("cvt.rn.f16.f32 %0, %1;" : "=h"(r.bits) : "f"(x)); return r; }
__device__ inline Half narrow(double x) { Half r; asm("cvt.rn.f16.f64 %0, %1;" : "=h"(r.bits) : "d"(x)); return r; }
__device__ inline Half operator+(Half a, Half b) { Half r; asm("add.f16 %0, %1, %2;" : "=h"(r.bits) : "h"(a.bits), "h"(b.bits)); return r; }
__device__ inline Half operator-(Half a, Half b) { Half r; asm("sub.f16 %0, %1, %2;" : "=h"(r.bits) : "h"(a.bits), "h"(b.bits)); return r; }
__device__ inline Half operator*(Half a, Half b) { Half r; asm("mul.f16 %0, %1, %2;" : "=h"(r.bits) : "h"(a.bits), "h"(b.bits)); return r; }
__device__ inline Half shuffle(unsigned mask, Half x, unsigned lane) { return {(unsigned short)__shfl_sync(mask, (unsigned)x.bits, lane)}; }`,
  ],
  [
    'Vec',
    `// The alignment lets the compiler move a whole vector at once.
template <class T, int N, int ALIGN> struct alignas(ALIGN) Vec { T c[N]; };`,
  ],
  [
    'divide',
    `// Dividing by zero, or the lowest int by -1, gives the dividend.
template <class T> __device__ inline T divisor(T a, T b) {
  return b == 0 || (T(-1) < T(1) && b == T(-1) && a == T(1ull << (8 * sizeof(T) - 1))) ? T(1) : b;
}
template <class T> __device__ inline T divide(T a, T b) { return a / divisor(a, b); }
template <class T> __device__ inline T remainder_of(T a, T b) { return a % divisor(a, b); }`,
  ],
  [
    'extract_bits',
    `template <class T> __device__ inline T extract_bits(T x, unsigned offset, unsigned count) {
  offset = min(offset, 32u); count = min(count, 32 - offset);
  return count == 0 ? 0 : T(unsigned(x) << (32 - offset - count)) >> (32 - count);
}`,
  ],
  [
    'insert_bits',
    `template <class T> __device__ inline T insert_bits(T x, T bits, unsigned offset, unsigned count) {
  offset = min(offset, 32u); count = min(count, 32 - offset);
  if (count == 0) return x;
  const unsigned mask = ~0u >> (32 - count) << offset;
  return T((unsigned(x) & ~mask) | (unsigned(bits) << offset & mask));
}`,
  ],
  [
    'frexp_exponent',
    `template <class T> __device__ inline int frexp_exponent(T x) { int e; frexp(x, &e); return e; }
template <class T> __device__ inline T frexp_fraction(T x) { int e; return frexp(x, &e); }`,
  ],
  [
    'update_atomically',
    `// For the updates that have no instruction.
template <class Bits, class T, class F> __device__ inline T update_atomically(T* at, F next) {
  union { Bits bits; T value; } old, updated;
  for (old.bits = *(volatile Bits*)at;;) {
    updated.value = next(old.value);
    const Bits found = atomicCAS((Bits*)at, old.bits, updated.bits);
    if (found == old.bits) return old.value;
    old.bits = found;
  }
}`,
  ],
  [
    'accurate_tanh',
    `// Fast math makes tanhf an instruction with eleven good bits, fewer than shading languages ask for.
__device__ inline float accurate_tanh(float x) {
  const float s = x * x;
  if (s < 0.04f) return x + x * s * (-1.f / 3 + s * (2.f / 15 + s * (-17.f / 315)));
  return copysignf(1 - 2 / (expf(2 * fminf(fabsf(x), 20.f)) + 1), x);
}`,
  ],
  [
    'shuffle',
    `template <class T> __device__ inline T shuffle(unsigned mask, T x, unsigned lane) { return __shfl_sync(mask, x, lane); }`,
  ],
  [
    'combine_lanes',
    `// Combines the values of the lanes in \`mask\`: all of them, those up to this one, or those before it.
enum Reach { REDUCE, INCLUSIVE, EXCLUSIVE };
template <Reach reach, class T, class F> __device__ inline T combine_lanes(unsigned mask, unsigned lane, T x, T identity, F combine) {
  if (mask == ~0u) {
    for (unsigned step = 1; step < 32; step *= 2) {
      const T other = shuffle(~0u, x, reach == REDUCE ? lane ^ step : lane - step);
      if (reach == REDUCE || lane >= step) x = combine(other, x);
    }
    const T before = reach == EXCLUSIVE ? shuffle(~0u, x, lane - 1) : x;
    return reach == EXCLUSIVE && lane == 0 ? identity : before;
  }
  const unsigned first = __ffs(mask) - 1, end = reach == REDUCE ? 32 : reach == INCLUSIVE ? lane + 1 : lane;
  T sum = shuffle(mask, x, first);
  for (unsigned rest = mask & (mask - 1); rest != 0; rest &= rest - 1) {
    const unsigned from = __ffs(rest) - 1;
    const T other = shuffle(mask, x, from);
    if (from < end) sum = combine(sum, other);
  }
  return first < end ? sum : identity;
}`,
  ],
];

/** Other names that a helper answers to, or needs. */
export const PROVIDED_BY: Readonly<Record<string, string>> = {
  widen: 'Half',
  narrow: 'Half',
  remainder_of: 'divide',
  frexp_fraction: 'frexp_exponent',
  combine_lanes: 'shuffle',
};
