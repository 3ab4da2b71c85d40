/* The race check's listener. It finds the cells of each access, and settles the commonest cases on
 * the spot: a word that nothing has touched since the last barrier, or only this thread has. */
#include "checks/races.h"

#include <stdlib.h>

static void launch_begin(void *self, const SimLaunchInfo *launch)
{
    Races *races = self;
    races->order.launch = launch;
    races->last_barrier = races->last_fence = races->last_exchange = NULL;
    history_init(&races->global, &races->spilled_bytes);
}

static void launch_end(void *self, const SimWork *work)
{
    (void)work;
    Races *races = self;
    while (races->touched.count) {
        ObjectShadow *shadow = &races->objects.items[races->touched.items[--races->touched.count]];
        sparse_free(shadow->pages, shadow->bytes);
        shadow->pages = NULL;
    }
    while (races->shared.count) {
        SharedShadow *shadow = races->shared.items[--races->shared.count];
        history_free(&shadow->history);
        free(shadow->pages);
        free(shadow);
    }
    history_free(&races->global);
    order_end_launch(&races->order);
    map_free(&races->signals);
    arena_free(&races->signal_arena);
}

static void block_begin(void *self, const SimBlock *block)
{
    Races *races = self;
    order_begin_block(&races->order, block);
    if (block->slot < races->shared.count)
        return;
    SharedShadow *shadow = xmalloc(sizeof *shadow);
    history_init(&shadow->history, &races->spilled_bytes);
    shadow->pages =
        xcalloc(races->order.launch->shared_bytes / PAGE_BYTES + 1, sizeof(ShadowCell *));
    LIST_PUSH(races->shared, shadow);
}

static void block_end(void *self, const SimBlock *block)
{
    Races *races = self;
    order_end_block(&races->order, block);
    history_forget(&races->shared.items[block->slot]->history);
}

static ShadowCell **pages_of(Races *races, const SimObject *object)
{
    while (races->objects.count <= object->id)
        LIST_PUSH(races->objects, (ObjectShadow){0});
    ObjectShadow *shadow = &races->objects.items[object->id];
    if (!shadow->pages) {
        shadow->bytes = (object->size / PAGE_BYTES + 1) * sizeof(ShadowCell *);
        shadow->pages = xchecked(sparse_alloc(shadow->bytes));
        LIST_PUSH(races->touched, object->id);
    }
    return shadow->pages;
}

static inline ShadowCell *cell_at(History *history, ShadowCell **pages, uint64_t offset)
{
    ShadowCell **page = &pages[offset / PAGE_BYTES];
    if (!*page)
        *page = history_new_page(history);
    return &(*page)[offset / CELL_BYTES % PAGE_CELLS];
}

static void visit_bytes(Visit *visit, ShadowCell *cell, unsigned size)
{
    ShadowCell *bytes = cell_split(visit->history, cell);
    for (unsigned i = 0; i < size; i++, visit->offset++)
        visit_cell(visit, &bytes[visit->offset % CELL_BYTES]);
    cell_mend(visit->history, cell);
}

static void visit_lane(Visit *visit, ShadowCell **pages, unsigned lane)
{
    const SimAccess *access = visit->access;
    unsigned size = access->operation->size;
    visit->lane = lane;
    for (unsigned skip = 0; skip < size; skip += CELL_BYTES) {
        visit->offset = access->offsets[lane] + skip;
        ShadowCell *cell = cell_at(visit->history, pages, access->base + visit->offset);
        if (size >= CELL_BYTES && cell_is_dead(visit->history, cell))
            *cell = (ShadowCell){.first = {visit->number, 1U << lane}};
        else if (size < CELL_BYTES || cell_is_split(visit->history, cell))
            visit_bytes(visit, cell, size < CELL_BYTES ? size : CELL_BYTES);
        else
            visit_cell(visit, cell);
    }
}

/* Whether a plain access may simply take the place of the only record, which is its own lane's. */
static bool replaces(const Visit *visit, AccessRecord record)
{
    const Moment *earlier = moment_of(visit->history, record);
    return level_between(earlier->stamp, visit->moment.stamp) == LEVEL_LANES &&
           (visit->moment.kind == SIM_WRITE || earlier->kind == SIM_READ);
}

/* Where only barriers order anything, a plain read of a word that has only been read needs no
 * comparing. It keeps the first reader as its witness, and takes the place of the second. */
static bool joins_readers(const Visit *visit, ShadowCell *cell, uint32_t bit)
{
    const Moment *first = moment_of(visit->history, cell->first), *now = &visit->moment;
    if (first->kind != SIM_READ)
        return false;
    AccessRecord *last = cell->second.moment ? &cell->second : &cell->first;
    if (last->moment == visit->number) {
        last->lanes |= bit;
        return true;
    }
    FindingLevel needed = visit->history == &visit->races->global ? LEVEL_BLOCKS : LEVEL_WARPS;
    const Moment *other = moment_of(visit->history, *last);
    if (visit->races->order.launch->can_hand_off ||
        level_between(first->stamp, now->stamp) < needed || first->strength != SIM_PLAIN ||
        other->kind != SIM_READ || other->site != now->site || other->strength != SIM_PLAIN)
        return false;
    cell->second = (AccessRecord){visit->number, bit};
    return true;
}

