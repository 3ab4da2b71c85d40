/* Lab 11: a single-pass scan that is right from the start, and is graded on what it costs.
 *
 * The student chooses the tile, and a block may take many. So tiles are counted by their links: the
 * words of global memory that atomic writes change. */
#define LAB_VERSION 1
#include <synclab/scans.h>
#include <synclab/speed.h>

enum { LARGEST_TILE = 32768 };

static uint64_t scratch_words(uint64_t n)
{
    return n / 32 + 1024;
}

/* A second call is shorter, and gets the scratch as the first one left it. */
static void plan_scan(Plan *plan, const Case *input)
{
    Buffer *scratch = plan_output(plan, "scratch", TYPE_U64, scratch_words(input->n));
    for (int call = 0; call <= input->twice; call++) {
        uint64_t n = input->n >> call;
        Buffer *values = plan_skewed_values(plan, input, n);
        Buffer *sums = plan_output(plan, "sums", TYPE_U32, n);
        sums->skew = output_skew(input);
        PLAN_CALL(plan, arg_buffer(values), arg_int(n), arg_buffer(sums), arg_buffer(scratch));

        const uint32_t *value = values->data;
        uint32_t *expected = expect_array(plan, sums), total = 0;
        for (uint64_t i = 0; i < n; total += value[i++])
            expected[i] = total;
    }
}

static void plan_full_size(Plan *plan, const Case *input)
{
    Buffer *values = plan_output(plan, "values", TYPE_U32, input->n);
    Buffer *sums = plan_output(plan, "sums", TYPE_U32, input->n);
    Buffer *scratch = plan_output(plan, "scratch", TYPE_U64, scratch_words(input->n));
    PLAN_CALL(plan, arg_buffer(values), arg_int(input->n), arg_buffer(sums), arg_buffer(scratch));
    plan_sparse_scan(plan, values, sums);
}

/* In lockstep all tiles start together, so each has to look far back. Trips are counted, and not
 * parallel steps, since the steps of a tile's own work grow with a size that is the student's. */
#define GRADED "n >= 524288 && lockstep"

LAB(.title = "a fast scan",
    .prototype = "void fast_scan(const unsigned *values, size_t n, unsigned *sums, "
                 "unsigned long long *scratch)",
    .plan = plan_scan, .full_size_plan = plan_full_size,
    // A tile that passes through shared memory takes many accesses, even if it is nearly empty.
    .limits = LIMITS(LIMITS_PARALLEL_WORK("1024 + n / 8")),
    .terms = TERMS(
        {"tiles",
         "the number of tiles, counted as the words of global memory that your atomics change",
         "signal_words"},
        {"links_written", "different links written", "signal_words"},
        {"links_read", "the number of links that all the warps read", "trip_words"}),
    .stages = {
        {.name = "coalesced accesses",
         .task = "Let neighbouring lanes load and store neighbouring addresses.",
         .sizes = "n = 0..2^33",
         .cases = CASES(
             {.n = 5000}, {.n = 0}, {.n = 1}, {.n = 131, SKEWS(3, 3)}, {.n = 4096},
             {.n = 33001, SKEWS(1, 0)}, {.n = 32770, SKEWS(0, 2)}, {.n = 32771, SKEWS(2, 2)},
             // Only a random order reads a link before it is written, and so shows it uncleared.
             {.n = 200003, .simulation = {.random = 2, .single_run = true}},
             {.n = 70003, .twice = true, .simulation = {.sm_count = 2, .blocks_per_sm = 1}},
             {.n = 1 << 19,

              .typical = true,
              .simulation = {.lockstep = true, .overtaking = true}}),
         .full_size_cases = CASES({.n = PAST_32_BITS}),
         .gpu_cases = CASES({.n = (1 << 24) + 1, .twice = true}),
         .limits = LIMITS(
             {"sectors(values) <= 1.875 * n / 8", "coalesced accesses", GRADED,
              .why = "A sector holds 8 values, so coalesced loads need n / 8 sectors. You must "
                     "stay below twice that.",
              .advice = "In each load, let neighbouring lanes read neighbouring addresses."},
             {"sectors(sums) <= 5 * n / 8", "coalesced accesses", GRADED,
              .why =
                  "Coalesced stores need n / 8 sectors. The limit is higher because nvcc sometimes "
                  "splits a 16-byte store into four, which then need four times as many.",
              .advice = "In each store, let neighbouring lanes write neighbouring addresses."},
             {"launches <= 2", "a single pass over the data", GRADED,
              .why = "One kernel scans, and another may clear the links."},
             {"bytes_read(values) + bytes_read(sums) + bytes_written(sums) <= 9 * n",
              "a single pass over the data", GRADED,
              .why = "Reading each value once and writing each sum once moves 8 * n bytes."},
             {"links_written >= n / 32768 - 1", "tiles of at most 32768 values", GRADED,
              .why =
                  "A tile has at most 32768 values, and publishes its link with an atomic write."},
             LIMITS_SPEED_BASICS),
         .optimised = true},
        {.name = "warp-wide look-back",
         .task = "Look back with a whole warp, 32 links at a time.",
         .cases = CASES({.n = 81921, .simulation = {.random = 1}},
                        // Even tiles of 12,288 values number 256, so a look-back that gives up
                        // sooner fails. A check of this size takes most of its 512 MB.
                        {.n = 3 << 20,

                         .simulation = {.overtaking = true, .single_run = true}}),
         .full_size_cases = CASES({.n = 1 << 27, .simulation = {.overtaking = true}},
                                  {.n = 300ULL * LARGEST_TILE, .simulation = {.single_run = true}}),
         .gpu_cases = CASES({.n = 1 << 28}),
         .limits =
             LIMITS({"trips <= tiles + links_read / 8", "a look-back that reads many links at once",
                     GRADED,
                     .why = "A round trip is one load of links by a warp. Each tile gets one round "
                            "trip, and its other round trips must bring 8 links each, on average. "
                            "Reading a link again while you wait for it is not counted."},
                    {"chain <= tiles / 4 + 8", "look-back in place of a chain", GRADED,
                     .why = "In a chain, each round trip must wait for the one before it. If every "
                            "tile waits for the prefix of the tile before it, the chain has one "
                            "round trip for every tile. With look-back, the chain is much shorter.",
                     .if_previous_met = true},
                    {"links_read <= 128 * tiles", "a look-back that stops at the first prefix",
                     "n >= 524288 && ascending",
                     .why = "The tile just before has then published its prefix, so there is no "
                            "need to look further back.",
                     .full_size = true}),
         .optimised = true},
        {.name = "large tiles",
         .task = "Scan at least 8192 values in each tile.",
         .cases = CASES({.n = 32769, SKEWS(2, 1)}),
         .gpu_cases = CASES({.n = (1 << 28) + 3, SKEWS(1, 2)}, {.n = (UINT64_C(1) << 31) + 5}),
         .limits = LIMITS({"links_written <= n / 8192 + 8", "tiles of at least 8192 values", GRADED,
                           .why = "A tile has at least 8192 values and one link. The other 8 words "
                                  "are for the ticket counter and the like."}),
         .optimised = true}});
