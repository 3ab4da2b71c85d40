// Litmus tests (see litmus.cuh) for what whole programs bring: asynchronous copies and barriers,
// compare-and-swap loops, locks that every thread takes, and structs that are partly filled.
#include <new> // which CUDA 12.0's <cuda/barrier> needs, and does not include

#include <assert.h>
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda/barrier>
#include <cuda_bf16.h>
#include <cuda_pipeline.h>

#include "litmus.cuh"

typedef cuda::barrier<cuda::thread_scope_block> BlockBarrier;

// clang refuses a __shared__ variable that has a constructor.
__device__ BlockBarrier &shared_barrier(void)
{
    __shared__ __align__(8) char storage[sizeof(BlockBarrier)];
    return *(BlockBarrier *)storage;
}

LITMUS(copy_in_a_later_group, 1, 32, "uninitialized error", "asynchronous copy")
{
    __shared__ int tiles[2][32];
    data[T] = T;
    for (int i = 0; i < 2; i++) {
        __pipeline_memcpy_async(&tiles[i][T], data + T, sizeof(int));
        __pipeline_commit();
    }
    __pipeline_wait_prior(1);
    assert(tiles[bad][T] == T); // fault
}

LITMUS(copy_awaited_after_the_barrier, 1, 64, "race error warps", "tile[")
{
    __shared__ int tile[64];
    __pipeline_memcpy_async(tile + T, data + T, sizeof(int)); // fault
    __pipeline_commit();
    __syncthreads();
    __pipeline_wait_prior(0);
    if (!bad)
        __syncthreads();
    out[T] = tile[63 - T]; // fault
}

LITMUS(copy_over_a_tile_in_use, 1, 64, "race error warps", "tile[")
{
    __shared__ int tile[64];
    tile[T] = T;
    __syncthreads();
    out[T] = tile[63 - T]; // fault
    if (!bad)
        __syncthreads();
    __pipeline_memcpy_async(tile + T, data + T, sizeof(int)); // fault
    __pipeline_commit();
    __syncthreads();
    __pipeline_wait_prior(0);
}

LITMUS(copy_that_fills_with_zeroes, 1, 1, "out-of-bounds error", "data[8192]")
{
    __shared__ int2 pair;
    data[WORDS - 2] = 7;
    data[WORDS - 1] = 8;
    __pipeline_memcpy_async(&pair, data + WORDS - (bad ? 0 : 2), sizeof pair, 4); // fault
    __pipeline_commit();
    __pipeline_wait_prior(0);
    assert(bad || (pair.x == 7 && pair.y == 0));
}

LITMUS(copy_tied_to_a_barrier, 1, 64, "uninitialized error", "asynchronous copy")
{
    BlockBarrier &barrier = shared_barrier();
    __shared__ int tile[64];
    if (T == 0)
        init(&barrier, 64);
    data[T] = T;
    __syncthreads();
    cuda::memcpy_async(tile + T, data + T, sizeof(int), barrier);
    if (bad)
        __syncthreads();
    else
        barrier.arrive_and_wait();
    assert(tile[63 - T] == 63 - T); // fault
}

// The lanes that have no element of their own repeat the last one's copy.
LITMUS(copy_by_a_larger_group, 1, 64, "race error warps", "tiles[")
{
    __shared__ int tiles[2][5];
    auto warp = cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block());
    data[T] = T;
    __syncthreads();
    int *own = tiles[bad ? 0 : T / 32];
    cooperative_groups::memcpy_async(warp, own, data + T / 32 * 8, sizeof tiles[0]); // fault
    cooperative_groups::wait(warp);
    assert(bad || own[4] == T / 32 * 8 + 4);
}

LITMUS(arrival_without_a_wait, 1, 96, "race error warps", "tile[")
{
    BlockBarrier &barrier = shared_barrier();
    __shared__ int tile[64];
    if (T == 0)
        init(&barrier, 96);
    __syncthreads();
    if (T >= 64)
        barrier.arrive_and_drop();
    for (int round = 0; round < 3 && T < 64; round++) {
        tile[T] = round; // fault
        BlockBarrier::arrival_token token = barrier.arrive();
        if (bad)
            out[T] = tile[63 - T]; // fault
        barrier.wait(static_cast<BlockBarrier::arrival_token &&>(token));
        assert(tile[63 - T] == round);
        barrier.arrive_and_wait();
    }
}

// Before sm_90, the toolkit makes this atomicAdd from a plain read and a compare-and-swap loop.
LITMUS(atomic_that_the_toolkit_emulates, 2, 32, "race error blocks", "only against other atomic")
{
    atomicAdd((__nv_bfloat16 *)data, __float2bfloat16(1)); // fault
    if (bad)
        out[B * 32 + T] = data[0]; // fault
}

LITMUS(unfenced_lock_for_every_thread, 2, 64, "race error blocks missing-release",
       "Put a __threadfence() between the first access")
{
    while (atomicCAS(flag, 0, 1))
        continue;
    __threadfence();
    data[0]++; // fault
    if (!bad)
        __threadfence();
    atomicExch(flag, 0);
}

LITMUS(atomic_that_only_finds_the_slot, 2, 64, "race error blocks", "may run in any order")
{
    int slot = T;
    while (atomicCAS(flag + slot, 0, T + 1) % (T + 1))
        slot++;
    if (bad)
        data[slot]++; // fault
    else
        atomicAdd(data + slot, 1);
}

LITMUS(lanes_that_share_a_counter, 1, 32, "race error lanes", "no barrier can help")
{
    data[bad ? 0 : T] += T + 1; // fault
}

typedef struct {
    int id;
    unsigned low : 3, high : 14;
    union {
        int small;
        double large;
    } value;
    unsigned char name[8];
} Record;

LITMUS(struct_that_is_part_full, 1, 32, "uninitialized error", "record.id")
{
    Record record;
    if (!bad)
        record.id = T;
    record.low = record.high = 1;
    record.value.small = T;
    record.name[0] = 0;
    ((Record *)out)[T] = record; // fault
}

LITMUS(unused_part_that_is_used_later, 1, 1, "uninitialized error", "decides a branch")
{
    __shared__ Record copy;
    Record record;
    record.id = record.low = record.high = record.value.small = record.name[0] = 1;
    copy = record;
    if (copy.name[bad]) // fault
        out[0] = 1;
}

typedef struct {
    int key;
    double value;
} Padded;

LITMUS(padding_in_raw_bytes, 1, 32, "uninitialized error", "raw[")
{
    __shared__ __align__(8) char raw[32 * sizeof(Padded)];
    Padded *items = (Padded *)raw;
    items[T].key = T;
    items[T].value = T;
    ((Padded *)out)[T] = items[T];
    if (bad)
        out[1024 + T] = (&items[T].key)[1]; // fault
}
