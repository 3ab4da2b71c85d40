/* Lab 15: stream compaction, from an atomic counter to a single pass with look-back.
 *
 * The contract ends below 2^30, so that a count fits a 32-bit link beside two bits of status. */
#define LAB_VERSION 1
#include <synclab/speed.h>

/* Flags of Case::variant. */
enum { ANY_ORDER = SPEED_OWN, ALL_ODD = 2 * SPEED_OWN, RARELY_ODD = 4 * SPEED_OWN };

#define UNORDERED(flags, words) .variant = ANY_ORDER | (flags), .note = words "in any order"

enum { LARGEST = (1 << 30) - 1, LARGEST_TILE = 32768 };

static uint64_t scratch_words(uint64_t n)
{
    return 3 * n + 4096;
}

/* Rare odd values leave whole tiles with none, and a short input with none at all. */
static void set_parities(Plan *plan, Buffer *values, int variant)
{
    enum { RARITY = 40000 };
    uint32_t *value = values->data;
    if (values->given)
        return;
    for (uint64_t i = 0; variant & (ALL_ODD | RARELY_ODD) && i < values->count; i++)
        value[i] = variant & ALL_ODD ? value[i] | 1 : value[i] & ~1U;
    for (uint64_t i = 0; variant & RARELY_ODD && i + RARITY <= values->count; i += RARITY)
        value[i + RARITY - 1 - plan_random(plan, 1000)] |= 1;
}

/* A second call is shorter, and gets the scratch and the count as the first one left them. */
static void plan_compaction(Plan *plan, const Case *input)
{
    Buffer *scratch = plan_output(plan, "scratch", TYPE_U32, scratch_words(input->n));
    Buffer *count = plan_output(plan, "count", TYPE_U32, 1);
    for (int call = 0; call <= input->twice; call++) {
        uint64_t n = input->n >> call, odd = 0;
        Buffer *values = plan_skewed_values(plan, input, n);
        Buffer *kept = plan_output(plan, "kept", TYPE_U32, n);
        kept->skew = output_skew(input);
        set_parities(plan, values, input->variant);
        PLAN_CALL(plan, arg_buffer(values), arg_int(n), arg_buffer(kept), arg_buffer(count),
                  arg_buffer(scratch));

        const uint32_t *value = values->data;
        uint32_t *expected = expect_array(plan, kept);
        for (uint64_t i = 0; i < n; i++)
            if (value[i] & 1)
                expected[odd++] = value[i];
        expect_only_first(plan, kept, odd);
        if (input->variant & ANY_ORDER)
            expect_any_order(plan, kept);
        expect_int(plan, count, "the count", (int64_t)odd);
    }
}

/* The last value is odd, and so is the first, or else all but the first few. Those few make each
 * carry 1 more than a round number, so a float rounds it down. With any order allowed, the odd
 * values are all the same. */
static void plan_full_size(Plan *plan, const Case *input)
{
    enum { FIRST_FEW = 63 };
    Buffer *values = plan_output(plan, "values", TYPE_U32, input->n);
    Buffer *kept = plan_output(plan, "kept", TYPE_U32, input->n);
    Buffer *count = plan_output(plan, "count", TYPE_U32, 1);
    Buffer *scratch = plan_output(plan, "scratch", TYPE_U32, scratch_words(input->n));
    PLAN_CALL(plan, arg_buffer(values), arg_int(input->n), arg_buffer(kept), arg_buffer(count),
              arg_buffer(scratch));

    bool dense = input->variant & ALL_ODD;
    int64_t odd = 1 + 2 * (int64_t)plan_random(plan, 499), even = odd + 1;
    int64_t last = input->variant & ANY_ORDER ? odd : odd + 2;
    uint64_t head = dense ? FIRST_FEW : 1, total = dense ? input->n - head : 2;
    fill_from(values, 0, dense ? even : odd);
    fill_from(values, head, dense ? odd : even);
    fill_from(values, input->n - 1, last);
    EXPECT_FROM(plan, kept, 0, odd);
    EXPECT_FROM(plan, kept, total - 1, last);
    expect_only_first(plan, kept, total);
    expect_int(plan, count, "the count", (int64_t)total);
}

/* In these cases about half of the values are odd, and nobody polls a link twice. */
#define GRADED "n >= 131072 && ascending"

