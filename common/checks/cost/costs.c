/* Counts what a program spends, for the budgets of stages. */
#include <stdlib.h>
#include <string.h>

#include "checks/check.h"
#include "util/map.h"

/* Accesses that all of a warp's lanes made are counted once, and the rest for each lane. */
typedef struct {
    uint32_t together, apart[SIM_LANES];
    /* Bytes of its asynchronous copies that have not ended: all, and those that are newer than its
     * last read of shared memory. */
    uint64_t copying, newly_copying;
    /* Those newer ones that an mbarrier's phase has ended, and that it has yet to wait for. */
    uint64_t newly_copied;
    /* The mbarrier where it arrived last, unless it has used shared memory since. */
    const uint8_t *arrived_at;
    bool has_read, has_stopped;
} WarpCount;

typedef struct {
    uint64_t barriers, waits, one_sided_barriers, read;
    Traffic phase;         /* in shared memory, since the last barrier */
    const uint8_t *polled; /* the word that one of its threads last waited on */
    WarpCount warps[];
} BlockCount;

typedef struct Counter {
    Reporter *reporter;
    struct Counter *whole; /* of a worker's counter, the one that it is added to */
    Costs costs;
    LIST(Traffic) objects;
    LIST(BlockCount *) blocks;
    uint64_t busiest; /* thread of this launch */
    Map host_words;   /* that this launch's atomics have updated in host memory, to their sizes */
} Counter;

static size_t block_size(const Counter *counter)
{
    return sizeof(BlockCount) + counter->reporter->launch->warps * sizeof(WarpCount);
}

static void launch_begin(void *self, const SimLaunchInfo *launch)
{
    Counter *counter = self;
    counter->busiest = 0;
    counter->costs.launches++;
    counter->costs.cooperative_launches += launch->launch.cooperative;
    counter->costs.blocks += launch->blocks;
    counter->costs.threads += launch->blocks * launch->threads;
    const char *name = launch->function->source_name;
    counter->costs.kernels = hash_bytes(counter->costs.kernels, name, strlen(name));
    if (!counter->costs.library_header)
        counter->costs.library_header = launch->library_header;
}

static void free_blocks(Counter *counter)
{
    while (counter->blocks.count)
        free(counter->blocks.items[--counter->blocks.count]);
}

/* However often a launch updates a word, that word takes one value to or from the host. */
static void count_host_words(Counter *counter)
{
    for (size_t i = 0; i < counter->host_words.capacity; i++) {
        counter->costs.host.read += counter->host_words.entries[i].value;
        counter->costs.host.written += counter->host_words.entries[i].value;
    }
    map_free(&counter->host_words);
}

static void launch_end(void *self, const SimWork *work)
{
    Counter *counter = self;
    counter->costs.instructions += work->instructions;
    counter->costs.parallel_steps += work->rounds;
    counter->costs.thread_accesses += counter->busiest;
    count_host_words(counter);
    free_blocks(counter);
}

static void block_begin(void *self, const SimBlock *block)
{
    Counter *counter = self;
    if (block->slot == counter->blocks.count)
        LIST_PUSH(counter->blocks, xcalloc_unshared(block_size(counter)));
    memset(counter->blocks.items[block->slot], 0, block_size(counter));
}

static void keep_larger(uint64_t *most, uint64_t value)
{
    *most = value > *most ? value : *most;
}

static void block_end(void *self, const SimBlock *block)
{
    Counter *counter = self;
    const BlockCount *count = counter->blocks.items[block->slot];
    keep_larger(&counter->costs.block_read, count->read);
    keep_larger(&counter->costs.barriers, count->barriers);
    keep_larger(&counter->costs.block_waits, count->waits);
    keep_larger(&counter->costs.one_sided_barriers, count->one_sided_barriers);
    for (unsigned i = 0; i < counter->reporter->launch->warps; i++) {
        uint32_t most = 0;
        for (unsigned lane = 0; lane < SIM_LANES; lane++)
            most = count->warps[i].apart[lane] > most ? count->warps[i].apart[lane] : most;
        keep_larger(&counter->busiest, (uint64_t)most + count->warps[i].together);
    }
}

static void add_traffic(Traffic *traffic, Traffic moved)
{
    traffic->read += moved.read;
    traffic->written += moved.written;
}

static Traffic *object_traffic(Counter *counter, size_t id)
{
    while (counter->objects.count <= id)
        LIST_PUSH(counter->objects, (Traffic){0});
    return &counter->objects.items[id];
}

