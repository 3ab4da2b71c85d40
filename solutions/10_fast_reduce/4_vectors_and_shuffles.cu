// Lab 10: a fast sum. The lesson is in README.md.

enum { THREADS = 1024, WARPS = THREADS / 32, ROWS = 2, TILE = ROWS * THREADS * 4 };

// Up to this many values are loaded with a hint that they are read once, so that they do not push
// other data out of the L2 cache. On an H100 the hint slows a longer array down.
enum { STREAMED = 1 << 26 };

// Returns, in every lane, the sum of `value` over the warp.
__device__ unsigned sum_warp(unsigned value)
{
    for (int gap = 16; gap > 0; gap /= 2)
        value += __shfl_xor_sync(0xffffffff, value, gap);
    return value;
}

// Returns, in thread 0, the sum of `value` over the block.
__device__ unsigned sum_block(unsigned value)
{
    __shared__ unsigned partials[WARPS];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    value = sum_warp(value);
    if (lane == 0)
        partials[warp] = value;
    __syncthreads(); // warp 0 reads the totals that the other warps wrote
    return warp == 0 ? sum_warp(lane < WARPS ? partials[lane] : 0) : 0;
}

__global__ void sum_tiles(const unsigned *values, size_t n, unsigned *sum)
{
    // A 16-byte load needs a 16-byte boundary. Up to three values come before the first whole
    // quad, and up to three after the last.
    size_t head = min(n, -(size_t)values % sizeof(uint4) / sizeof *values);
    size_t quad_count = (n - head) / 4, tail = head + 4 * quad_count;
    const uint4 *quads = (const uint4 *)(values + head);

    size_t first = (size_t)blockIdx.x * (TILE / 4) + threadIdx.x;
    uint4 rows[ROWS] = {};
    for (int row = 0; row < ROWS; row++) {
        size_t i = first + row * THREADS;
        if (i < quad_count)
            rows[row] = n <= STREAMED ? __ldcs(&quads[i]) : quads[i];
    }
    unsigned value = 0;
    for (int row = 0; row < ROWS; row++)
        value += rows[row].x + rows[row].y + rows[row].z + rows[row].w;
    if (first < head)
        value += values[first];
    if (tail + first < n)
        value += values[tail + first];
    unsigned total = sum_block(value);
    if (threadIdx.x == 0)
        atomicAdd(sum, total);
}

// Stores values[0] + ... + values[n - 1], modulo 2^32, in *sum. Both are in device memory, and
// `values` may start at any element of an allocation.
void fast_sum(const unsigned *values, size_t n, unsigned *sum)
{
    cudaMemsetAsync(sum, 0, sizeof *sum);
    if (n > 0)
        sum_tiles<<<(n + TILE - 1) / TILE, THREADS>>>(values, n, sum);
}
