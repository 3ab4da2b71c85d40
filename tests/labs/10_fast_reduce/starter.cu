// passes: 0
// stage 1: budget says "divergent branches" at "t % (2 * gap)"
// Lab 10: a fast sum. The lesson is in README.md.

enum { THREADS = 256, TILE = THREADS };

// Returns, in thread 0, the sum of `value` over the block.
__device__ unsigned sum_block(unsigned value)
{
    __shared__ unsigned partials[THREADS];
    unsigned t = threadIdx.x;
    partials[t] = value;
    for (unsigned gap = 1; gap < blockDim.x; gap *= 2) {
        __syncthreads(); // this step reads what other threads wrote in the one before
        if (t % (2 * gap) == 0)
            partials[t] += partials[t + gap];
    }
    return t == 0 ? partials[0] : 0;
}

__global__ void sum_tiles(const unsigned *values, size_t n, unsigned *sum)
{
    size_t i = (size_t)blockIdx.x * TILE + threadIdx.x;
    unsigned value = i < n ? values[i] : 0;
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