/* Copies end oldest first, so the new ones are the last to go. */
static void end_copy(Costs *costs, WarpCount *warp, uint64_t bytes, bool awaited)
{
    warp->copying -= bytes;
    if (warp->newly_copying <= warp->copying)
        return;
    if (warp->has_read)
        *(awaited ? &costs->stalled_async_bytes : &warp->newly_copied) +=
            warp->newly_copying - warp->copying;
    warp->newly_copying = warp->copying;
}

static void end_phase(BlockCount *block)
{
    block->waits++;
    block->one_sided_barriers += !block->phase.written || block->phase.read < block->phase.written;
    block->phase = (Traffic){0};
}

static const uint8_t *first_word(const SimAccess *access)
{
    return access->data + access->offsets[sim_first_lane(access->by.lanes)];
}

/* A warp waits at an mbarrier straight after it arrives there. If all the block's warps do so, the
 * mbarrier stops the block just as `__syncthreads()` does. */
static void stop_at_mbarrier(Counter *counter, BlockCount *block, WarpCount *warp)
{
    WarpCount *end = block->warps + counter->reporter->launch->warps;
    counter->costs.stalled_async_bytes += warp->newly_copied;
    warp->newly_copied = 0;
    for (const WarpCount *other = block->warps; other < end; other++)
        if (other->arrived_at != warp->arrived_at || other->has_stopped)
            return;
    for (WarpCount *other = block->warps; other < end; other++)
        other->has_stopped = true;
    end_phase(block);
}

static void follow_shared(Counter *counter, BlockCount *block, const SimAccess *access,
                          Traffic moved)
{
    const SimOperation *operation = access->operation;
    WarpCount *warp = &block->warps[access->by.warp];
    if (access->ends_copy) {
        end_copy(&counter->costs, warp, moved.written, access->awaited);
    } else if (operation->strength != SIM_ATOMIC) {
        add_traffic(&block->phase, moved);
        warp->arrived_at = NULL;
        if (operation->asynchronous) {
            warp->copying += moved.written;
            warp->newly_copying += moved.written;
        } else if (moved.read) {
            warp->has_read = true;
            warp->newly_copying = warp->newly_copied = 0;
        }
    } else if (operation->arrives && access->changed) {
        warp->arrived_at = first_word(access);
        warp->has_stopped = false;
    } else if (operation->kind == SIM_READ && warp->arrived_at == first_word(access)) {
        stop_at_mbarrier(counter, block, warp);
    }
}

static void follow_host(Counter *counter, const SimAccess *access, Traffic moved)
{
    if (access->operation->kind != SIM_UPDATE) {
        add_traffic(&counter->costs.host, moved);
        return;
    }
    FOR_LANES (lane, access->by.lanes)
        map_set(&counter->host_words, access->object->address + access->offsets[lane],
                access->operation->size);
}

/* A block that waits on a word, and then sets that word, has taken a lock and given it back. A
 * compare-and-swap loop sets its word only by the swap. */
static void count_locks(Counter *counter, const SimAccess *access)
{
    BlockCount *block = counter->blocks.items[access->by.block->slot];
    const uint8_t *word = first_word(access);
    if (access->polls)
        block->polled = word;
    else if (word == block->polled && access->changed && !access->operation->compares)
        counter->costs.locks++;
}

/* A `-G` build keeps some temporary constants in global memory, under names with a dollar sign. */
static bool is_compilers_constant(const SimObject *object)
{
    return object->space == SIM_SPACE_GLOBAL && object->variable &&
           strchr(object->variable->name, '$');
}

static void access(void *self, const SimAccess *access)
{
    Counter *counter = self;
    const SimObject *object = access->object;
    if (access->operation->kind == SIM_READ && is_compilers_constant(object))
        return;
    bool shared = object->space == SIM_SPACE_SHARED;
    Traffic moved = traffic_of(access);
    add_traffic(shared ? &counter->costs.shared : &counter->costs.global, moved);
    BlockCount *block = counter->blocks.items[access->by.block->slot];
    if (shared) {
        follow_shared(counter, block, access, moved);
    } else {
        add_traffic(object_traffic(counter, object->id), moved);
        counter->costs.async_bytes += access->operation->asynchronous ? moved.read : 0;
        if (object->host_visible)
            follow_host(counter, access, moved);
    }
    if (access->operation->kind == SIM_UPDATE)
        *(shared ? &counter->costs.shared_atomics : &counter->costs.global_atomics) +=
            sim_count_lanes(access->by.lanes);
    if (access->operation->strength != SIM_PLAIN)
        count_locks(counter, access);
    if (access->polls && access->operation->strength != SIM_PLAIN && !access->changed)
        return;
    if (!shared && access->operation->kind != SIM_WRITE)
        block->read += (uint64_t)sim_count_lanes(access->by.lanes) * access->operation->size;
    counter->costs.lone_requests +=
        shared && !(access->by.lanes & (access->by.lanes - 1)) && !access->ends_copy;
    WarpCount *warp = &block->warps[access->by.warp];
    warp->together += access->by.lanes == UINT32_MAX;
    FOR_LANES (lane, access->by.lanes == UINT32_MAX ? 0 : access->by.lanes)
        warp->apart[lane]++;
}