static void visit_words(Visit *visit, ShadowCell **pages)
{
    const SimAccess *access = visit->access;
    const uint32_t base = visit->history->base, number = visit->number;
    uint32_t replaceable = number;
    for (uint32_t left = access->by.lanes; left;) {
        unsigned lane = sim_take_lane(&left, access->descending);
        ShadowCell *cell = cell_at(visit->history, pages, access->base + access->offsets[lane]);
        bool only_mine = cell->first.lanes == 1U << lane && !cell->second.moment;
        if (cell->first.moment < base) {
            *cell = (ShadowCell){.first = {number, 1U << lane}};
        } else if (only_mine &&
                   (cell->first.moment == replaceable || replaces(visit, cell->first))) {
            replaceable = cell->first.moment;
            cell->first.moment = number;
        } else if (visit->moment.kind != SIM_READ || !cell_is_plain(cell) ||
                   !joins_readers(visit, cell, 1U << lane)) {
            visit_lane(visit, pages, lane);
        }
    }
}

/* A release ends the warp's time, and each lane may acquire from the one before it. */
static void visit_in_turn(Visit *visit, ShadowCell **pages)
{
    const SimAccess *access = visit->access;
    Order *order = &visit->races->order;
    bool hands_off = handoff_involves(order, access);
    for (uint32_t left = access->by.lanes; left;) {
        unsigned lane = sim_take_lane(&left, access->descending);
        if (hands_off)
            handoff_read(order, access, lane);
        visit_lane(visit, pages, lane);
        if (hands_off)
            handoff_write(order, access, lane);
    }
}

static void access(void *self, const SimAccess *access)
{
    Races *races = self;
    const SimOperation *operation = access->operation;
    if (operation->excused)
        return;
    uint32_t slot = access->by.block->slot;
    BlockOrder *block = races->order.blocks.items[slot];
    bool shared = access->object->space == SIM_SPACE_SHARED,
         plain = operation->strength == SIM_PLAIN;
    Visit visit = {
        .races = races,
        .access = access,
        .block = block,
        .history = shared ? &races->shared.items[slot]->history : &races->global,
        .moment = {{block->number, block->warps[access->by.warp].time, access->by.warp},
                   access->by.site,
                   (uint8_t)operation->kind,
                   (uint8_t)operation->strength,
                   (uint8_t)operation->size,
                   operation->scope,
                   access->polls,
                   operation->seeds,
                   operation->kind == SIM_UPDATE && !access->changed,
                   (uint32_t)races->signal_clock},
    };
    visit.number = history_moment(visit.history, &visit.moment);
    ShadowCell **pages =
        shared ? races->shared.items[slot]->pages : pages_of(races, access->object);
    if (plain && operation->size == CELL_BYTES && !handoff_involves(&races->order, access))
        visit_words(&visit, pages);
    else
        visit_in_turn(&visit, pages);
    if (plain)
        block->warps[access->by.warp].accessed = visit.moment.stamp.time + 1;
    else
        signals_note_access(races, access, visit.moment.stamp);
}

static void barrier(void *self, const SimBarrier *barrier)
{
    Races *races = self;
    order_barrier(&races->order, barrier->block);
    history_forget(&races->shared.items[barrier->block->slot]->history);
    if (barrier->party_count)
        races->last_barrier = barrier->parties[0].site;
}

static void partial_arrive(void *self, const SimThreads *threads, unsigned barrier)
{
    order_partial_arrive(&((Races *)self)->order, threads, barrier);
}

static void partial_leave(void *self, const SimThreads *threads, unsigned barrier)
{
    order_partial_leave(&((Races *)self)->order, threads, barrier);
}

static void partial_reset(void *self, const SimBlock *block, unsigned barrier)
{
    order_partial_reset(&((Races *)self)->order, block, barrier);
}

static void warp_sync(void *self, const SimThreads *threads, bool whole)
{
    order_warp_sync(&((Races *)self)->order, threads, whole);
}

static void exchange(void *self, const SimThreads *threads)
{
    ((Races *)self)->last_exchange = threads->site;
}

static void fence(void *self, const SimFence *fence)
{
    Races *races = self;
    order_fence(&races->order, fence);
    signals_note_fence(races, fence);
    races->last_fence = fence->by.site;
}

static void destroy(void *self)
{
    Races *races = self;
    free(races->objects.items);
    free(races->touched.items);
    free(races->shared.items);
    map_free(&races->explained);
    map_free(&races->latest);
}

const Check race_check = {sizeof(Races),
                          {.launch_begin = launch_begin,
                           .launch_end = launch_end,
                           .block_begin = block_begin,
                           .block_end = block_end,
                           .access = access,
                           .barrier = barrier,
                           .partial_arrive = partial_arrive,
                           .partial_leave = partial_leave,
                           .partial_reset = partial_reset,
                           .warp_sync = warp_sync,
                           .exchange = exchange,
                           .fence = fence},
                          destroy};
