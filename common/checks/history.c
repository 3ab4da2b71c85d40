#include "checks/history.h"

#include <stdlib.h>
#include <string.h>

/* A cell whose first record has no lanes says in its second what it is, and where. */
enum { FORM_SPILLED = 1, FORM_SPLIT };
enum { FIRST_COLLECTION = 1 << 12, BASE_LIMIT = 1 << 30 };

void history_init(History *history, size_t *spilled_bytes)
{
    *history = (History){.base = 1, .collect_at = FIRST_COLLECTION};
    history->spilled_bytes = spilled_bytes;
}

static void free_spill(History *history, Spill *spill)
{
    *history->spilled_bytes -=
        spill->capacity ? sizeof *spill + spill->capacity * sizeof(AccessRecord) : 0;
    free(spill->items);
    *spill = (Spill){0};
}

void history_forget(History *history)
{
    while (history->spills.count)
        free_spill(history, &history->spills.items[--history->spills.count]);
    history->splits.count = history->spare_spills.count = history->spare_splits.count = 0;
    history->base += (uint32_t)history->moments.count;
    history->moments.count = 0;
    if (history->base < BASE_LIMIT)
        return;
    for (size_t i = 0; i < history->pages.count; i++)
        memset(history->pages.items[i], 0, PAGE_CELLS * sizeof(ShadowCell));
    memset(history->recent, 0, sizeof history->recent);
    history->base = 1;
}

void history_free(History *history)
{
    history_forget(history);
    for (size_t i = 0; i < history->pages.count; i++)
        free(history->pages.items[i]);
    free(history->pages.items);
    free(history->moments.items);
    free(history->spills.items);
    free(history->splits.items);
    free(history->spare_spills.items);
    free(history->spare_splits.items);
}

ShadowCell *history_new_page(History *history)
{
    ShadowCell *page = xcalloc(PAGE_CELLS, sizeof *page);
    LIST_PUSH(history->pages, page);
    return page;
}

static bool has_form(const History *history, const ShadowCell *cell, uint32_t form)
{
    return !cell_is_dead(history, cell) && !cell->first.lanes && cell->second.moment == form;
}

/* A collection copies the moments that some record still uses, and renumbers the records. */
typedef struct {
    History *history;
    uint32_t *new_number;
    LIST(Moment) kept;
} Collection;

static void renumber(Collection *collection, AccessRecord *record)
{
    uint32_t flag = record->moment & CELL_STAGGERED;
    uint32_t index = (record->moment & ~CELL_STAGGERED) - collection->history->base;
    if (record->moment == flag)
        return;
    if (!collection->new_number[index]) {
        collection->new_number[index] =
            collection->history->base + (uint32_t)collection->kept.count;
        LIST_PUSH(collection->kept, collection->history->moments.items[index]);
    }
    record->moment = collection->new_number[index] | flag;
}

static void collect_cell(Collection *collection, ShadowCell *cell)
{
    History *history = collection->history;
    if (cell_is_dead(history, cell))
        return;
    if (cell->first.lanes) {
        renumber(collection, &cell->first);
        renumber(collection, &cell->second);
    } else if (cell->second.moment == FORM_SPLIT) {
        for (unsigned i = 0; i < CELL_BYTES; i++)
            collect_cell(collection, &history->splits.items[cell->second.lanes].bytes[i]);
    } else {
        const Spill *spill = &history->spills.items[cell->second.lanes];
        for (unsigned i = 0; i < spill->count; i++)
            renumber(collection, &spill->items[i]);
    }
}

/* A long loop with barriers makes moments without end, and overwrites nearly all their records. */
static void collect(History *history)
{
    Collection collection = {history, xcalloc(history->moments.count, sizeof(uint32_t)), {0}};
    for (size_t page = 0; page < history->pages.count; page++)
        for (unsigned i = 0; i < PAGE_CELLS; i++)
            collect_cell(&collection, &history->pages.items[page][i]);
    free(collection.new_number);
    free(history->moments.items);
    memcpy(&history->moments, &collection.kept, sizeof history->moments);
    memset(history->recent, 0, sizeof history->recent);
    history->collect_at = 2 * history->moments.count + FIRST_COLLECTION;
}

static bool same_moment(const Moment *a, const Moment *b)
{
    return a->stamp.time == b->stamp.time && a->stamp.warp == b->stamp.warp && a->site == b->site &&
           a->stamp.block == b->stamp.block && a->kind == b->kind && a->strength == b->strength &&
           a->scope == b->scope && a->size == b->size && a->polls == b->polls &&
           a->seeds == b->seeds && a->only_looks == b->only_looks;
}

uint32_t history_moment(History *history, const Moment *moment)
{
    size_t hash = (size_t)moment->site->id * 3 + moment->kind + (size_t)moment->stamp.warp * 17 +
                  moment->stamp.block * 29;
    uint32_t *recent = &history->recent[hash % COUNT_OF(history->recent)];
    if (*recent >= history->base &&
        same_moment(&history->moments.items[*recent - history->base], moment))
        return *recent;
    /* A collection reads every cell, so it waits until the moments weigh a quarter as much. */
    if (history->moments.count >= history->collect_at + history->pages.count * (PAGE_CELLS / 8))
        collect(history);
    LIST_PUSH(history->moments, *moment);
    return *recent = history->base + (uint32_t)history->moments.count - 1;
}

