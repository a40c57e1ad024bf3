// The kernels of twin-kernels.mjs, written directly in CUDA. `side` is that of their square of values.
#define TWIN(name, In, Out) extern "C" __global__ void name(const In* input, Out* output, unsigned side)

TWIN(tiled_matmul, float, float) {
  __shared__ float a[16][16], b[16][16];
  const unsigned x = threadIdx.x, y = threadIdx.y, column = 16 * blockIdx.x + x, row = 16 * blockIdx.y + y;
  float product = 0;
  for (unsigned start = 0; start < side; start += 16) {
    a[y][x] = input[row * side + start + x];
    b[y][x] = input[(start + y) * side + column];
    __syncthreads();
    for (int i = 0; i < 16; i++) product += a[y][i] * b[i][x];
    __syncthreads();
  }
  output[row * side + column] = product;
}

TWIN(n_body, float4, float4) {
  const unsigned id = 64 * blockIdx.x + threadIdx.x;
  const float4 own = input[id];
  float4 force = {0, 0, 0, 1};
  for (unsigned other = 0; other < 16 * side; other++) {
    const float4 body = input[other];
    const float x = body.x - own.x, y = body.y - own.y, z = body.z - own.z;
    const float near = rsqrtf(x * x + y * y + z * z + 0.1f);
    force.x += x * body.w * near * near * near;
    force.y += y * body.w * near * near * near;
    force.z += z * body.w * near * near * near;
  }
  output[id] = force;
}

TWIN(reduction, float, float) {
  __shared__ float partial[256];
  const unsigned t = threadIdx.x, own = blockIdx.y * gridDim.x + blockIdx.x;
  partial[t] = input[256 * own + t];
  for (unsigned half = 128; half > 0; half /= 2) {
    __syncthreads();
    if (t < half) partial[t] += partial[t + half];
  }
  if (t == 0) output[own] = partial[0];
}

TWIN(naive_matmul, float, float) {
  const unsigned n = side / 2, column = 16 * blockIdx.x + threadIdx.x, row = 16 * blockIdx.y + threadIdx.y;
  float product = 0;
  for (unsigned i = 0; i < n; i++) product += input[row * n + i] * input[i * n + column];
  output[row * n + column] = product;
}

TWIN(transpose, float, float) {
  __shared__ float square[1024];
  const unsigned x = threadIdx.x, left = 32 * blockIdx.x, top = 32 * blockIdx.y;
  for (unsigned row = threadIdx.y; row < 32; row += 8) square[32 * row + x] = input[(top + row) * side + left + x];
  __syncthreads();
  for (unsigned row = threadIdx.y; row < 32; row += 8) output[(left + row) * side + top + x] = square[32 * x + row];
}

TWIN(blur, float, float) {
  __shared__ float patch[22][22];
  const int last = side - 1, left = 16 * blockIdx.x, top = 16 * blockIdx.y;
  for (int y = threadIdx.y; y < 22; y += 16)
    for (int x = threadIdx.x; x < 22; x += 16)
      patch[y][x] = input[min(max(top + y - 3, 0), last) * side + min(max(left + x - 3, 0), last)];
  __syncthreads();
  float sum = 0;
  for (int y = 0; y < 7; y++)
    for (int x = 0; x < 7; x++) sum += patch[threadIdx.y + y][threadIdx.x + x] * float((x + 1) * (7 - y));
  output[(top + threadIdx.y) * side + left + threadIdx.x] = sum;
}

TWIN(bitonic_sort, float, float) {
  __shared__ float keys[512];
  const unsigned t = threadIdx.x, first = 512 * blockIdx.x + t;
  keys[t] = input[first];
  keys[t + 256] = input[first + 256];
  for (unsigned size = 2; size <= 512; size *= 2) {
    for (unsigned gap = size / 2; gap > 0; gap /= 2) {
      __syncthreads();
      const unsigned low = 2 * t - (t & (gap - 1));
      const float a = keys[low], b = keys[low + gap];
      if ((a > b) == ((low & size) == 0)) keys[low] = b, keys[low + gap] = a;
    }
  }
  __syncthreads();
  output[first] = keys[t];
  output[first + 256] = keys[t + 256];
}

TWIN(softmax, float, float) {
  __shared__ float sums[128];
  const unsigned t = threadIdx.x, row = blockIdx.x * side;
  float sum = 0;
  for (unsigned i = t; i < side; i += 128) sum += expf(input[row + i]);
  sums[t] = sum;
  for (unsigned half = 64; half > 0; half /= 2) {
    __syncthreads();
    if (t < half) sums[t] += sums[t + half];
  }
  __syncthreads();
  for (unsigned i = t; i < side; i += 128) output[row + i] = expf(input[row + i]) / sums[0];
}
