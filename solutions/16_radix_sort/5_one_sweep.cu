// Lab 16: radix sort. The lesson is in README.md.

// A digit has RADIX values, and a block has one thread for each of them.
enum { DIGIT_BITS = 8, RADIX = 1 << DIGIT_BITS, THREADS = RADIX, WARPS = THREADS / 32 };
// A row is one key for each lane of a warp. A warp takes ROWS rows, end to end.
enum { ROWS = 32, TILE = THREADS * ROWS };
enum { BLOCKS_PER_SM = 4 }; // so a thread may have 64 registers
// The kernel that counts digits has at most this many blocks: an H100 has 132 SMs.
enum { COUNTING_BLOCKS = BLOCKS_PER_SM * 132, MOST_PASSES = 32 / DIGIT_BITS };
typedef unsigned short Place; // an index of the tile

__device__ unsigned digit_of(unsigned key, int pass)
{
    return key >> pass * DIGIT_BITS & (RADIX - 1);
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

// Returns the sum of `value` over the block's earlier threads.
__device__ unsigned scan_block(unsigned value)
{
    __shared__ unsigned partials[WARPS];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    unsigned sum = scan_warp(value);
    if (lane == 31)
        partials[warp] = sum;
    __syncthreads(); // each warp reads the totals that the earlier warps wrote
    for (int other = 0; other < warp; other++)
        sum += partials[other];
    return sum - value;
}

// Loads this lane's key of each of its warp's rows. The tile has `size` keys. A short tile is
// filled up with the largest key, and those extra keys stay behind all the real ones.
__device__ void load_rows(const unsigned *keys, int size, unsigned items[ROWS])
{
    int first = threadIdx.x / 32 * ROWS * 32 + threadIdx.x % 32;
    if (size == TILE) {
#pragma unroll
        for (int row = 0; row < ROWS; row++)
            items[row] = keys[first + row * 32];
    } else {
#pragma unroll
        for (int row = 0; row < ROWS; row++)
            items[row] = first + row * 32 < size ? keys[first + row * 32] : 0xffffffff;
    }
}

// Adds the number of keys with digit d in pass p to totals[p * RADIX + d], for all passes at once.
// The extra keys of a short tile count as the largest digit, whose total is never used.
__global__ void count_digits(const unsigned *keys, int n, unsigned *totals)
{
    // Column c of the bins is in bank c, and counts for pass c % MOST_PASSES. The lanes of a warp
    // take the passes in different orders, so that no two of them use one column at once.
    __shared__ unsigned bins[RADIX][32];
    int lane = threadIdx.x % 32;
    for (int digit = threadIdx.x / 32; digit < RADIX; digit += WARPS)
        bins[digit][lane] = 0;
    __syncthreads(); // threads add to bins that others cleared
    for (int start = blockIdx.x * TILE; start < n; start += gridDim.x * TILE) {
        unsigned items[ROWS];
        load_rows(keys + start, min(TILE, n - start), items);
#pragma unroll
        for (int row = 0; row < ROWS; row++)
            for (int turn = 0; turn < MOST_PASSES; turn++) {
                int column = lane ^ turn;
                atomicAdd(&bins[digit_of(items[row], column % MOST_PASSES)][column], 1);
            }
    }
    __syncthreads(); // each thread reads bins that others added to
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        unsigned total = 0;
        for (int column = pass; column < 32; column += MOST_PASSES)
            total += bins[threadIdx.x][(column + MOST_PASSES * lane) % 32];
        if (total != 0)
            atomicAdd(&totals[pass * RADIX + threadIdx.x], total);
    }
}

// A whole warp calls this for one row. `next` has the warp's next free place for each digit. Lanes
// with the same digit get places in the order of the lanes. All `masks` are 0 before and after.
__device__ unsigned take_place(unsigned digit, unsigned masks[RADIX], Place next[RADIX])
{
    unsigned own_bit = 1u << threadIdx.x % 32;
    atomicOr(&masks[digit], own_bit);
    __syncwarp(); // each lane reads the bits that its peers set
    unsigned peers = masks[digit], place = next[digit] + __popc(peers & (own_bit - 1));
    __syncwarp(); // the last peer overwrites what the others have just read
    if (peers >> threadIdx.x % 32 == 1) {
        masks[digit] = 0;
        next[digit] = place + 1;
    }
    __syncwarp(); // the next row uses what the last peer wrote
    return place;
}

// What a block needs to rank a tile. Each warp has an entry for each digit.
struct Ranking {
    unsigned tallies[WARPS][RADIX]; // first the warp's counts, and then its masks for take_place
    Place next[WARPS][RADIX];
};

// Thread d gets the number of keys with digit d in the tile.
__device__ unsigned count_tile(Ranking *ranking, const unsigned items[ROWS], int pass)
{
    unsigned *counts = ranking->tallies[threadIdx.x / 32];
    for (int digit = threadIdx.x % 32; digit < RADIX; digit += 32)
        counts[digit] = 0;
    __syncwarp(); // lanes add to counts that other lanes cleared
    // This picks the same byte as digit_of. If we called that here too, the compiler would keep
    // every row's digit for later, and run out of registers.
#pragma unroll
    for (int row = 0; row < ROWS; row++)
        atomicAdd(&counts[__byte_perm(items[row], 0, 0x4440 + pass)], 1);
    __syncthreads(); // each thread reads its digit's counts from all the warps
    unsigned total = 0;
    for (int warp = 0; warp < WARPS; warp++)
        total += ranking->tallies[warp][threadIdx.x];
    return total;
}

