/** @file
 * Global memory that is made on demand, under SimConfig::full_size.
 *
 * An object's contents are a sorted list of extents. Most extents are a short pattern of bytes that
 * repeats, and take no memory however long they are. Only the bytes that a thread has written are
 * *stored*, in SimObject::data. Memory that nothing has written holds SIM_POISON.
 *
 * Every range given to these functions must lie inside the object.
 */
#ifndef SYNCLAB_SIM_MEMORY_ON_DEMAND_H
#define SYNCLAB_SIM_MEMORY_ON_DEMAND_H

#include "sim/memory/access.h"

typedef struct {
    uint64_t start, end;
    /** The byte at offset x is `pattern[x % period]`. NULL if the bytes are stored. */
    const uint8_t *pattern;
    uint32_t period;
} MemoryExtent;

typedef struct Contents Contents;

Contents *contents_new(SimDevice *device);
void contents_free(Contents *contents);

/** The extent that holds a byte. It is good until the object is next written. */
const MemoryExtent *contents_extent(const SimObject *object, uint64_t offset);
void contents_read(const SimObject *object, uint64_t offset, void *bytes, uint64_t size);
void contents_write(const SimObject *object, uint64_t offset, const void *bytes, uint64_t size);
/** Fills a range with copies of `pattern`, the first of which starts at `offset`. */
void contents_fill(const SimObject *object, uint64_t offset, uint64_t size, const void *pattern,
                   uint64_t period);
void contents_copy(const SimObject *to, uint64_t to_offset, const SimObject *from,
                   uint64_t from_offset, uint64_t size);
/** How many bytes from `offset` on, and at most `size`, equal the byte `period` before them. */
uint64_t contents_repeating(const SimObject *object, uint64_t offset, uint64_t size,
                            uint64_t period);
/** How many bytes just below `end`, and at most `size`, equal the byte `period` after them. */
uint64_t contents_repeating_below(const SimObject *object, uint64_t end, uint64_t size,
                                  uint64_t period);
/** Turns stored bytes that repeat into patterns. */
void contents_find_patterns(const SimObject *object);

/** Calls `serve` for a batch whose object is made on demand, and returns its result. */
uint32_t serve_on_demand(const Batch *batch, BatchFunction *serve);

#endif
