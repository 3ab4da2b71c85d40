/** @file
 * The counters that stage budgets are written in.
 */
#ifndef SYNCLAB_CHECKS_COST_COSTS_H
#define SYNCLAB_CHECKS_COST_COSTS_H

#include <stdint.h>

/** Bytes, counted for each thread. An atomic counts as both a read and a write. */
typedef struct {
    uint64_t read, written;
} Traffic;

typedef struct {
    uint64_t launches, cooperative_launches;
    uint64_t kernels;         ///< a hash of the names of those launched, in order
    uint64_t blocks, threads; ///< over all launches
    uint64_t instructions;    ///< that warps ran
    uint64_t parallel_steps;  ///< rounds of the lockstep schedule; 0 under the others
    uint64_t barriers;        ///< the most `__syncthreads()` that any one block passed
    /** Likewise, with the waits that all its warps make straight after arriving at an mbarrier. */
    uint64_t block_waits;
    /** The global and shared accesses of each launch's busiest thread, summed. Polls are free. */
    uint64_t thread_accesses;
    uint64_t warp_exchanges; ///< shuffles and `redux` instructions, counted for each warp
    uint64_t votes;          ///< votes and matches, likewise
    uint64_t global_atomics; ///< read-modify-writes, counted for each thread
    uint64_t shared_atomics; ///< likewise
    uint64_t lone_requests;  ///< accesses to shared memory that only one lane of a warp makes
    uint64_t locks;          ///< times that a block set a word on which it had waited
    uint64_t block_read; ///< the most bytes of global memory that any one block read, polls apart
    /** The most `block_waits` of one block before which, since the one before, it did not both
     * write shared memory and read at least as much. With double buffering it does both at once. */
    uint64_t one_sided_barriers;
    uint64_t async_bytes; ///< that asynchronous copies read
    /** Bytes of such copies that a warp waits for with no read of shared memory since their start.
     * A warp that has yet to make its first such read has nothing else to do, and is left out. */
    uint64_t stalled_async_bytes;
    Traffic global, shared;
    /** The part of `global` in managed or pinned memory. A word that atomics update counts once
     * in each launch. */
    Traffic host;
    const char *library_header; ///< the first `cub/` or `thrust/` header whose code a kernel holds
} Costs;

#endif