bool cell_is_split(const History *history, const ShadowCell *cell)
{
    return !cell_is_dead(history, cell) && (cell->first.lanes ? cell->second.moment & CELL_STAGGERED
                                                              : cell->second.moment == FORM_SPLIT);
}

void cell_read(const History *history, const ShadowCell *cell, Records *records)
{
    if (has_form(history, cell, FORM_SPILLED)) {
        const Spill *spill = &history->spills.items[cell->second.lanes];
        records->count = spill->count;
        memcpy(records->items, spill->items, spill->count * sizeof(AccessRecord));
        return;
    }
    records->items[0] = cell->first;
    records->items[1] = cell->second;
    records->count = cell_is_dead(history, cell) ? 0 : cell->second.lanes ? 2 : 1;
}

static Spill *spill_of(History *history, ShadowCell *cell)
{
    if (!has_form(history, cell, FORM_SPILLED)) {
        if (!history->spare_spills.count) {
            LIST_PUSH(history->spare_spills, (uint32_t)history->spills.count);
            LIST_PUSH(history->spills, (Spill){0});
        }
        *cell = (ShadowCell){
            {history->base, 0},
            {FORM_SPILLED, history->spare_spills.items[--history->spare_spills.count]}};
    }
    return &history->spills.items[cell->second.lanes];
}

void cell_write(History *history, ShadowCell *cell, const Records *records)
{
    if (records->count < 2 ||
        (records->count == 2 && records->items[0].lanes && records->items[1].lanes)) {
        if (has_form(history, cell, FORM_SPILLED)) {
            free_spill(history, spill_of(history, cell));
            LIST_PUSH(history->spare_spills, cell->second.lanes);
        }
        cell->first = records->count ? records->items[0] : (AccessRecord){0};
        cell->second = records->count == 2 ? records->items[1] : (AccessRecord){0};
        return;
    }
    Spill *spill = spill_of(history, cell);
    if (spill->capacity < records->count) {
        free_spill(history, spill);
        spill->capacity = records->count + records->count / 2;
        spill->items = xmalloc(spill->capacity * sizeof(AccessRecord));
        *history->spilled_bytes += sizeof *spill + spill->capacity * sizeof(AccessRecord);
    }
    spill->count = records->count;
    memcpy(spill->items, records->items, records->count * sizeof(AccessRecord));
}

static ShadowCell staggered(ShadowCell cell, unsigned by)
{
    cell.second.moment &= ~CELL_STAGGERED;
    cell.first.lanes <<= by;
    cell.second.lanes <<= by;
    return cell;
}

ShadowCell *cell_split(History *history, ShadowCell *cell)
{
    if (has_form(history, cell, FORM_SPLIT))
        return history->splits.items[cell->second.lanes].bytes;
    if (!history->spare_splits.count) {
        LIST_PUSH(history->spare_splits, (uint32_t)history->splits.count);
        LIST_PUSH(history->splits, (Split){0});
    }
    uint32_t index = history->spare_splits.items[--history->spare_splits.count];
    ShadowCell *bytes = history->splits.items[index].bytes;
    bool is_staggered = cell_is_split(history, cell);
    for (unsigned i = 0; i < CELL_BYTES; i++)
        bytes[i] =
            cell_is_dead(history, cell) ? (ShadowCell){0} : staggered(*cell, is_staggered ? i : 0);
    if (has_form(history, cell, FORM_SPILLED)) {
        Records records;
        cell_read(history, cell, &records);
        for (unsigned i = 1; i < CELL_BYTES; i++) {
            bytes[i] = (ShadowCell){0};
            cell_write(history, &bytes[i], &records);
        }
    }
    *cell = (ShadowCell){{history->base, 0}, {FORM_SPLIT, index}};
    return bytes;
}

void cell_mend(History *history, ShadowCell *cell)
{
    uint32_t index = cell->second.lanes;
    const ShadowCell *bytes = history->splits.items[index].bytes;
    bool equal = bytes[0].first.lanes;
    bool in_turn =
        equal && !((bytes[0].first.lanes | bytes[0].second.lanes) >> (32 - CELL_BYTES + 1));
    for (unsigned i = 1; i < CELL_BYTES; i++) {
        ShadowCell next = staggered(bytes[0], i);
        equal &= memcmp(&bytes[i], &bytes[0], sizeof(ShadowCell)) == 0;
        in_turn &= memcmp(&bytes[i], &next, sizeof(ShadowCell)) == 0;
    }
    if (!equal && !in_turn)
        return;
    *cell = bytes[0];
    cell->second.moment |= equal ? 0 : CELL_STAGGERED;
    LIST_PUSH(history->spare_splits, index);
}
