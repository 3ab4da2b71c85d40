/* A trace has loads and stores but no registers, so a store's parents are inferred. They are what
 * its thread has read since its last store, unless the value is exactly the sum of some other
 * choice among those and the few values that the thread held before. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "report/flow.h"
#include "util/map.h"

enum { MAX_FRESH = 72, MAX_HELD = 4, MAX_CHOICES = 4 };

#define NO_NODE SIZE_MAX

typedef struct {
    size_t node;
    uint32_t line;
} Read;

typedef struct {
    LIST(Read) fresh;
    size_t held[MAX_HELD]; /* latest first */
    unsigned held_count;
    size_t last; /* that it made, plus 1 */
} Thread;

typedef struct {
    unsigned floor, deepest;
} BlockDepth;

typedef struct {
    DataFlow flow;
    const TraceLaunch *launch;
    Thread *threads; /* of the followed blocks, in their order */
    BlockDepth *blocks;
    Map slots; /* a block to its place in those, plus 1 */
    Map cells; /* to its latest node, plus 2; or to 1 if it holds something of no interest */
    unsigned top, deepest;
} Builder;

static size_t slot_of(const Builder *builder, const Event *event)
{
    return map_get(&builder->slots, event->block) - 1;
}

static Thread *thread_of(const Builder *builder, const Event *event)
{
    return &builder->threads[slot_of(builder, event) * builder->launch->threads + event->thread];
}

/* What a thread offers to shuffles counts as a cell of its own. */
static uint64_t cell_key(const Builder *builder, const Event *event, unsigned thread)
{
    uint64_t key = event->array ? hash_mix(event->array->object, (uint64_t)event->offset)
                                : hash_mix(UINT64_MAX, thread);
    bool global = event->array && event->array->space == SIM_SPACE_GLOBAL;
    return global ? key : hash_mix(hash_mix(key, event->block), builder->launch->number);
}

static size_t node_in(const Builder *builder, uint64_t key)
{
    uint64_t entry = map_get(&builder->cells, key);
    return entry > 1 ? entry - 2 : NO_NODE;
}

static size_t add_node(Builder *builder, Node node, uint64_t key)
{
    node.launch = builder->launch;
    LIST_PUSH(builder->flow.nodes, node);
    map_set(&builder->cells, key, builder->flow.nodes.count + 1);
    builder->deepest = node.depth > builder->deepest ? node.depth : builder->deepest;
    return builder->flow.nodes.count - 1;
}

static void take(Builder *builder, const Event *event, size_t node)
{
    Thread *thread = thread_of(builder, event);
    if (node == NO_NODE)
        return;
    builder->flow.nodes.items[node].is_result = false;
    for (size_t i = 0; i < thread->fresh.count; i++) {
        if (thread->fresh.items[i].node == node) {
            thread->fresh.items[i].line = event->line;
            return;
        }
    }
    if (thread->fresh.count < MAX_FRESH)
        LIST_PUSH(thread->fresh, (Read){node, event->line});
}

/* A value that no thread is known to have written comes from the host, or from another block. */
static void read_cell(Builder *builder, const Event *event)
{
    uint64_t key = cell_key(builder, event, 0);
    size_t index = node_in(builder, key);
    const Node *node = index == NO_NODE ? NULL : &builder->flow.nodes.items[index];
    bool stale =
        node && node->launch != builder->launch && (node->is_input || node->value != event->value);
    if ((stale || !map_get(&builder->cells, key)) && !event->undefined &&
        event->strength == SIM_PLAIN && !event->polls)
        index = add_node(builder,
                         (Node){event, .value = event->value, .is_input = true,
                                .is_float = event->is_float, .depth = builder->top},
                         key);
    take(builder, event, index);
}

static bool adds_up(const Builder *builder, const Node *node, bool onto_old)
{
    const DataFlow *flow = &builder->flow;
    const Event *event = node->event;
    bool update = event->kind == TRACE_UPDATE && event->has_before && onto_old;
    uint64_t total = update ? event->before : 0;
    double sum = update ? event_number(event, event->before) : 0, size = fabs(sum);
    for (size_t i = node->first_parent; i < flow->parents.count; i++) {
        const Node *parent = &flow->nodes.items[flow->parents.items[i]];
        total += parent->value;
        sum += event_number(parent->event, parent->value);
        size += fabs(event_number(parent->event, parent->value));
    }
    return node->is_float ? fabs(sum - event_number(event, node->value)) <= size * 1e-6
                          : (uint32_t)total == (uint32_t)node->value;
}

