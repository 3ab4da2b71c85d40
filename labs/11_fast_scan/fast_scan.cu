// Lab 11: a fast exclusive scan. The lesson is in README.md.

enum { THREADS = 128, WARPS = THREADS / 32, ITEMS = 16, TILE = THREADS * ITEMS };

// What a tile hands on to later tiles. It starts as zeroes.
enum { EMPTY, HAS_TOTAL, HAS_PREFIX };
typedef unsigned long long Link; // the status in the upper half, and its sum in the lower

// The status and the sum arrive together or not at all, so there is nothing for a fence to order.
__device__ void publish(Link *link, Link status, unsigned sum)
{
    atomicExch(link, status << 32 | sum);
}

// This is the relaxed load of cuda::atomic_ref, written in PTX.
__device__ Link load_link(const Link *link)
{
    Link word = 0;
    asm volatile("ld.relaxed.gpu.u64 %0, [%1];" : "=l"(word) : "l"(link) : "memory");
    return word;
}

// Returns the link, once it is not empty.
__device__ Link wait_for(Link *link)
{
    Link word = 0;
    while (word >> 32 == EMPTY)
        word = load_link(link);
    return word;
}

// Returns the sum of `value` over this lane and the warp's earlier ones.
__device__ unsigned scan_warp(unsigned value)
{
    for (int gap = 1; gap < 32; gap *= 2) {
        unsigned below = __shfl_up_sync(0xffffffff, value, gap);
        value += threadIdx.x % 32 >= gap ? below : 0;
    }
    return value;
}

// Returns, in every lane, the sum of `value` over the warp.
__device__ unsigned sum_warp(unsigned value)
{
    for (int gap = 16; gap > 0; gap /= 2)
        value += __shfl_xor_sync(0xffffffff, value, gap);
    return value;
}

// Thread 0 calls this. It returns the sum of all earlier tiles.
__device__ unsigned look_back(Link *links, int tile, unsigned total)
{
    publish(&links[tile], HAS_TOTAL, total);
    unsigned carry = 0;
    for (int earlier = tile - 1; earlier >= 0; earlier--) {
        Link word = wait_for(&links[earlier]);
        carry += (unsigned)word;
        if (word >> 32 == HAS_PREFIX)
            break;
    }
    publish(&links[tile], HAS_PREFIX, carry + total);
    return carry;
}

// Takes the sum of each thread's values. Returns the sum of all values before this warp's.
__device__ unsigned find_carry(Link *links, int tile, unsigned own)
{
    __shared__ unsigned partials[WARPS], tile_carry;
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    unsigned warp_total = sum_warp(own);
    if (lane == 0)
        partials[warp] = warp_total;
    __syncthreads(); // each warp reads the totals that the others wrote

    unsigned total = 0, before = 0;
    for (int other = 0; other < WARPS; other++) {
        total += partials[other];
        before += other < warp ? partials[other] : 0;
    }
    if (threadIdx.x == 0)
        tile_carry = look_back(links, tile, total);
    __syncthreads(); // every thread reads the carry that thread 0 wrote
    return tile_carry + before;
}

__global__ void scan_tiles(const unsigned *values, size_t n, unsigned *sums, Link *next_tile,
                           Link *links)
{
    __shared__ int tile;
    if (threadIdx.x == 0)
        tile = (int)atomicAdd(next_tile, 1);
    __syncthreads(); // every thread reads the ticket that thread 0 drew

    size_t first = (size_t)tile * TILE + threadIdx.x * ITEMS;
    unsigned items[ITEMS], own = 0;
    for (int k = 0; k < ITEMS; k++) {
        items[k] = first + k < n ? values[first + k] : 0;
        own += items[k];
    }

    unsigned carry = find_carry(links, tile, own);
    carry += scan_warp(own) - own;
    for (int k = 0; k < ITEMS; k++) {
        if (first + k < n)
            sums[first + k] = carry;
        carry += items[k];
    }
}

// Stores values[0] + ... + values[i - 1], modulo 2^32, in sums[i], for each i below n. Either array
// may start at any element of an allocation. `scratch` is n / 32 + 1024 words of junk. All three
// are in device memory, and do not overlap.
void fast_scan(const unsigned *values, size_t n, unsigned *sums, unsigned long long *scratch)
{
    size_t tiles = (n + TILE - 1) / TILE;
    if (tiles == 0)
        return;
    // The first word counts the tickets, and the links follow.
    cudaMemsetAsync(scratch, 0, (1 + tiles) * sizeof(Link));
    scan_tiles<<<tiles, THREADS>>>(values, n, sums, scratch, scratch + 1);
}
