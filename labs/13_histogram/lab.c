// Lab 13: a histogram of bytes, and the largest of their weights.
#define LAB_VERSION 1
#include <float.h>
#include <synclab/sums.h>

enum { BINS = 256, GRADED_SIZE = 1 << 18 };

/* Case::variant. The low four bits say how many bytes `values` starts past a 16-byte boundary. */
enum {
    SKEW_BYTES = 15,
    EQUAL = 16,
    WEIGHED = 32,
    NEGATIVE = 64 | WEIGHED,
    TIED = 128 | WEIGHED,
    RISING = 256 | WEIGHED,
    LOWEST = 512 | WEIGHED,
};

#define SKEWED(bytes) .variant = (bytes), .note = "skew " #bytes
#define ALL_EQUAL .variant = EQUAL, .note = "all equal"
#define WITH_WEIGHTS .variant = WEIGHED, .note = "with weights"

static bool has(const Case *input, int flags)
{
    return (input->variant & flags) == flags;
}

/* The first weight is the largest, and after it each offer beats the one before. So the first
 * thread may have to try once for each. Later weights rise only once a warp, which is quicker to
 * simulate and still gives one offer for each block of a large grid. */
static float rising_weight(uint64_t i, uint64_t n)
{
    enum { SINGLE_STEPS = 10240 };
    return (float)(i == 0 ? n : i < SINGLE_STEPS ? i : i / 32 * 32);
}

static void fill_weights(Plan *plan, Buffer *weights, const Case *input, int call)
{
    float *weight = weights->data;
    if (has(input, LOWEST))
        fill_floats(weights, -FLT_MAX, -0.99 * FLT_MAX);
    else if (has(input, NEGATIVE) || call > 0)
        fill_floats(weights, -900, -1);
    else
        fill_floats(weights, -100, 100);
    if (weights->given)
        return;
    for (uint64_t i = 0; has(input, RISING) && i < weights->count; i++)
        weight[i] = rising_weight(i, weights->count);
    for (int k = 0; has(input, TIED) && k < 40; k++)
        weight[plan_random(plan, weights->count)] = 100.5F;
}

static void expect_peak(Plan *plan, const Buffer *weights, const Buffer *peak, const Buffer *index)
{
    const float *weight = weights->data;
    uint64_t best = 0;
    for (uint64_t i = 1; i < weights->count; i++)
        best = weight[i] > weight[best] ? i : best;
    expect_float(plan, peak, "the peak", weight[best], 0);
    expect_int(plan, index, "the peak's index", (int64_t)best);
    expect_unchanged(plan, weights);
}

/* A second call has lower weights, and so shows a peak that is left from the first. */
static void plan_one_call(Plan *plan, const Case *input, int call)
{
    uint64_t n = input->n >> call;
    Buffer *values = plan_input(plan, "values", TYPE_U8, n);
    values->skew = input->variant & SKEW_BYTES;
    int64_t only = 129 + (int64_t)plan_random(plan, 100);
    fill_ints(values, has(input, EQUAL) ? only : 0, has(input, EQUAL) ? only : BINS - 1);
    Buffer *bins = plan_output(plan, "bins", TYPE_U32, BINS);
    Buffer *weights = NULL, *peak = NULL, *index = NULL;
    if (has(input, WEIGHED) && n > 0) {
        weights = plan_input(plan, "weights", TYPE_F32, n);
        fill_weights(plan, weights, input, call);
        peak = plan_output(plan, "peak", TYPE_F32, 1);
        index = plan_output(plan, "peak_index", TYPE_U32, 1);
    }
    PLAN_CALL(plan, arg_buffer(values), arg_int(n), arg_buffer(bins), arg_buffer(weights),
              arg_buffer(peak), arg_buffer(index));

    const uint8_t *value = values->data;
    uint32_t *expected = expect_array(plan, bins);
    for (uint64_t i = 0; i < n; i++)
        expected[value[i]]++;
    expect_unchanged(plan, values);
    if (weights)
        expect_peak(plan, weights, peak, index);
}

static void plan_histogram(Plan *plan, const Case *input)
{
    for (int call = 0; call <= input->twice; call++)
        plan_one_call(plan, input, call);
}

/* The last weight is the largest, and its index is too large for a float to hold. */
static void plan_full_size(Plan *plan, const Case *input)
{
    enum { FIRST = 3, USUAL = 7, LAST = 250 };
    Buffer *values = plan_output(plan, "values", TYPE_U8, input->n);
    Buffer *bins = plan_output(plan, "bins", TYPE_U32, BINS);
    Buffer *weights = NULL, *peak = NULL, *index = NULL;
    fill_ends(values, FIRST, USUAL, LAST);
    if (has(input, WEIGHED)) {
        weights = plan_output(plan, "weights", TYPE_F32, input->n);
        fill_ends(weights, USUAL, FIRST, LAST);
        peak = plan_output(plan, "peak", TYPE_F32, 1);
        index = plan_output(plan, "peak_index", TYPE_U32, 1);
    }
    PLAN_CALL(plan, arg_buffer(values), arg_int(input->n), arg_buffer(bins), arg_buffer(weights),
              arg_buffer(peak), arg_buffer(index));
    if (weights) {
        expect_float(plan, peak, "the peak", LAST, 0);
        expect_int(plan, index, "the peak's index", (int64_t)input->n - 1);
    }
    uint32_t *expected = expect_array(plan, bins);
    expected[FIRST] = expected[LAST] = 1;
    expected[USUAL] = (uint32_t)input->n - 2;
}

