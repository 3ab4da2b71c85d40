// Lab 13: a histogram. The lesson is in README.md.
#include <math.h>

enum { BINS = 256, LANES = 32, THREADS = 1024, BLOCKS_PER_SM = 1 };
enum { AHEAD = 3 }; // a thread loads this many quads before it needs them

// Up to this many quads are loaded with a hint that this is their last use, so that they do not
// push other data out of the L2 cache. As in lab 10, such a hint slows a longer array down.
enum { STREAMED = 1 << 24 };

__device__ uint4 load_quad(const uint4 *quads, unsigned i, unsigned quad_count)
{
    if (i >= quad_count)
        return uint4{};
    return quad_count <= STREAMED ? __ldlu(&quads[i]) : quads[i];
}

// Counts the 16 bytes of a quad.
__device__ void count_quad(unsigned counts[BINS][LANES], int lane, uint4 quad)
{
    unsigned words[4] = {quad.x, quad.y, quad.z, quad.w};
    for (int k = 0; k < 16; k++)
        atomicAdd(&counts[words[k / 4] >> k % 4 * 8 & 255][lane], 1);
}

__global__ void __launch_bounds__(THREADS)
    count_values(const unsigned char *values, size_t n, unsigned *bins)
{
    // A 16-byte load needs a 16-byte boundary. Up to 15 values come before the first whole quad of
    // words, and up to 15 after the last.
    size_t head = min(n, -(size_t)values % sizeof(uint4));
    unsigned quad_count = (n - head) / sizeof(uint4);
    size_t tail = head + quad_count * sizeof(uint4);
    const uint4 *quads = (const uint4 *)(values + head);

    unsigned first = blockIdx.x * THREADS + threadIdx.x, stride = gridDim.x * THREADS;
    uint4 next[AHEAD];
    for (int k = 0; k < AHEAD; k++)
        next[k] = load_quad(quads, first + k * stride, quad_count);

    // counts[bin][lane] is in bank `lane`, so two lanes of a warp never use the same bank.
    __shared__ unsigned counts[BINS][LANES];
    int lane = threadIdx.x % LANES;
    for (int bin = threadIdx.x / LANES; bin < BINS; bin += THREADS / LANES)
        counts[bin][lane] = 0;
    __syncthreads(); // every bin is cleared before any thread adds to it

    for (unsigned i = first; i < quad_count; i += AHEAD * stride) {
#pragma unroll
        for (int k = 0; k < AHEAD; k++) {
            uint4 quad = next[k];
            next[k] = load_quad(quads, i + (k + AHEAD) * stride, quad_count);
            if (i + k * stride < quad_count)
                count_quad(counts, lane, quad);
        }
    }
    if (first < head)
        atomicAdd(&counts[values[first]][lane], 1);
    if (tail + first < n)
        atomicAdd(&counts[values[tail + first]][lane], 1);
    __syncthreads(); // every value is counted before any thread reads a bin

    for (int bin = threadIdx.x; bin < BINS; bin += THREADS) {
        unsigned count = 0;
        for (int k = 0; k < LANES; k++) // each lane starts in its own bank here too
            count += counts[bin][(lane + k) % LANES];
        if (count > 0)
            atomicAdd(&bins[bin], count);
    }
}

typedef struct {
    float weight;
    unsigned index;
} Peak;

// A compare-and-swap works on one word, so this union also shows a pair as one 8-byte word.
typedef union {
    Peak pair;
    unsigned long long word;
} PeakWord;

__device__ PeakWord highest;

// Of two equal weights, the one with the lower index wins.
__device__ bool beats(Peak a, Peak b)
{
    return a.weight > b.weight || (a.weight == b.weight && a.index < b.index);
}

__device__ void offer(Peak mine)
{
    PeakWord desired = {mine}, seen = {{-INFINITY, 0}}; // a first guess
    while (beats(mine, seen.pair)) {
        unsigned long long expected = seen.word;
        seen.word = atomicCAS(&highest.word, expected, desired.word);
        if (seen.word == expected)
            return;
    }
}

__global__ void find_peak(const float *weights, size_t n)
{
    Peak mine = {-INFINITY, 0};
    size_t stride = (size_t)gridDim.x * THREADS;
    for (size_t i = blockIdx.x * THREADS + threadIdx.x; i < n; i += stride) {
        Peak next = {weights[i], (unsigned)i};
        if (beats(next, mine))
            mine = next;
    }
    offer(mine);
}

__global__ void clear_peak(void)
{
    highest.pair = Peak{-INFINITY, 0};
}

__global__ void store_peak(float *peak, unsigned *peak_index)
{
    *peak = highest.pair.weight;
    *peak_index = highest.pair.index;
}

// Enough blocks to keep the GPU busy, or fewer if the input is short.
static int block_count(size_t n)
{
    int device, sms;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, device);
    return (int)min(n / THREADS + 1, (size_t)sms * BLOCKS_PER_SM);
}

// Sets bins[v] to the number of the n values that equal v, for v = 0 to 255. Unless `weights` is
// NULL, it also finds the largest of the n weights, and its index. All pointers are device memory.
void histogram(const unsigned char *values, size_t n, unsigned *bins, const float *weights,
               float *peak, unsigned *peak_index)
{
    int blocks = block_count(n);
    cudaMemsetAsync(bins, 0, BINS * sizeof *bins);
    count_values<<<blocks, THREADS>>>(values, n, bins);
    if (weights) {
        clear_peak<<<1, 1>>>();
        find_peak<<<blocks, THREADS>>>(weights, n);
        store_peak<<<1, 1>>>(peak, peak_index);
    }
}
