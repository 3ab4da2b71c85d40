#include "common/passes.h"

#include "common/between_blocks.h"

enum { LARGEST_ADDEND = 999, HUGE_ADDEND = (1 << 30) + 1 };

void plan_sized_calls(Plan *plan, const Case *input, uint64_t size,
                      void (*plan_one)(Plan *plan, const Case *input, uint64_t size))
{
    if (input->variant & VARIANT_THRICE) {
        plan_one(plan, input, size / 2);
        plan_one(plan, input, size);
        size /= 2;
    }
    plan_one(plan, input, size);
}

/* Only the first value is odd, so its sums are too, and no float of their size is. */
void fill_one_huge_value(Buffer *values)
{
    int32_t *value = values->data;
    fill_ints(values, -LARGEST_ADDEND, -1);
    for (uint64_t i = 0; i < values->count; i++)
        value[i] = i ? 2 * value[i] : HUGE_ADDEND;
}

int64_t fill_addends(Buffer *values, int variant)
{
    int64_t fits = INT32_MAX / (int64_t)(values->count + 1);
    int64_t largest = fits < LARGEST_ADDEND ? fits : LARGEST_ADDEND;
    if (variant & VARIANT_HUGE)
        fill_one_huge_value(values);
    else
        fill_ints(values, 1, variant & VARIANT_ONES ? 1 : largest);

    const int32_t *value = values->data;
    int64_t total = 0;
    for (uint64_t i = 0; i < values->count; i++)
        total += value[i];
    return total;
}

void budget_passes(Budget *budget, uint64_t values, bool large)
{
    const Costs *costs = &budget->costs;
    const char *between = "blocks that meet only between launches";
    budget_require(budget, !costs->global_atomics, between,
                   "A kernel uses atomic operations on global memory, as grid.sync() does too. "
                   "Labs 07 and 08 take that road. Here, let each block store its result, and "
                   "combine the results in a later launch.");
    budget_require(budget, !large || costs->launches > 1, between,
                   "One launch does all the work on a large input.");
    if (!large)
        return;
    budget_require(budget, costs->blocks > costs->launches, "the work shared among several blocks",
                   "No launch has more than one block. A block runs on one multiprocessor, and "
                   "leaves the rest of the GPU idle.");
    if (costs->blocks > costs->launches)
        budget_shared_among_blocks(budget, values * sizeof(int32_t));
}
