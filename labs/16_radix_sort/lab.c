/* Lab 16: a radix sort of 32-bit keys, from a split on one bit to one sweep for each digit.
 *
 * A call sorts by its keys' lowest bits. The other bits then show whether equal keys kept their
 * order, and a case of one digit costs a quarter of a whole sort. The contract ends below 2^30, so
 * that a count fits a 32-bit link. */
#define LAB_VERSION 1
#include <stdlib.h>
#include <synclab/speed.h>

/* Flags of Case::variant. */
enum { EXTREME_BYTES = SPEED_OWN, ONE_DIGIT = 2 * SPEED_OWN };

#define EXTREMES .variant = EXTREME_BYTES, .note = "bytes of 0 and 255"
#define ALL_EQUAL .variant = ONE_DIGIT, .note = "equal lowest bytes"

enum { DIGIT_BITS = 8, RADIX = 1 << DIGIT_BITS };

static uint64_t scratch_words(uint64_t n)
{
    return 4 * n + 16384;
}

/* The cases for a GPU have their length in Case::n, which `bench --size` changes. */
static uint64_t length_of(const Case *input)
{
    return input->n ? input->n : size_of(input, "n");
}

/* Extreme bytes make many keys equal, some of them to any padding of a short tile. */
static uint32_t shape_key(uint32_t key, int variant)
{
    if (variant & EXTREME_BYTES)
        return (key & 0x01010101) * 0xff;
    return variant & ONE_DIGIT ? (key & ~0xffU) | 0x5a : key;
}

static void sort_on_digit(const uint32_t *from, uint64_t n, unsigned shift, uint32_t *to)
{
    uint64_t next[RADIX + 1] = {0};
    for (uint64_t i = 0; i < n; i++)
        next[(from[i] >> shift) % RADIX + 1]++;
    for (int digit = 1; digit < RADIX; digit++)
        next[digit] += next[digit - 1];
    for (uint64_t i = 0; i < n; i++)
        to[next[(from[i] >> shift) % RADIX]++] = from[i];
}

static void sort_on_host(const uint32_t *keys, uint64_t n, unsigned bits, uint32_t *sorted)
{
    uint32_t *spare = malloc((n + 1) * sizeof *spare);
    for (unsigned shift = 0; shift < bits; shift += DIGIT_BITS) {
        uint32_t *to = (bits - shift) / DIGIT_BITS % 2 ? sorted : spare;
        sort_on_digit(keys, n, shift, to);
        keys = to;
    }
    free(spare);
}

/* A second call is shorter, and gets the scratch as the first one left it. */
static void plan_sort(Plan *plan, const Case *input)
{
    uint64_t longest = length_of(input), bits = size_of(input, "bits");
    Buffer *scratch = plan_output(plan, "scratch", TYPE_U32, scratch_words(longest));
    for (int call = 0; call <= input->twice; call++) {
        uint64_t n = call ? longest * 3 / 4 : longest;
        Buffer *keys = plan_input(plan, "keys", TYPE_U32, n);
        Buffer *sorted = plan_output(plan, "sorted", TYPE_U32, n);
        keys->skew = input_skew(input);
        sorted->skew = output_skew(input);
        fill_ints(keys, 0, UINT32_MAX);
        uint32_t *key = keys->data;
        for (uint64_t i = 0; i < n && !keys->given; i++)
            key[i] = shape_key(key[i], input->variant);
        PLAN_CALL(plan, arg_buffer(keys), arg_int(n), arg_int(bits), arg_buffer(sorted),
                  arg_buffer(scratch));
        sort_on_host(key, n, (unsigned)bits, expect_array(plan, sorted));
    }
}

/* The first key has the largest digit, so it moves to the end, past all that the scans carry. The
 * others have the digit 0. The last of them differs in its upper bits, and so shows it if its tile
 * lands too early. */
static void plan_full_size(Plan *plan, const Case *input)
{
    uint64_t n = length_of(input);
    Buffer *keys = plan_output(plan, "keys", TYPE_U32, n);
    Buffer *sorted = plan_output(plan, "sorted", TYPE_U32, n);
    Buffer *scratch = plan_output(plan, "scratch", TYPE_U32, scratch_words(n));
    PLAN_CALL(plan, arg_buffer(keys), arg_int(n), arg_int(size_of(input, "bits")),
              arg_buffer(sorted), arg_buffer(scratch));

    int64_t usual = RADIX * (1 + (int64_t)plan_random(plan, 99));
    fill_ends(keys, usual + RADIX - 1, usual, usual + RADIX);
    EXPECT_FROM(plan, sorted, 0, usual);
    EXPECT_FROM(plan, sorted, n - 2, usual + RADIX);
    EXPECT_FROM(plan, sorted, n - 1, usual + RADIX - 1);
}

static double keys_sorted(const Case *input)
{
    return (double)length_of(input);
}

/* In these cases the keys are random, and nobody polls a link twice. A fixed grid that counts
 * digits makes as many atomics for a short input as for a long one, so the limits allow for them.
 */
#define GRADED "n >= 32768 && bits >= 16 && ascending"

