#include "sim/memory/on_demand.h"

#include <stdlib.h>
#include <string.h>

enum {
    GRAIN = 64, /* a thread's write stores this many bytes, so that neighbours merge */
    PAGE_BYTES = 4096,
    LANE_BYTES = 32,    /* the most that one lane reads at once */
    LONGEST_FOUND = 16, /* the patterns that are looked for in stored bytes divide this length */
    MOST_EXTENTS = 4096,
};

struct Contents {
    SimDevice *device;
    LIST(MemoryExtent) extents;
    Arena patterns;
};

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

Contents *contents_new(SimDevice *device)
{
    Contents *contents = xcalloc(1, sizeof *contents);
    contents->device = device;
    return contents;
}

void contents_free(Contents *contents)
{
    if (!contents)
        return;
    free(contents->extents.items);
    arena_free(&contents->patterns);
    free(contents);
}

/* The first extents are made at the first use, when it is known what kind of object this is. */
static Contents *contents_of(const SimObject *object)
{
    static const uint8_t zero = 0, poison = SIM_POISON;
    Contents *contents = object->contents;
    if (contents->extents.count)
        return contents;
    uint64_t stored = object->variable ? object->variable->initial.count : 0;
    if (object->host_visible || (object->variable && object->variable->relocations.count))
        stored = object->size;
    if (stored)
        LIST_PUSH(contents->extents, (MemoryExtent){0, stored});
    if (stored < object->size)
        LIST_PUSH(contents->extents,
                  (MemoryExtent){stored, object->size, object->variable ? &zero : &poison, 1});
    return contents;
}

static size_t position_of(const Contents *contents, uint64_t offset)
{
    size_t low = 0, high = contents->extents.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(contents->extents.items[middle].start <= offset ? &low : &high) = middle;
    }
    return low;
}

const MemoryExtent *contents_extent(const SimObject *object, uint64_t offset)
{
    const Contents *contents = contents_of(object);
    return &contents->extents.items[position_of(contents, offset)];
}

static bool are_alike(const MemoryExtent *a, const MemoryExtent *b)
{
    return a->period == b->period && (!a->period || !memcmp(a->pattern, b->pattern, a->period));
}

/* Puts `added` in place of whatever held its range, and merges it with neighbours like it. */
static void set_extent(const SimObject *object, MemoryExtent added)
{
    Contents *contents = contents_of(object);
    size_t first = position_of(contents, added.start ? added.start - 1 : 0);
    size_t last = position_of(contents, added.end), count = 0;
    MemoryExtent before = contents->extents.items[first], after = contents->extents.items[last],
                 parts[3];
    before.end = added.start;
    after.start = added.end;
    if (are_alike(&before, &added))
        added.start = before.start;
    else if (before.start < before.end)
        parts[count++] = before;
    if (are_alike(&after, &added))
        added.end = after.end;
    parts[count++] = added;
    if (added.end < after.end)
        parts[count++] = after;

    size_t following = contents->extents.count - last - 1, total = first + count + following;
    while (contents->extents.count < total)
        LIST_PUSH(contents->extents, added);
    MemoryExtent *items = contents->extents.items;
    memmove(items + first + count, items + last + 1, following * sizeof *items);
    memcpy(items + first, parts, count * sizeof *items);
    contents->extents.count = total;
    contents->device->too_scattered |= total > MOST_EXTENTS;
}

static void expand(const MemoryExtent *extent, uint64_t offset, uint8_t *bytes, uint64_t size)
{
    uint64_t done = least(size, extent->period), phase = offset % extent->period;
    for (uint64_t i = 0; i < done; i++, phase = phase + 1 == extent->period ? 0 : phase + 1)
        bytes[i] = extent->pattern[phase];
    for (; done < size; done *= 2)
        memcpy(bytes + done, bytes, least(done, size - done));
}

void contents_read(const SimObject *object, uint64_t offset, void *bytes, uint64_t size)
{
    uint8_t *next = bytes;
    for (const MemoryExtent *extent = size ? contents_extent(object, offset) : NULL; size;
         extent++) {
        uint64_t part = least(size, extent->end - offset);
        if (extent->pattern)
            expand(extent, offset, next, part);
        else
            memmove(next, object->data + offset, part);
        next += part;
        offset += part;
        size -= part;
    }
}

/* Marks a range as stored, and counts the memory that this takes. */
static void mark_stored(const SimObject *object, uint64_t start, uint64_t end)
{
    const MemoryExtent *extent = contents_extent(object, start);
    if (!extent->pattern && end <= extent->end)
        return;
    bool new_page = extent->pattern && extent->start < start / PAGE_BYTES * PAGE_BYTES;
    object->contents->device->stored_bytes += end - start + (new_page ? PAGE_BYTES : 0);
    set_extent(object, (MemoryExtent){start, end});
}

void contents_write(const SimObject *object, uint64_t offset, const void *bytes, uint64_t size)
{
    if (!size)
        return;
    mark_stored(object, offset, offset + size);
    memmove(object->data + offset, bytes, size);
}

static uint64_t shortest_period(const uint8_t *pattern, uint64_t period)
{
    uint64_t shorter = 1;
    while (period % shorter || memcmp(pattern, pattern + shorter, period - shorter) != 0)
        shorter++;
    return shorter;
}