static void partial_reset(void *self, const SimBlock *block, unsigned barrier)
{
    (void)barrier;
    BlockCount *count = ((Counter *)self)->blocks.items[block->slot];
    count->barriers++;
    end_phase(count);
}

static void barrier(void *self, const SimBarrier *barrier)
{
    partial_reset(self, barrier->block, 0);
}

static void exchange(void *self, const SimThreads *threads)
{
    (void)threads;
    ((Counter *)self)->costs.warp_exchanges++;
}

static void vote(void *self, const SimThreads *threads)
{
    (void)threads;
    ((Counter *)self)->costs.votes++;
}

static void destroy(void *self)
{
    Counter *counter = self;
    free(counter->objects.items);
    free(counter->blocks.items);
    map_free(&counter->host_words);
}

/* A worker's attempt that is kept has only these counts. */
static void add_counts(Counter *whole, const Counter *part)
{
    keep_larger(&whole->busiest, part->busiest);
    keep_larger(&whole->costs.barriers, part->costs.barriers);
    keep_larger(&whole->costs.block_read, part->costs.block_read);
    keep_larger(&whole->costs.block_waits, part->costs.block_waits);
    keep_larger(&whole->costs.one_sided_barriers, part->costs.one_sided_barriers);
    whole->costs.async_bytes += part->costs.async_bytes;
    whole->costs.stalled_async_bytes += part->costs.stalled_async_bytes;
    whole->costs.warp_exchanges += part->costs.warp_exchanges;
    whole->costs.locks += part->costs.locks;
    whole->costs.lone_requests += part->costs.lone_requests;
    whole->costs.votes += part->costs.votes;
    whole->costs.global_atomics += part->costs.global_atomics;
    whole->costs.shared_atomics += part->costs.shared_atomics;
    add_traffic(&whole->costs.global, part->costs.global);
    add_traffic(&whole->costs.host, part->costs.host);
    add_traffic(&whole->costs.shared, part->costs.shared);
    for (size_t id = 0; id < part->objects.count; id++)
        add_traffic(object_traffic(whole, id), part->objects.items[id]);
    const Map *words = &part->host_words;
    for (size_t i = 0; i < words->capacity; i++)
        if (words->entries[i].value)
            map_set(&whole->host_words, words->entries[i].key, words->entries[i].value);
}

static void join(void *self, bool kept)
{
    Counter *part = self;
    if (kept)
        add_counts(part->whole, part);
    free_blocks(part);
    destroy(part);
    free(part);
}

static bool fork_counter(void *self, SimDevice *worker)
{
    static const SimListener listener = {.block_begin = block_begin,
                                         .block_end = block_end,
                                         .access = access,
                                         .barrier = barrier,
                                         .exchange = exchange,
                                         .vote = vote,
                                         .join = join};
    Counter *whole = self, *part = xcalloc_unshared(sizeof *part);
    *part = (Counter){whole->reporter, whole};
    sim_listen(worker, &listener, part);
    return true;
}

Costs *costs_of(void *self)
{
    return &((Counter *)self)->costs;
}

Traffic costs_traffic(const void *self, const SimObject *object)
{
    const Counter *counter = self;
    return object->id < counter->objects.count ? counter->objects.items[object->id] : (Traffic){0};
}

void costs_reset(void *self)
{
    Counter *counter = self;
    counter->costs = (Costs){0};
    counter->objects.count = 0;
}

const Check cost_check = {sizeof(Counter),
                          {.launch_begin = launch_begin,
                           .launch_end = launch_end,
                           .block_begin = block_begin,
                           .block_end = block_end,
                           .access = access,
                           .barrier = barrier,
                           .partial_reset = partial_reset,
                           .exchange = exchange,
                           .vote = vote,
                           .fork = fork_counter},
                          destroy};