/* Bit i of `choice` stands for the thread's fresh read i, and those above for what it holds. */
static void choose_parents(Builder *builder, const Node *node, unsigned choice, size_t optional)
{
    const Thread *thread = thread_of(builder, node->event);
    DataFlow *flow = &builder->flow;
    flow->parents.count = node->first_parent;
    for (size_t i = 0; i < thread->fresh.count; i++)
        if (i >= optional || !(choice >> i & 1) || thread->fresh.items[i].line == node->event->line)
            LIST_PUSH(flow->parents, thread->fresh.items[i].node);
    for (unsigned i = 0; i < thread->held_count; i++)
        if (choice >> (optional + i) & 1)
            LIST_PUSH(flow->parents, thread->held[i]);
}

/* Tries the smallest departures from "all that is fresh, and nothing else" first. */
static bool find_addends(Builder *builder, const Node *node)
{
    const Thread *thread = thread_of(builder, node->event);
    size_t optional = thread->fresh.count <= MAX_CHOICES ? thread->fresh.count : 0;
    for (unsigned changes = 0; changes <= 2; changes++) {
        for (unsigned choice = 0; choice < 1U << (optional + thread->held_count); choice++) {
            if (sim_count_lanes(choice) != changes)
                continue;
            choose_parents(builder, node, choice, optional);
            if (builder->flow.parents.count > node->first_parent &&
                (adds_up(builder, node, false) || adds_up(builder, node, true)))
                return true;
        }
    }
    return false;
}

static bool passed_through_shuffle(const DataFlow *flow, const Node *node)
{
    bool found = node->event->kind == TRACE_SHUFFLE;
    for (size_t i = 0; i < node->parent_count; i++)
        found |= flow->nodes.items[flow->parents.items[node->first_parent + i]].event->kind ==
                 TRACE_SHUFFLE;
    return found;
}

/* With nothing fresh, a warp's store is another function of what its last store used. */
static void guess_parents(Builder *builder, const Node *node)
{
    const Thread *thread = thread_of(builder, node->event);
    DataFlow *flow = &builder->flow;
    choose_parents(builder, node, 0, 0);
    if (!thread->last || node->event->strength != SIM_PLAIN)
        return;
    const Node *last = &flow->nodes.items[thread->last - 1];
    if (passed_through_shuffle(flow, last))
        LIST_PUSH(flow->parents, thread->last - 1);
    else if (!thread->fresh.count && sim_count_lanes(node->event->lanes) > 1)
        for (size_t i = 0; i < last->parent_count; i++)
            LIST_PUSH(flow->parents, flow->parents.items[last->first_parent + i]);
}

static void hold(Thread *thread, size_t node)
{
    memmove(thread->held + 1, thread->held, (MAX_HELD - 1) * sizeof *thread->held);
    thread->held[0] = node;
    thread->held_count += thread->held_count < MAX_HELD;
}

static void settle(Builder *builder, Node node, uint64_t key)
{
    DataFlow *flow = &builder->flow;
    BlockDepth *block = &builder->blocks[slot_of(builder, node.event)];
    Thread *thread = thread_of(builder, node.event);
    size_t previous = node_in(builder, key);
    node.depth = block->floor;
    if (previous != NO_NODE && flow->nodes.items[previous].depth >= node.depth)
        node.depth = flow->nodes.items[previous].depth + 1;
    for (size_t i = node.first_parent; i < flow->parents.count; i++)
        if (flow->nodes.items[flow->parents.items[i]].depth >= node.depth)
            node.depth = flow->nodes.items[flow->parents.items[i]].depth + 1;
    node.parent_count = flow->parents.count - node.first_parent;
    node.is_result = node_is_global(&node);
    block->deepest = node.depth > block->deepest ? node.depth : block->deepest;
    for (size_t i = 0; i < thread->fresh.count; i++)
        hold(thread, thread->fresh.items[i].node);
    thread->fresh.count = 0;
    thread->last = add_node(builder, node, key) + 1;
    hold(thread, thread->last - 1);
}

