/* What atomic and volatile accesses carry from one thread to another.
 *
 * An address carries two things: to any block, what was released to it at device scope, and to each
 * block, what that block released to it at any scope. A read-modify-write adds to both, which
 * continues a release sequence; any other write starts afresh. */
#include <stdlib.h>

#include "checks/order.h"

static Carrier *carrier_find(const Carriers *carriers, uint64_t address)
{
    uint64_t at = map_get(&carriers->by_address, address);
    return at ? &carriers->all.items[at - 1] : NULL;
}

static Carrier *carrier_at(Carriers *carriers, uint64_t address)
{
    if (!map_get(&carriers->by_address, address)) {
        LIST_PUSH(carriers->all, (Carrier){0});
        map_set(&carriers->by_address, address, carriers->all.count);
        return &carriers->all.items[carriers->all.count - 1];
    }
    return carrier_find(carriers, address);
}

void carriers_free(KnowledgePool *pool, Carriers *carriers)
{
    for (size_t i = 0; i < carriers->all.count; i++)
        knowledge_drop(pool, &carriers->all.items[i].carried);
    free(carriers->all.items);
    map_free(&carriers->by_address);
}

bool handoff_involves(const Order *order, const SimAccess *access)
{
    const SimOperation *operation = access->operation;
    if (!order->launch->can_hand_off)
        return false;
    return operation->strength != SIM_PLAIN ||
           (operation->kind == SIM_WRITE && map_get(&order->flag_objects, access->object->id));
}

/* The two carriers of one lane's address, either of which may be missing. */
typedef struct {
    BlockOrder *block;
    uint64_t address;
    Carrier *wide, *narrow;
} Ends;

static Ends find_ends(Order *order, const SimAccess *access, unsigned lane)
{
    Ends ends = {.block = order->blocks.items[access->by.block->slot],
                 .address = access->object->address + access->offsets[lane]};
    ends.wide = carrier_find(&order->carriers, ends.address);
    ends.narrow = carrier_find(&ends.block->carriers, ends.address);
    if (ends.narrow && ends.wide && ends.narrow->sequence != ends.wide->sequence) {
        knowledge_drop(&order->pool, &ends.narrow->carried); /* another block has stored since */
        ends.narrow->sequence = ends.wide->sequence;
    }
    return ends;
}

/* The key of what one thread has done at one address. */
static uint64_t own_key(const SimAccess *access, unsigned lane, Ends ends, SimScope scope)
{
    return hash_mix(ends.address, thread_key(0, access->by.warp, lane) * SCOPES + scope);
}

/* An acquire operation also takes what its thread's earlier reads of the address found there. */
void handoff_read(Order *order, const SimAccess *access, unsigned lane)
{
    const SimOperation *operation = access->operation;
    if (!operation->observes)
        return;
    Ends ends = find_ends(order, access, lane);
    Knowledge *narrow = ends.narrow ? ends.narrow->carried : NULL;
    Knowledge *wide = ends.wide && operation->scope == SIM_SCOPE_DEVICE ? ends.wide->carried : NULL;
    uint64_t key = own_key(access, lane, ends, operation->scope);
    if (!narrow && !wide && !carrier_find(&ends.block->reads, key))
        return;
    Knowledge **found = &carrier_at(&ends.block->reads, key)->carried;
    knowledge_join(&order->pool, found, narrow);
    knowledge_join(&order->pool, found, wide);
    Holdings *own = order_holdings(ends.block, access->by.warp, lane);
    knowledge_join(&order->pool,
                   operation->acquires ? &own->known : &own->pending[SIM_SCOPE_DEVICE], *found);
    if (!operation->acquires)
        knowledge_join(&order->pool, &own->pending[SIM_SCOPE_BLOCK], narrow);
}

/* What a strong write publishes at one scope: what its thread has put behind a fence, and what that
 * thread has released to this address, now or before. */
static Knowledge *published(Order *order, const SimAccess *access, unsigned lane, Ends ends,
                            SimScope scope)
{
    BlockOrder *block = ends.block;
    unsigned warp = access->by.warp;
    uint64_t thread = thread_key(block->number, warp, lane);
    uint64_t key = own_key(access, lane, ends, scope);
    Knowledge *map = NULL;
    if (access->operation->releases) {
        Knowledge **release = &carrier_at(&block->releases, key)->carried;
        order_snapshot(order, block, warp, lane, release);
        knowledge_add(&order->pool, release, thread, order_tick(block, warp));
    }
    const Carrier *release = carrier_find(&block->releases, key);
    if (release)
        knowledge_join(&order->pool, &map, release->carried);
    knowledge_join(&order->pool, &map, block->common.released[scope]);
    if (block->warps[warp].lanes) {
        const Holdings *own = &block->warps[warp].lanes[lane];
        knowledge_join(&order->pool, &map, own->released[scope]);
        knowledge_add(&order->pool, &map, thread, own->fenced[scope]);
    }
    return map;
}

static void publish(Order *order, const SimAccess *access, unsigned lane, Ends ends)
{
    Knowledge *map = published(order, access, lane, ends, SIM_SCOPE_BLOCK);
    if (!map)
        return;
    Carrier *narrow = carrier_at(&ends.block->carriers, ends.address);
    knowledge_join(&order->pool, &narrow->carried, map);
    knowledge_drop(&order->pool, &map);
    map_set(&order->flag_objects, access->object->id, 1);
    if (access->object->space != SIM_SPACE_GLOBAL)
        return;
    Carrier *wide = carrier_at(&order->carriers, ends.address);
    narrow->sequence = wide->sequence;
    if (access->operation->scope == SIM_SCOPE_DEVICE)
        map = published(order, access, lane, ends, SIM_SCOPE_DEVICE);
    knowledge_join(&order->pool, &wide->carried, map);
    knowledge_drop(&order->pool, &map);
}

/* A read such as atomicAdd(&flag, 0) writes, but no reader can tell whether it has happened yet. So
 * any order that it gave would be the schedule's luck. */
static bool only_looks(const SimAccess *access, unsigned lane)
{
    return access->operation->kind == SIM_UPDATE && access->used && !(access->changed >> lane & 1);
}

void handoff_write(Order *order, const SimAccess *access, unsigned lane)
{
    const SimOperation *operation = access->operation;
    if (operation->kind == SIM_READ || only_looks(access, lane))
        return;
    Ends ends = find_ends(order, access, lane);
    if (operation->kind == SIM_WRITE && ends.narrow)
        knowledge_drop(&order->pool, &ends.narrow->carried);
    if (operation->kind == SIM_WRITE && ends.wide) {
        knowledge_drop(&order->pool, &ends.wide->carried);
        ends.wide->sequence++;
    }
    if (operation->strength != SIM_PLAIN)
        publish(order, access, lane, ends);
}
