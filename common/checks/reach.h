/** @file
 * Explains a failure at full size, where a wrong value alone says little. It listens only under
 * SimConfig::full_size, and records how far kernels reached in each array, and the first overflow.
 *
 * Each function adds a line of source and a sentence to `finding`, if it has something to say, and
 * returns whether it did.
 */
#ifndef SYNCLAB_CHECKS_REACH_H
#define SYNCLAB_CHECKS_REACH_H

#include "checks/checker.h"

/** A 32-bit value that grows from block to block, or in a loop, has overflowed. */
bool reach_explain_overflow(const KernelReach *reach, Finding *finding);
/** Kernels have read, or `written`, an object, but not as far as its end. */
bool reach_explain_gap(const KernelReach *reach, const SimObject *object, bool written,
                       Finding *finding);
/** Kernels have written some scratch memory much further than they have read it. */
bool reach_explain_scratch(const KernelReach *reach, Finding *finding);
/** Where the look-back of the block that overtakes has ended, and whether that was too soon. */
bool reach_explain_polls(const KernelReach *reach, Finding *finding);

/** Where the grid's last block's furthest write to the object ends, in the latest launch that ran
 * blocks. It is 0 if there is none, or if a later launch was given a pointer into the object. */
uint64_t reach_of_last_block(const KernelReach *reach, const SimObject *object);

#endif