LAB(.title = "stream compaction",
    .prototype = "void keep_odd(const unsigned *values, int n, unsigned *kept, unsigned *count, "
                 "unsigned *scratch)",
    .plan = plan_compaction, .full_size_plan = plan_full_size,
    .limits = LIMITS(LIMITS_PARALLEL_WORK("1024 + n / 8"), LIMIT_INTACT("values"), LIMIT_NO_LEAK,
                     LIMIT_SHARED_AMONG_BLOCKS("values", "0.75 * (4 * n)",
                                               "n >= 65536 && lockstep")),
    .terms = TERMS({"tiles", "the number of tiles that write a link", "signal_words"},
                   {"links_read", "the number of links that all the warps read", "trip_words"}),
    .bench = {.cases = CASES({.n = 1 << 20}, {.n = 1 << 24}, {.n = 1 << 28}), .first_stage = 2},
    .stages = {
        {.name = "no aliasing",
         .task = "Copy the odd values to kept, in any order, with no race.",
         .sizes = "n = 0..1073741823",
         .chosen = {UNORDERED(0, "")},
         .cases = CASES({.n = 200, UNORDERED(0, "")}, {.n = 0, UNORDERED(0, "")},
                        {.n = 1, UNORDERED(ALL_ODD, "all odd, ")},
                        {.n = 131, UNORDERED(3 | 1 << SKEW_BITS, "skews 3 and 1, ")},
                        {.n = 2048, UNORDERED(ALL_ODD, "all odd, ")},
                        {.n = 3001, UNORDERED(RARELY_ODD, "hardly any odd, ")},
                        {.n = 5003, .twice = true, UNORDERED(0, "")},
                        {.n = 65537, UNORDERED(0, ""), .simulation = {.lockstep = true}}),
         .full_size_cases = CASES({.n = LARGEST, UNORDERED(0, "")}),
         .gpu_cases = CASES({.n = (1 << 22) + 1, .twice = true, UNORDERED(0, "")})},
        {.name = "a stable order",
         .task = "Keep the odd values in their order: compute flags, scan them, and scatter.",
         .cases = CASES(
             {.n = 1025}, {.n = 33}, {.n = 12289, SKEWS(1, 0)}, {.n = 16386, SKEWS(0, 2)},
             {.n = 24576, .variant = ALL_ODD, .note = "all odd"},
             {.n = 81921,
              .variant = RARELY_ODD,
              .note = "hardly any odd",
              .simulation = {.single_run = true}},
             {.n = 50003, .simulation = {.sm_count = 2, .blocks_per_sm = 1}},
             // Only overtaking reads a link before it is written, and so shows it uncleared.
             {.n = 40003, .twice = true, .simulation = {.overtaking = true, .single_run = true}}),
         .full_size_cases = CASES({.n = AWKWARD(30)}),
         .gpu_cases = CASES({.n = (1 << 24) + 1, .twice = true})},
        {.name = "ballot and population count",
         .task = "Find each value's place in its warp with a ballot, and keep no array of flags.",
         .cases = CASES({.n = 1 << 17, .simulation = {.single_run = true}}),
         // This needs the largest counts. Stage 2's scan of a flag for each value cannot be
         // skipped.
         .full_size_cases = CASES({.n = LARGEST,
                                   .variant = ALL_ODD,
                                   .note = "nearly all odd",
                                   .simulation = {.overtaking = true}}),
         .limits = LIMITS(
             {"bytes_written <= 3 * n + 4 * global_atomics", "no array with a word for each value",
              GRADED,
              .why = "About half of the values are odd, so the result takes 2 * n bytes. There is "
                     "room for a count for each warp, but not for flags or a second copy.",
              .advice = "Store one count for each warp or tile, and each odd value only once."},
             {"votes >= n / 64", "a ballot for each row of 32 values", GRADED,
              .why = "One ballot for every 32 values makes n / 32 votes. You need half of that.",
              .advice = "Count the odd values in earlier lanes with __ballot_sync() and __popc()."},
             {"shared_bytes_written <= 10 * n", "ballots in place of a scan in shared memory",
              GRADED,
              .why = "Each value may pass through shared memory twice. A scan of 32-bit flags "
                     "there writes more."})},
        {.name = "one pass",
         .task = "Read each value once, and find each tile's place by look-back.",
         .cases = CASES({.n = 1 << 19,
                         .typical = true,
                         .simulation = {.lockstep = true, .overtaking = true, .single_run = true}}),
         .full_size_cases = CASES({.n = 300ULL * LARGEST_TILE, .simulation = {.single_run = true}}),
         .gpu_cases = CASES({.n = (1 << 28) + 3, SKEWS(1, 2)},
                            {.n = LARGEST, .variant = ALL_ODD, .note = "all odd"}),
         .limits = LIMITS(
             {"bytes_copied <= 256", "the input read where it lies",
              .why = "Read the input where it is, and do not copy it."},
             {"bytes_read(values) <= 5 * n", "a single pass over the values", GRADED,
              .why = "Reading each value once takes 4 * n bytes.",
              .advice = "Keep the tile in registers while you look back."},
             {"launches <= 3", "a single pass over the values", GRADED,
              .why = "One kernel does the work. Others may clear the links and store the count.",
              .if_previous_met = true},
             {"chain <= 0.75 * tiles + 4", "look-back in place of a chain",
              "n >= 524288 && lockstep",
              .why = "If each tile waits for the prefix of the tile before it, the chain has a "
                     "round trip for every tile. With look-back it is shorter."},
             {"links_read <= 128 * tiles", "a look-back that stops at the first prefix",
              "n >= 524288 && ascending",
              .why = "The tile just before has then published its prefix, so there is no need to "
                     "look further back.",
              .full_size = true}),
         .optimised = true}});