// Thread d shares out the places from `place` on among the warps' keys with digit d.
__device__ void share_places(Ranking *ranking, unsigned place)
{
    for (int warp = 0; warp < WARPS; warp++) {
        ranking->next[warp][threadIdx.x] = place;
        place += ranking->tallies[warp][threadIdx.x];
        ranking->tallies[warp][threadIdx.x] = 0;
    }
    __syncthreads(); // each warp reads the places and masks that all threads wrote
}

// Puts each key at its place in `staged`, which then holds the tile in the order of the digits.
__device__ void stage_rows(Ranking *ranking, const unsigned items[ROWS], int pass, unsigned *staged)
{
    int warp = threadIdx.x / 32;
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        unsigned digit = digit_of(items[row], pass);
        staged[take_place(digit, ranking->tallies[warp], ranking->next[warp])] = items[row];
    }
}

// If staged[i] has the digit d, it goes to to[i + moves[d]].
__device__ void store_tile(const unsigned *staged, int size, int pass, const int *moves,
                           unsigned *to)
{
    if (size == TILE) {
#pragma unroll
        for (int row = 0; row < ROWS; row++) {
            int i = row * THREADS + threadIdx.x;
            to[i + moves[digit_of(staged[i], pass)]] = staged[i];
        }
    } else {
        for (int i = threadIdx.x; i < size; i += THREADS)
            to[i + moves[digit_of(staged[i], pass)]] = staged[i];
    }
}

// What a tile hands on to later tiles: a status in the top two bits, and a count in the other 30.
// It starts as 0, which means that it is empty.
typedef unsigned Link;
enum : Link { HAS_TOTAL = 1u << 30, HAS_PREFIX = 1u << 31, COUNT_BITS = HAS_TOTAL - 1 };

// The status and the count arrive together or not at all, so there is nothing for a fence to order.
__device__ void publish(Link *link, Link status, unsigned count)
{
    asm volatile("st.relaxed.gpu.u32 [%0], %1;" : : "l"(link), "r"(status | count) : "memory");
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

// A pass has RADIX links for each tile, after RADIX for a tile before the first. That tile's prefix
// for digit d is the number of keys with a smaller digit. Block p writes it for pass p.
__global__ void start_links(const unsigned *totals, Link *links, int links_per_pass)
{
    unsigned smaller = scan_block(totals[blockIdx.x * RADIX + threadIdx.x]);
    links[blockIdx.x * links_per_pass + threadIdx.x] = HAS_PREFIX | smaller;
}

// Takes this tile's link for one digit. Returns where the tile's first key with that digit goes.
__device__ unsigned look_back(Link *link, unsigned total)
{
    unsigned carry = 0;
    Link word = 0;
    for (const Link *earlier = link - RADIX; !(word & HAS_PREFIX); earlier -= RADIX) {
        word = wait_for(earlier);
        carry += word & COUNT_BITS;
    }
    publish(link, HAS_PREFIX, carry + total);
    return carry;
}

__global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    scatter(const unsigned *from, int n, int pass, unsigned *to, unsigned *next_tile, Link *links)
{
    __shared__ int tile;
    if (threadIdx.x == 0)
        tile = (int)atomicAdd(next_tile, 1);
    __syncthreads(); // every thread reads the ticket that thread 0 drew

    __shared__ Ranking ranking;
    __shared__ unsigned staged[TILE];
    __shared__ int moves[RADIX];
    int digit = threadIdx.x, start = tile * TILE, size = min(TILE, n - start);
    unsigned items[ROWS];
    load_rows(from + start, size, items);
    unsigned total = count_tile(&ranking, items, pass);
    Link *link = &links[(tile + 1) * RADIX + digit];
    publish(link, HAS_TOTAL, total);
    unsigned first_place = scan_block(total);
    share_places(&ranking, first_place);
    stage_rows(&ranking, items, pass, staged);
    moves[digit] = look_back(link, total) - first_place;
    __syncthreads(); // each thread reads keys and moves that other warps wrote
    store_tile(staged, size, pass, moves, to);
}

// Copies the n keys to `sorted`, in the order of their lowest `bits` bits. Keys that are equal in
// those bits keep their order. n is below 2^30, and `bits` is 8, 16, 24 or 32. `scratch` is
// 4n + 16384 words of junk. All three arrays are in device memory, and do not overlap.
void radix_sort(const unsigned *keys, int n, int bits, unsigned *sorted, unsigned *scratch)
{
    if (n == 0)
        return;
    int tiles = (n + TILE - 1) / TILE, passes = bits / DIGIT_BITS;
    int links_per_pass = (tiles + 1) * RADIX;
    // The scratch holds a ticket counter for each pass, the totals, the links and the spare keys.
    // Each part starts at a multiple of RADIX words, so that a warp's accesses fill whole sectors.
    unsigned *tickets = scratch, *totals = tickets + RADIX;
    Link *links = totals + MOST_PASSES * RADIX;
    unsigned *spare = links + passes * links_per_pass;
    cudaMemsetAsync(scratch, 0, (spare - scratch) * sizeof *scratch);
    int blocks = tiles < COUNTING_BLOCKS ? tiles : COUNTING_BLOCKS;
    count_digits<<<blocks, THREADS>>>(keys, n, totals);
    start_links<<<passes, THREADS>>>(totals, links, links_per_pass);

    const unsigned *from = keys;
    for (int pass = 0; pass < passes; pass++) {
        unsigned *to = (passes - pass) % 2 == 1 ? sorted : spare; // the last is `sorted`
        scatter<<<tiles, THREADS>>>(from, n, pass, to, &tickets[pass],
                                    &links[pass * links_per_pass]);
        from = to;
    }
}
