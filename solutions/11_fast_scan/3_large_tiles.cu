// Lab 11: a fast exclusive scan. The lesson is in README.md.

// A row is a quad of four values for each lane of a warp. A warp takes ROWS rows, end to end.
enum { THREADS = 128, WARPS = THREADS / 32, ROW = 32 * 4, ROWS = 24, TILE = WARPS * ROWS * ROW };
enum { BLOCKS_PER_SM = 4 }; // so a thread may have 128 registers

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

// Warp 0 calls this. It returns the sum of all earlier tiles, of which it reads 32 at a time.
__device__ unsigned look_back(Link *links, int tile, unsigned total)
{
    int lane = threadIdx.x;
    if (lane == 0)
        publish(&links[tile], HAS_TOTAL, total);
    unsigned carry = 0, prefixes = 0;
    for (int earlier = tile - 1 - lane; prefixes == 0; earlier -= 32) {
        Link word = earlier >= 0 ? wait_for(&links[earlier]) : (Link)HAS_PREFIX << 32;
        prefixes = __ballot_sync(0xffffffff, word >> 32 == HAS_PREFIX);
        if ((prefixes & ((1u << lane) - 1)) == 0) // no nearer tile's prefix covers this one
            carry += (unsigned)word;
    }
    carry = sum_warp(carry);
    if (lane == 0)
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
    if (warp == 0) {
        unsigned carry = look_back(links, tile, total);
        if (lane == 0)
            tile_carry = carry;
    }
    __syncthreads(); // every thread reads the carry that thread 0 wrote
    return tile_carry + before;
}

// `whole` says that the quad is inside the array, and on a 16-byte boundary.
__device__ uint4 load_quad(const unsigned *values, size_t i, size_t n, bool whole)
{
    if (whole)
        return *(const uint4 *)&values[i];
    return make_uint4(i < n ? values[i] : 0, i + 1 < n ? values[i + 1] : 0,
                      i + 2 < n ? values[i + 2] : 0, i + 3 < n ? values[i + 3] : 0);
}

__device__ void store_quad(unsigned *sums, size_t i, size_t n, bool whole, uint4 quad)
{
    unsigned parts[4] = {quad.x, quad.y, quad.z, quad.w};
    if (whole)
        *(uint4 *)&sums[i] = quad;
    else
        for (int k = 0; k < 4; k++)
            if (i + k < n)
                sums[i + k] = parts[k];
}

// This is inlined, so the compiler makes one copy for whole tiles, with no checks in it.
__device__ __forceinline__ void scan_tile(const unsigned *values, size_t n, unsigned *sums,
                                          Link *links, int tile, bool whole)
{
    size_t first = (size_t)tile * TILE + threadIdx.x / 32 * ROWS * ROW + threadIdx.x % 32 * 4;
    uint4 quads[ROWS];
#pragma unroll
    for (int row = 0; row < ROWS; row++)
        quads[row] = load_quad(values, first + row * ROW, n, whole);
    unsigned own = 0;
    for (int row = 0; row < ROWS; row++)
        own += quads[row].x + quads[row].y + quads[row].z + quads[row].w;

    unsigned carry = find_carry(links, tile, own);
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        uint4 quad = quads[row];
        unsigned quad_total = quad.x + quad.y + quad.z + quad.w, inclusive = scan_warp(quad_total);
        unsigned x = carry + inclusive - quad_total, y = x + quad.x, z = y + quad.y;
        store_quad(sums, first + row * ROW, n, whole, make_uint4(x, y, z, z + quad.z));
        carry += __shfl_sync(0xffffffff, inclusive, 31);
    }
}

// Starts to bring each warp's first eight rows into the L2 cache. A lane asks for 128 bytes.
__device__ void prefetch(const unsigned *values, size_t n, int tile)
{
    size_t i = (size_t)tile * TILE + threadIdx.x / 32 * ROWS * ROW + threadIdx.x % 32 * 32;
    if (i < n)
        asm volatile("prefetch.global.L2 [%0];" : : "l"(&values[i]));
}

__global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    scan_tiles(const unsigned *values, size_t n, unsigned *sums, Link *next_tile, Link *links)
{
    __shared__ int tile;
    prefetch(values, n, blockIdx.x); // some block will soon draw this tile
    if (threadIdx.x == 0)
        tile = (int)atomicAdd(next_tile, 1);
    __syncthreads(); // every thread reads the ticket that thread 0 drew

    if ((size_t)(tile + 1) * TILE <= n && ((size_t)values | (size_t)sums) % 16 == 0)
        scan_tile(values, n, sums, links, tile, true);
    else
        scan_tile(values, n, sums, links, tile, false);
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