/* Padding, flags and counters come from no data, and are left out. */
static void write_cell(Builder *builder, const Event *event, uint64_t value)
{
    DataFlow *flow = &builder->flow;
    const Thread *thread = thread_of(builder, event);
    uint64_t key = cell_key(builder, event, event->thread);
    Node node = {event, .value = value, .is_float = event->is_float,
                 .first_parent = flow->parents.count};
    if (event->kind == TRACE_SHUFFLE && (thread->fresh.count || thread->last))
        node.is_float =
            flow->nodes.items[thread->fresh.count ? thread->fresh.items[0].node : thread->last - 1]
                .is_float;
    bool counts = event->has_before && value - event->before == 1;
    if (!counts && !find_addends(builder, &node))
        guess_parents(builder, &node);
    if (event->kind == TRACE_UPDATE && node_in(builder, key) != NO_NODE) {
        LIST_PUSH(flow->parents, node_in(builder, key));
        flow->nodes.items[node_in(builder, key)].is_result = false;
    }
    bool lone = event->kind == TRACE_WRITE && event->strength == SIM_PLAIN &&
                sim_count_lanes(event->lanes) == 1;
    if (flow->parents.count > node.first_parent || lone)
        settle(builder, node, key);
    else
        map_set(&builder->cells, key, 1);
}

/* All lanes offer before any receives. Returns the event after the instruction's last. */
static const Event *shuffle(Builder *builder, const Event *first, const Event *end)
{
    const Event *after = first;
    for (; after < end && after->instant == first->instant; after++)
        write_cell(builder, after, after->before);
    unsigned base = first->thread / SIM_LANES * SIM_LANES;
    for (const Event *event = first; event < after; event++) {
        uint32_t sources = event->offset < 0                       ? event->lanes
                           : base + event->offset == event->thread ? 0
                                                                   : 1U << event->offset;
        FOR_LANES (lane, sources & event->lanes)
            take(builder, event, node_in(builder, cell_key(builder, event, base + lane)));
    }
    return after;
}

static void pass_barrier(Builder *builder, const Event *event)
{
    BlockDepth *block = &builder->blocks[slot_of(builder, event)];
    if (block->deepest < block->floor)
        return;
    block->floor = block->deepest + 1;
    LIST_PUSH(builder->flow.barriers, (FlowBarrier){event, builder->launch, block->floor});
}

static void follow_events(Builder *builder)
{
    const Event *event = builder->launch->events.items;
    const Event *end = event + builder->launch->events.count;
    while (event < end) {
        if (event->kind == TRACE_SHUFFLE) {
            event = shuffle(builder, event, end);
            continue;
        }
        if (event->kind == TRACE_BARRIER)
            pass_barrier(builder, event);
        else if (event_changes(event) && !event->invalid)
            write_cell(builder, event, event->value);
        else if (event_is_access(event))
            read_cell(builder, event);
        event++;
    }
}

static void follow_launch(Builder *builder, const TraceLaunch *launch)
{
    size_t blocks = launch->followed.count;
    builder->launch = launch;
    builder->top = builder->deepest + 1;
    builder->threads = xcalloc(blocks * launch->threads + 1, sizeof(Thread));
    builder->blocks = xcalloc(blocks + 1, sizeof(BlockDepth));
    for (size_t i = 0; i < blocks; i++) {
        map_set(&builder->slots, launch->followed.items[i], i + 1);
        builder->blocks[i].floor = builder->top + 1;
    }
    follow_events(builder);
    for (size_t i = 0; i < blocks * launch->threads; i++)
        free(builder->threads[i].fresh.items);
    free(builder->threads);
    free(builder->blocks);
    map_free(&builder->slots);
}

DataFlow data_flow_of(const Trace *survey)
{
    Builder builder = {0};
    for (size_t i = 0; i < survey->launches.count; i++)
        if (survey->launches.items[i].events.count)
            follow_launch(&builder, &survey->launches.items[i]);
    map_free(&builder.cells);
    return builder.flow;
}

void data_flow_free(DataFlow *flow)
{
    free(flow->nodes.items);
    free(flow->parents.items);
    free(flow->barriers.items);
}
