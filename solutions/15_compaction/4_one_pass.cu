// Lab 15: stream compaction. The lesson is in README.md.

// A row is one value for each lane of a warp. A warp takes ROWS rows, end to end.
enum { THREADS = 256, WARPS = THREADS / 32, ROWS = 48, TILE = THREADS * ROWS };
enum { BLOCKS_PER_SM = 4 }; // so a thread may have 64 registers

__device__ bool is_odd(unsigned value)
{
    return value & 1;
}

// Loads this lane's value of each of its warp's rows. Past the end the value is 0, which is even.
__device__ void load_rows(const unsigned *values, int n, int tile, unsigned items[ROWS])
{
    int first = tile * TILE + threadIdx.x / 32 * ROWS * 32 + threadIdx.x % 32;
    const unsigned *column = values + first;
    if ((tile + 1) * TILE <= n) {
#pragma unroll
        for (int row = 0; row < ROWS; row++)
            items[row] = column[row * 32];
    } else {
#pragma unroll
        for (int row = 0; row < ROWS; row++)
            items[row] = first + row * 32 < n ? column[row * 32] : 0;
    }
}

// Returns, in every lane, the sum of `value` over the warp.
__device__ unsigned sum_warp(unsigned value)
{
    for (int gap = 16; gap > 0; gap /= 2)
        value += __shfl_xor_sync(0xffffffff, value, gap);
    return value;
}

// Returns the number of odd values in the warp's rows.
__device__ unsigned count_rows(const unsigned items[ROWS])
{
    unsigned own = 0;
#pragma unroll
    for (int row = 0; row < ROWS; row++)
        own += is_odd(items[row]);
    return sum_warp(own);
}

// Stores the odd values of the warp's rows in order, from kept[carry] on.
__device__ void store_rows(const unsigned items[ROWS], unsigned *kept, unsigned carry)
{
    unsigned earlier_lanes = (1u << threadIdx.x % 32) - 1;
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        unsigned odd_lanes = __ballot_sync(0xffffffff, is_odd(items[row]));
        if (is_odd(items[row]))
            kept[carry + __popc(odd_lanes & earlier_lanes)] = items[row];
        carry += __popc(odd_lanes);
    }
}

// What a tile hands on to later tiles: a status in the top two bits, and a count in the other 30.
// It starts as 0, which means that it is empty.
typedef unsigned Link;
enum : Link { HAS_TOTAL = 1u << 30, HAS_PREFIX = 1u << 31, COUNT_BITS = HAS_TOTAL - 1 };

// The status and the count arrive together or not at all, so there is nothing for a fence to order.
__device__ void publish(Link *link, Link status, unsigned count)
{
    atomicExch(link, status | count);
}

// This is the relaxed load of cuda::atomic_ref, written in PTX.
__device__ Link load_link(const Link *link)
{
    Link word = 0;
    asm volatile("ld.relaxed.gpu.u32 %0, [%1];" : "=r"(word) : "l"(link) : "memory");
    return word;
}

// Returns the link, once it is not empty.
__device__ Link wait_for(const Link *link)
{
    Link word = 0;
    while (word == 0)
        word = load_link(link);
    return word;
}

// Warp 0 calls this. It returns the count of all earlier tiles, of which it reads 32 at a time.
__device__ unsigned look_back(Link *links, int tile, unsigned total)
{
    int lane = threadIdx.x;
    if (lane == 0)
        publish(&links[tile], HAS_TOTAL, total);
    unsigned carry = 0, prefixes = 0;
    for (int earlier = tile - 1 - lane; prefixes == 0; earlier -= 32) {
        Link word = earlier >= 0 ? wait_for(&links[earlier]) : HAS_PREFIX;
        prefixes = __ballot_sync(0xffffffff, word & HAS_PREFIX);
        if ((prefixes & ((1u << lane) - 1)) == 0) // no nearer tile's prefix covers this one
            carry += word & COUNT_BITS;
    }
    carry = sum_warp(carry);
    if (lane == 0)
        publish(&links[tile], HAS_PREFIX, carry + total);
    return carry;
}

// Returns the number of odd values before this warp's.
__device__ unsigned find_carry(Link *links, int tile, unsigned warp_total)
{
    __shared__ unsigned partials[WARPS], tile_carry;
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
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

__global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    pack_odd(const unsigned *values, int n, unsigned *kept, unsigned *count, unsigned *next_tile,
             Link *links)
{
    __shared__ int tile;
    if (threadIdx.x == 0)
        tile = (int)atomicAdd(next_tile, 1);
    __syncthreads(); // every thread reads the ticket that thread 0 drew

    unsigned items[ROWS];
    load_rows(values, n, tile, items);
    unsigned warp_total = count_rows(items);
    unsigned carry = find_carry(links, tile, warp_total);
    store_rows(items, kept, carry);
    if (tile == gridDim.x - 1 && threadIdx.x == THREADS - 1)
        *count = carry + warp_total;
}

// Copies the odd ones of the n values to the start of `kept`, and stores their number in *count.
// n is below 2^30. `kept` has room for n values, and `scratch` is 3n + 4096 words of junk. All four
// are in device memory, and do not overlap.
void keep_odd(const unsigned *values, int n, unsigned *kept, unsigned *count, unsigned *scratch)
{
    if (n == 0) {
        cudaMemsetAsync(count, 0, sizeof *count);
        return;
    }
    int tiles = (n + TILE - 1) / TILE;
    // The first word counts the tickets, and the links follow.
    cudaMemsetAsync(scratch, 0, (1 + tiles) * sizeof(Link));
    pack_odd<<<tiles, THREADS>>>(values, n, kept, count, scratch, scratch + 1);
}
