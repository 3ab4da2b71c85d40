// Kernels of one warp whose costs are known. test_costs.c holds the right values, and `compare`
// sets the simulator's beside a GPU's.
#include <cuda_pipeline_primitives.h>

enum { WORDS = 256 };

// With the barrier, that is 8 requests to each of shared and global memory.
#define FILL(tile)                                                                                 \
    int t = threadIdx.x;                                                                           \
    for (int row = 0; row < WORDS / 32; row++)                                                     \
        (tile)[32 * row + t] = data[32 * row + t];                                                 \
    __syncthreads()

#define READS(name, type, sum)                                                                     \
    __global__ void name(int *data, int one)                                                       \
    {                                                                                              \
        __shared__ type tile[WORDS];                                                               \
        FILL(tile);                                                                                \
        data[t] = (sum);                                                                           \
    }

READS(broadcast, int, tile[one])
READS(stride_2, int, tile[2 * t])
READS(stride_3, int, tile[3 * t])
READS(stride_8, int, tile[8 * t])
READS(doubles, double, tile[t])
READS(two_words, int, tile[2 * t] + tile[2 * t + 1])
READS(three_words, int, tile[4 * t + 1] + tile[4 * t + 2] + tile[4 * t + 3])
READS(four_words, int, tile[4 * t] + tile[4 * t + 1] + tile[4 * t + 2] + tile[4 * t + 3])
READS(two_pairs, int, tile[6 * t] + tile[6 * t + 1] + tile[6 * t + 2] + tile[6 * t + 3])
READS(two_doubles, double, tile[2 * t] + tile[2 * t + 1])
READS(odd_pair, int, tile[4 * t + 1] + tile[4 * t + 2])
READS(unproven_pair, int, tile[(one + 1) * t] + tile[(one + 1) * t + 1])
READS(volatile_pair, volatile int, tile[2 * t] + tile[2 * t + 1])
READS(two_shorts, short, tile[2 * t] + tile[2 * t + 1])

__global__ void after_a_scalar(int *data, int one)
{
    __shared__ int scalar, tile[WORDS];
    if (threadIdx.x == 0)
        scalar = one;
    FILL(tile);
    data[t] = scalar + tile[2 * t] + tile[2 * t + 1];
}

__global__ void store_between(int *data, int one)
{
    __shared__ int tile[WORDS];
    FILL(tile);
    tile[127 + one + t] = tile[2 * t];
    data[t] = tile[2 * t + 1];
}

__global__ void four_stores(int *data, int one)
{
    __shared__ int tile[WORDS];
    for (int k = 0; k < 4; k++)
        tile[4 * threadIdx.x + k] = one * k;
    __syncthreads();
    data[threadIdx.x] = tile[one];
}

__global__ void read_in_a_loop(int *data, int one)
{
    __shared__ int tile[WORDS];
    FILL(tile);
    int sum = 0;
#pragma unroll 4
    for (int i = 0; i < 16 * one; i++)
        sum += tile[i];
    data[t] = sum;
}

__global__ void shared_atomics(int *data, int one)
{
    __shared__ int tile[WORDS];
    FILL(tile);
    atomicAdd(&tile[t / 4], t);
    __syncthreads();
    data[t] = tile[one];
}

__global__ void copy_asynchronously(int *data, int one)
{
    __shared__ int4 tile[32];
    __pipeline_memcpy_async(&tile[threadIdx.x], &data[4 * threadIdx.x], sizeof(int4));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    data[threadIdx.x] = tile[one].x;
}

__global__ void shifted_load(int *data, int one)
{
    data[WORDS + threadIdx.x] = data[threadIdx.x + one];
}

__global__ void strided_load(int *data, int one)
{
    data[WORDS + threadIdx.x] = data[8 * threadIdx.x] + one;
}

__global__ void vector_load(int *data, int one)
{
    int4 quad = ((int4 *)data)[threadIdx.x];
    data[WORDS + threadIdx.x] = quad.x + quad.y + quad.z + quad.w + one;
}

// In the rest, the last store is one request if the lanes have rejoined.

__global__ void uneven_loop(int *data, int one)
{
    int sum = 0, i = 0;
#pragma unroll 1
    do
        sum += data[32 * i + threadIdx.x];
    while (++i <= threadIdx.x % 4 * one);
    data[WORDS + threadIdx.x] = sum;
}

__global__ void unlikely_branch(int *data, int one)
{
    int value = one;
    if (__builtin_expect(threadIdx.x % 2, 0))
        value = atomicExch(&data[threadIdx.x], one);
    else if (threadIdx.x % 4)
        value = data[32 + threadIdx.x] / one;
    data[WORDS + threadIdx.x] = value;
}

__global__ void nested_loops(int *data, int one)
{
    int sum = 0;
#pragma unroll 1
    for (int outer = 0; outer < 3 * one; outer++) {
#pragma unroll 1
        for (int inner = 0; inner < threadIdx.x % 3; inner++)
            sum += data[32 * inner + threadIdx.x];
        data[WORDS + 32 * outer + threadIdx.x] = sum;
    }
}

int main(void)
{
    void (*const kernels[])(int *, int) = {
        broadcast,     stride_2,      stride_3,       stride_8,       doubles,
        two_words,     three_words,   four_words,     two_pairs,      two_doubles,
        odd_pair,      unproven_pair, volatile_pair,  two_shorts,     after_a_scalar,
        store_between, four_stores,   read_in_a_loop, shared_atomics, copy_asynchronously,
        shifted_load,  strided_load,  vector_load,    uneven_loop,    unlikely_branch,
        nested_loops};
    int *data;
    cudaMalloc(&data, 2 * WORDS * sizeof *data);
    cudaMemset(data, 0, 2 * WORDS * sizeof *data);
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++)
        kernels[i]<<<1, 32>>>(data, 1);
    return cudaDeviceSynchronize() != cudaSuccess;
}
