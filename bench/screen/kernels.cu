// kernels KERNEL SIZE: times one launch of a kernel of ../programs/screened-kernels.mjs, after a small one that loads it.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>

__global__ void fill(float *values, unsigned) {
  unsigned i = blockIdx.x * 256 + threadIdx.x;
  values[i] = 1 + (i * 0x9e3779b1u >> 8) / 16777216.0f;
}

__global__ void reduction(const float *input, float *output, unsigned n) {
  __shared__ float partial[256];
  unsigned t = threadIdx.x, i = blockIdx.x * 256 + t;
  partial[t] = i + 3 < 256 * n ? input[i] : 0;
  for (unsigned half = 128; half > 0; half /= 2) {
    __syncthreads();
    if (t < half) partial[t] += partial[t + half];
  }
  if (t == 0) output[blockIdx.x] = partial[0];
}

__global__ void matmul(const float *input, float *output, unsigned n) {
  __shared__ float rows[256], columns[256];
  unsigned lx = threadIdx.x, ly = threadIdx.y, x = blockIdx.x * 16 + lx, y = blockIdx.y * 16 + ly;
  float total = 0;
  for (unsigned start = 0; start < n; start += 16) {
    rows[ly * 16 + lx] = input[y * n + start + lx];
    columns[ly * 16 + lx] = input[(start + ly) * n + x];
    __syncthreads();
    for (unsigned k = 0; k < 16; k++) total += rows[ly * 16 + k] * columns[k * 16 + lx];
    __syncthreads();
  }
  output[y * n + x] = total;
}

__global__ void nbody(const float *input, float *output, unsigned n) {
  const float4 *bodies = (const float4 *)input;
  unsigned i = blockIdx.x * 64 + threadIdx.x;
  float4 own = bodies[i], force = {};
  for (unsigned j = 0; j < n; j++) {
    float4 body = bodies[j];
    float3 apart = {body.x - own.x, body.y - own.y, body.z - own.z};
    float near = rsqrtf(apart.x * apart.x + apart.y * apart.y + apart.z * apart.z + 0.01f);
    float pull = body.w * near * near * near;
    force = {force.x + apart.x * pull, force.y + apart.y * pull, force.z + apart.z * pull, 0};
  }
  ((float4 *)output)[i] = force;
}

__global__ void radix(const float *input, float *output, unsigned) {
  __shared__ unsigned ones[256];
  unsigned t = threadIdx.x;
  float key = input[blockIdx.x * 256 + t];
  unsigned bit = __float_as_uint(key) >> 18 & 1;
  ones[t] = bit;
  for (unsigned back = 1; back < 256; back *= 2) {
    __syncthreads();
    unsigned earlier = t >= back ? ones[t - back] : 0;
    __syncthreads();
    ones[t] += earlier;
  }
  __syncthreads();
  output[blockIdx.x * 256 + (bit ? 255 - ones[255] + ones[t] : t - ones[t])] = key;
}

__global__ void stencil(const float *input, float *output, unsigned n) {
  __shared__ float tile[324];
  unsigned left = blockIdx.x * 16, top = blockIdx.y * 16;
  for (unsigned i = threadIdx.y * 16 + threadIdx.x; i < 324; i += 256)
    tile[i] = input[(min(max(top + i / 18, 1u), n) - 1) * n + min(max(left + i % 18, 1u), n) - 1];
  __syncthreads();
  unsigned c = (threadIdx.y + 1) * 18 + threadIdx.x + 1;
  output[(top + threadIdx.y) * n + left + threadIdx.x] =
      tile[c] + 0.1f * (tile[c - 1] + tile[c + 1] + tile[c - 18] + tile[c + 18] - 4 * tile[c]);
}

__global__ void convolution(const float *input, float *output, unsigned n) {
  unsigned i = blockIdx.x * 256 + threadIdx.x;
  float total = 0;
  for (unsigned tap = 0; tap < 9; tap++) {
    unsigned x = i / 16 + tap % 3 - 1, y = blockIdx.y + tap / 3 - 1;
    if (x >= n || y >= n) continue;
    for (unsigned c = 0; c < 16; c++)
      total += input[(y * n + x) * 16 + c] * input[16 * n * n + (tap * 16 + c) * 16 + i % 16];
  }
  output[blockIdx.y * 16 * n + i] = fmaxf(total, 0);
}

int main(int, char **argv) {
  std::string name = argv[1];
  unsigned n = atoi(argv[2]);
  struct Launch {
    const char *name;
    void (*kernel)(const float *, float *, unsigned);
    dim3 grid, threads;
    unsigned words;
  } launches[] = {
      {"reduction", reduction, dim3(n), dim3(256), 256 * n},
      {"matmul", matmul, dim3(n / 16, n / 16), dim3(16, 16), n * n},
      {"nbody", nbody, dim3(n / 64), dim3(64), 4 * n},
      {"radix", radix, dim3(n), dim3(256), 256 * n},
      {"stencil", stencil, dim3(n / 16, n / 16), dim3(16, 16), n * n},
      {"convolution", convolution, dim3(n / 16, n), dim3(256), 16 * n * n + 2304},
  };
  for (const Launch &launch : launches) {
    if (name != launch.name) continue;
    auto kernel = launch.kernel;
    float *input, *output;
    cudaMalloc(&input, 4ul * launch.words);
    cudaMalloc(&output, 4ul * launch.words);
    fill<<<launch.words / 256, 256>>>(input, n);
    kernel<<<1, launch.threads>>>(input, output, n);
    cudaDeviceSynchronize();
    auto start = std::chrono::steady_clock::now();
    kernel<<<launch.grid, launch.threads>>>(input, output, n);
    cudaError_t status = cudaDeviceSynchronize();
    printf("%f ms\n", std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    return status;
  }
  return 1;
}