LAB(.title = "radix sort",
    .prototype = "void radix_sort(const unsigned *keys, int n, int bits, unsigned *sorted, "
                 "unsigned *scratch)",
    .plan = plan_sort, .full_size_plan = plan_full_size,
    .terms = TERMS({"passes", "the number of 8-bit digits to sort by", "bits / 8"},
                   {"links", "the number of links that the tiles write", "signal_words"},
                   {"links_read", "the number of links that all the warps read", "trip_words"}),
    // The host may read a total for each bit. Before stage 3, one thread may move a whole tile.
    .limits =
        LIMITS(LIMIT_ON_DEVICE("16 * bits"), LIMIT_BUSIEST_THREAD("passes * (32768 + n / 4)"),
               LIMIT_OWN_KERNELS, LIMIT_INTACT("keys"), LIMIT_NO_LEAK,
               {"blocks > launches", "the work shared among several blocks", "n > 16384",
                .why = "Some launch must have several blocks, because one block uses only one SM."},
               LIMIT_SHARED_AMONG_BLOCKS("keys", "0.75 * (4 * n)", "n >= 65536 && lockstep")),
    .bench = {.cases = CASES({"bits = 32", .n = 1 << 20}, {"bits = 32", .n = 1 << 24},
                             {"bits = 32", .n = 1 << 28}),
              .unit = "Gkeys/s",
              .work = keys_sorted},
    .stages = {
        {.name = "a stable split",
         .task = "Make each split stable: keys with the same bit keep their order.",
         .sizes = "n = 0..1073741823, bits = 8..32 by 8",
         .cases = CASES({"n = 300, bits = 8"}, {"n = 0, bits = 32"}, {"n = 1, bits = 8"},
                        {"n = 1025, bits = 32"}, {"n = 543, bits = 24", EXTREMES},
                        {"n = 8192, bits = 8", ALL_EQUAL},
                        {"n = 16411, bits = 8", SKEWS(1, 2), .twice = true,
                         .simulation = {.sm_count = 2, .blocks_per_sm = 1}}),
         .full_size_cases = CASES({"n = 1073741823, bits = 8", .simulation = {.overtaking = true}}),
         .gpu_cases = CASES({"bits = 32", .n = (1 << 20) + 1, .twice = true})},
        {.name = "eight bits a pass",
         .task = "Sort by eight bits in each pass, with a histogram for each tile and one scan.",
         // Only overtaking reads a link before it is written, and so shows it uncleared.
         .cases = CASES({"n = 32768, bits = 16", .typical = true,
                         .simulation = {.overtaking = true, .single_run = true}}),
         .gpu_cases = CASES({"bits = 24", .n = (1 << 24) + 1, EXTREMES}),
         .limits = LIMITS(
             {"bytes_written <= 7.5 * n * passes + 4 * global_atomics",
              "one move of each key for every eight bits", GRADED,
              .why = "Writing each key once takes 4 * n bytes in each pass. The rest is for the "
                     "table of counts, and is enough if a tile has at least 1024 keys.",
              .advice = "Sort by a digit of eight bits in each pass, and use large tiles."})},
        {.name = "ranking within a warp",
         .task = "Let each warp find the places of 32 keys at once.",

         .limits = LIMITS(
             {"shared_requests + global_requests <= 2 * n * passes + global_atomics / 8",
              "whole warps that rank the keys", GRADED,
              .why = "A request is one load, store or atomic by a warp. A thread that goes through "
                     "the keys alone needs more than two for each key. A warp that ranks 32 keys "
                     "at once needs fewer than one.",
              .advice = "Let the lanes that have the same digit find each other."},
             {"lone_requests < n * passes", "whole warps that rank the keys", GRADED,
              .why = "If the lanes of a warp take turns, each key needs at least one such request.",
              .advice = "Let the lanes that have the same digit find each other.",
              .if_previous_met = true}),
         .optimised = true},
        {.name = "a scatter through shared memory",
         .task = "Sort each tile in shared memory first, so that the stores are coalesced.",

         .limits = LIMITS(
             {"sectors <= n * passes + global_atomics / 8", "coalesced stores", GRADED,
              .why = "A scatter from registers alone takes nearly a sector for each key. Through "
                     "shared memory the whole pass takes less, if a tile has at least 2048 keys "
                     "and the scan is coalesced too.",
              .advice = "Let neighbouring lanes load neighbouring keys, and store neighbouring "
                        "keys of the sorted tile. Larger tiles help too."}),
         .optimised = true},
        {.name = "one sweep",
         .task = "Count all digits first. Then read each key once a pass, and look back for each "
                 "digit.",
         .cases = CASES({"n = 16411, bits = 32", .twice = true,
                         .simulation = {.overtaking = true, .single_run = true}},
                        {"n = 131072, bits = 8",
                         .simulation = {.lockstep = true, .single_run = true}}),
         .full_size_cases = CASES(
             {"n = 524288, bits = 8", .simulation = {.single_run = true}},
             {"n = 6291459, bits = 8", .simulation = {.overtaking = true, .single_run = true}},
             {"n = 1073741823, bits = 8", .simulation = {.overtaking = true, .single_run = true}}),
         .gpu_cases = CASES({"bits = 32", .n = (1 << 28) + 3, SKEWS(1, 2)},
                            {"bits = 8", .n = (1 << 30) - 1, ALL_EQUAL}),
         .limits = LIMITS(
             {"bytes_read <= 4 * n * (passes + 1.5) + 8 * (links_read + global_atomics)",
              "one read of each key in each pass", GRADED,
              .why = "One kernel reads the keys to count all their digits. After that, each pass "
                     "reads them once.",
              .advice = "Publish the tile's counts, and find its places by look-back."},
             {"launches <= 2 * passes + 4", "one sweep for each digit", GRADED,
              .why = "Each pass has one kernel that moves keys, and perhaps one that clears links.",
              .if_previous_met = true},
             {"chain <= links / 256 / 2 + 3", "look-back in place of a chain",
              "n >= 131072 && lockstep",
              .why = "There are links / 256 tiles. The chain has a round trip for every tile if "
                     "each tile waits for the tile before it, or if a look-back does not stop at a "
                     "prefix."}),
         .optimised = true}});