#define GRADED "n >= 262144"

LAB(.title = "a histogram",
    .prototype = "void histogram(const unsigned char *values, size_t n, unsigned *bins, "
                 "const float *weights, float *peak, unsigned *peak_index)",
    .plan = plan_histogram, .full_size_plan = plan_full_size,
    // One thread may clear a block's bins and add them up, and another may do so for each launch.
    .limits = LIMITS(LIMITS_PARALLEL_WORK("2048 + n / 8")),
    // A grid that is sized to fill the GPU then has many values a thread at the sizes that we run.
    .simulation = {.sm_count = 2},
    .bench = {.cases = CASES({.n = 1 << 26}, {.n = 1 << 30}, {.n = 1 << 26, ALL_EQUAL},
                             {.n = 1 << 30, ALL_EQUAL})},
    .stages = {
        {.name = "atomics",
         .task = "Count every value, with no race.",
         .sizes = "n = 0..2^30",
         .cases = CASES({.n = 1000}, {.n = 0}, {.n = 1}, {.n = 257, SKEWED(1)},
                        {.n = 5000, ALL_EQUAL}, {.n = 20011, .twice = true}),
         .full_size_cases = CASES({.n = AWKWARD(30), .simulation = {.sm_count = 2}}),
         .gpu_cases = CASES({.n = (1 << 24) + 1, .twice = true})},
        {.name = "private bins",
         .task =
             "Let each block count in shared memory, and add its counts to the bins at the end.",
         .cases = CASES({.n = 255},
                        {.n = GRADED_SIZE, .typical = true, .simulation = {.single_run = true}}),
         .gpu_cases = CASES({.n = 1 << 30, ALL_EQUAL}),
         .limits = LIMITS(
             {"global_atomics <= n / 2", "bins that are private to each block", GRADED,
              .why =
                  "A block needs one atomic for each of its 256 bins, and not one for each value.",
              .advice = "Count in shared memory, and give each block at least 512 values."},
             {"bytes_written <= 2 * n + 4096", "bins in shared memory", GRADED,
              .why = "Only a block's final counts go to global memory.", .if_previous_met = true},
             {"bytes_read(values) <= 2 * n", "each value counted by one block", GRADED,
              .why = "Each block reads only its own part of the values."})},
        {.name = "a maximum and its index, with no lock",
         .task = "Find the largest weight and its index, with a compare-and-swap loop.",
         .cases = CASES(
             {.n = 1000, WITH_WEIGHTS}, {.n = 1, WITH_WEIGHTS},
             {.n = 700, .variant = NEGATIVE, .note = "negative weights"},
             {.n = 40, .variant = LOWEST, .note = "weights near -FLT_MAX"},
             {.n = 5000, .variant = TIED, .note = "equal weights", .simulation = {.random = 1}},
             {.n = 800, WITH_WEIGHTS, .simulation = {.lockstep = true, .random = 1}},
             {.n = 32768,
              .variant = RISING,
              .note = "rising weights",
              .simulation = {.starving = true, .single_run = true, .sm_count = 64}},
             {.n = 6011, .twice = true, WITH_WEIGHTS}),
         .full_size_cases = CASES({.n = 1 << 30, WITH_WEIGHTS, .simulation = {.sm_count = 1}}),
         .gpu_cases = CASES({.n = (1 << 24) + 1, WITH_WEIGHTS}),
         .chosen = {WITH_WEIGHTS},
         .limits = LIMITS({"locks == 0", "an update with no lock"})},
        {.name = "no contention",
         .task = "Give each lane its own copy of the bins, in its own bank of shared memory.",
         .cases = CASES({.n = GRADED_SIZE, ALL_EQUAL, .simulation = {.single_run = true}}),
         .limits = LIMITS({"atomic_conflicts <= 1.25 * n / 32",
                           "atomics that do not wait for each other", GRADED,
                           .why = "The warps make n / 32 requests. With one copy of the bins, a "
                                  "request has about 2.5 conflicts on random values and 31 on "
                                  "equal values. With a copy for each lane it has none."}),
         .optimised = true},
        {.name = "16-byte loads",
         .task = "Load 16 values at a time, from any pointer.",
         .cases = CASES({.n = 5, SKEWED(3)}, {.n = 15, SKEWED(1)}, {.n = 16}, {.n = 47, SKEWED(8)},
                        {.n = 33006, SKEWED(4)},
                        {.n = GRADED_SIZE, SKEWED(15), .simulation = {.single_run = true}}),
         .gpu_cases = CASES({.n = (1 << 30) - 3, SKEWED(5)}),
         .limits = LIMITS({"global_requests(values) <= 1.25 * n / 512", "16-byte loads", GRADED,
                           .why = "A warp that loads 16 bytes for each lane gets 512 values in one "
                                  "request. You may use a quarter more requests than that takes."},
                          {"sectors(values) <= 1.25 * n / 32", "coalesced loads", GRADED,
                           .why = "A sector holds 32 values. You may use a quarter more sectors "
                                  "than the values fill."}),
         .optimised = true}});