void contents_fill(const SimObject *object, uint64_t offset, uint64_t size, const void *pattern,
                   uint64_t period)
{
    if (!size)
        return;
    period = shortest_period(pattern, period);
    uint8_t *rotated = arena_alloc(&object->contents->patterns, period);
    for (uint64_t i = 0; i < period; i++)
        rotated[(offset + i) % period] = ((const uint8_t *)pattern)[i];
    MemoryExtent extent = {offset, offset + size, rotated, (uint32_t)period};
    if (object->host_visible)
        expand(&extent, offset, object->data + offset, size);
    else
        set_extent(object, extent);
}

void contents_copy(const SimObject *to, uint64_t to_offset, const SimObject *from,
                   uint64_t from_offset, uint64_t size)
{
    for (uint64_t done = 0, part; done < size; done += part) {
        MemoryExtent extent = *contents_extent(from, from_offset + done);
        part = least(size - done, extent.end - from_offset - done);
        if (!extent.pattern) {
            contents_write(to, to_offset + done, from->data + from_offset + done, part);
            continue;
        }
        uint8_t *pattern = xmalloc(extent.period);
        expand(&extent, from_offset + done, pattern, extent.period);
        contents_fill(to, to_offset + done, part, pattern, extent.period);
        free(pattern);
    }
}

uint64_t contents_repeating(const SimObject *object, uint64_t offset, uint64_t size,
                            uint64_t period)
{
    uint8_t here[PAGE_BYTES], earlier[PAGE_BYTES];
    for (uint64_t at = offset, part; at < offset + size; at += part) {
        const MemoryExtent *extent = contents_extent(object, at);
        part = least(offset + size, extent->end) - at;
        if (extent->pattern && period % extent->period == 0 && at - period >= extent->start)
            continue;
        part = least(part, PAGE_BYTES);
        contents_read(object, at, here, part);
        contents_read(object, at - period, earlier, part);
        for (uint64_t i = memcmp(here, earlier, part) ? 0 : part; i < part; i++)
            if (here[i] != earlier[i])
                return at + i - offset;
    }
    return size;
}

uint64_t contents_repeating_below(const SimObject *object, uint64_t end, uint64_t size,
                                  uint64_t period)
{
    uint8_t here[PAGE_BYTES], later[PAGE_BYTES];
    for (uint64_t done = 0, part; done < size; done += part) {
        uint64_t at = end - done;
        const MemoryExtent *extent = contents_extent(object, at - 1);
        part = least(size - done, at - extent->start);
        if (extent->pattern && period % extent->period == 0 && at + period <= extent->end)
            continue;
        part = least(part, PAGE_BYTES);
        contents_read(object, at - part, here, part);
        contents_read(object, at - part + period, later, part);
        for (uint64_t i = memcmp(here, later, part) ? part : 0; i > 0; i--)
            if (here[i - 1] != later[i - 1])
                return done + part - i;
    }
    return size;
}

/* Returns where the search goes on. */
static uint64_t find_pattern_at(const SimObject *object, uint64_t start, uint64_t end)
{
    const uint8_t *data = object->data;
    uint64_t at = start + LONGEST_FOUND;
    while (at < end && data[at] == data[at - LONGEST_FOUND])
        at++;
    if (at > end || at - start < GRAIN)
        return at - LONGEST_FOUND + 1;
    contents_fill(object, start, at - start, data + start, LONGEST_FOUND);
    return at;
}

void contents_find_patterns(const SimObject *object)
{
    for (uint64_t offset = 0; offset < object->size;) {
        MemoryExtent extent = *contents_extent(object, offset);
        while (!extent.pattern && offset < extent.end)
            offset = find_pattern_at(object, offset, extent.end);
        offset = extent.end;
    }
}

uint64_t sim_repeating(const SimObject *object, uint64_t offset, uint64_t size, uint64_t period)
{
    return size <= period
               ? size
               : period + contents_repeating(object, offset + period, size - period, period);
}

void sim_fill_pattern(SimObject *object, uint64_t offset, uint64_t size, const void *pattern,
                      uint64_t period)
{
    contents_fill(object, offset, size, pattern, period);
}

static void store_around(const SimObject *object, uint64_t offset)
{
    uint64_t start = offset / GRAIN * GRAIN, end = least(start + GRAIN, object->size);
    uint8_t bytes[GRAIN];
    contents_read(object, start, bytes, end - start);
    contents_write(object, start, bytes, end - start);
}

/* A plain read stores nothing. It reads a copy of each lane's bytes. */
static uint32_t read_copies(const Batch *batch, BatchFunction *serve)
{
    uint8_t data[SIM_LANES * LANE_BYTES], state[SIM_LANES * LANE_BYTES];
    Batch copy = *batch;
    copy.region.data = data;
    copy.region.state = memset(state, batch->region.defined, sizeof state);
    FOR_LANES (lane, batch->lanes) {
        copy.offsets[lane] = (uint64_t)lane * LANE_BYTES;
        contents_read(batch->region.object, batch->offsets[lane], data + copy.offsets[lane],
                      batch->step->memory->operation.size);
    }
    return serve(&copy);
}

uint32_t serve_on_demand(const Batch *batch, BatchFunction *serve)
{
    const SimObject *object = batch->region.object;
    const SimOperation *operation = &batch->step->memory->operation;
    MemoryExtent extent = {0};
    FOR_LANES (lane, batch->lanes) {
        uint64_t offset = batch->offsets[lane];
        if (offset < extent.start || offset >= extent.end)
            extent = *contents_extent(object, offset);
        if (!extent.pattern && offset + operation->size <= extent.end)
            continue;
        if (operation->kind == SIM_READ && operation->strength == SIM_PLAIN)
            return read_copies(batch, serve);
        store_around(object, offset);
        extent = *contents_extent(object, offset);
    }
    return serve(batch);
}
