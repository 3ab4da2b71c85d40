/* Lab 14: a tiled matrix product, from two barriers a step to asynchronous copies.
 *
 * The student chooses the tile. One pair of tiles that is twice as deep passes as few barriers as
 * two pairs do, so the limit is on the kind of barrier, and not on their number. */
#define LAB_VERSION 1
#include <synclab.h>

#define IF_LARGE "m >= 64 && k >= 64 && n >= 64"
#define IF_LONG "k >= 512 && m >= 32 && n >= 32"

/* The product of large matrices would take the host minutes, so there the rows of `a` repeat. */
static uint64_t distinct_rows(uint64_t m, uint64_t k, uint64_t n)
{
    enum { QUICK_PRODUCT = 1 << 27, PERIOD = 61 };
    return m * k * n > QUICK_PRODUCT && m > PERIOD ? PERIOD : m;
}

/* No partial sum is larger than this. */
static double largest_sum(const Buffer *a, const Buffer *b, uint64_t k)
{
    double sum = (double)k;
    for (int i = 0; i < 2; i++) {
        const Buffer *matrix = i ? b : a;
        float largest = 0;
        for (uint64_t at = 0; at < matrix->count; at++) {
            float value = ((const float *)matrix->data)[at];
            largest = value > largest ? value : -value > largest ? -value : largest;
        }
        sum *= largest;
    }
    return sum;
}

static void plan_product(Plan *plan, const Case *input)
{
    enum { ROUNDINGS = 64 }; // the errors of values of both signs mostly cancel
    uint64_t m = size_of(input, "m"), k = size_of(input, "k"), n = size_of(input, "n");
    Buffer *a = plan_input(plan, "a", TYPE_F32, m, k), *b = plan_input(plan, "b", TYPE_F32, k, n);
    Buffer *c = plan_output(plan, "c", TYPE_F32, m, n);
    fill_floats(a, -1, 1);
    fill_floats(b, -1, 1);
    uint64_t rows = a->given ? m : distinct_rows(m, k, n);
    float *left = a->data, *right = b->data;
    for (uint64_t at = rows * k; at < m * k; at++)
        left[at] = left[at - rows * k];
    PLAN_CALL(plan, arg_buffer(a), arg_buffer(b), arg_buffer(c), arg_int(m), arg_int(k),
              arg_int(n));

    double *product =
        expect_floats(plan, c, float_sum_tolerance(largest_sum(a, b, k), ROUNDINGS), 0);
    for (uint64_t row = 0; row < rows; row++)
        for (uint64_t i = 0; i < k; i++)
            for (uint64_t column = 0; column < n; column++)
                product[row * n + column] += (double)left[row * k + i] * right[i * n + column];
    for (uint64_t at = rows * n; at < m * n; at++)
        product[at] = product[at - rows * n];
}

static double operations(const Case *input)
{
    return 2.0 * (double)(size_of(input, "m") * size_of(input, "k") * size_of(input, "n"));
}

LAB(.title = "a tiled matrix product",
    .prototype = "void tiled_matmul(const float *a, const float *b, float *c, int m, int k, int n)",
    .plan = plan_product,
    .limits = LIMITS(
        LIMIT_ON_DEVICE("16"),
        {"thread_accesses <= m * k * n / 8", "the work shared among the threads", .when = IF_LARGE,
         .why = "The work must be spread over many threads."},
        {"bytes_read <= 2 * m * k * n", "tiles in shared memory", .when = IF_LARGE,
         .why = "With no tiles, each of the m * k * n multiplications reads 8 bytes. Tiles of "
                "16 x 16 divide that by 16."},
        {"shared_bytes_written >= 4 * k * (m + n)", "tiles in shared memory", .when = IF_LARGE,
         .why = "Every element of both inputs must pass through shared memory.",
         .if_previous_met = true},
        LIMIT_INTACT("a"), LIMIT_INTACT("b"), LIMIT_OWN_KERNELS),
    .bench = {.cases = CASES({"m = 256, k = 4096, n = 256"}, {"m = 1024, k = 1024, n = 1024"},
                             {"m = 4096, k = 4096, n = 4096"}),
              .unit = "GFLOP/s",
              .work = operations},
    .stages = {
        {.name = "the second barrier",
         .task = "Let no thread overwrite a tile that another thread still reads.",
         .sizes = "m = 32..4096 by 32, k = 32..4096 by 32, n = 32..4096 by 32",
         .cases = CASES({"m = 32, k = 32, n = 32"}, {"m = 64, k = 96, n = 64"},
                        {"m = 32, k = 32, n = 96"}),
         .gpu_cases = CASES({"m = 1024, k = 1024, n = 1024"})},
        {.name = "any size",
         .task = "Multiply matrices of any size, with no thread returning early.",
         .sizes = "m = 1..4096, k = 1..4096, n = 1..4096",
         .cases = CASES({"m = 5, k = 7, n = 3"}, {"m = 1, k = 1, n = 1"},
                        {"m = 17, k = 65, n = 33"}, {"m = 67, k = 15, n = 31"},
                        {"m = 4096, k = 1, n = 1", .simulation = {.single_run = true}},
                        {"m = 1, k = 1, n = 4096", .simulation = {.single_run = true}},
                        {"m = 1, k = 4096, n = 1", .simulation = {.single_run = true}}),
         .gpu_cases = CASES({"m = 1001, k = 4095, n = 2049"})},
        {.name = "double buffering",
         .task = "Keep two pairs of tiles, so that each step needs only one barrier.",
         .cases = CASES({"m = 32, k = 512, n = 32", .typical = true,
                         .simulation = {.single_run = true}}),
         .limits = LIMITS(
             {"one_sided_barriers <= block_waits / 4 + 2", "one barrier a step", .when = IF_LONG,
              .why = "With two barriers a step, every barrier is of this kind. With one barrier a "
                     "step, a block both reads and loads tiles before nearly every barrier.",
              .advice = "Load each step's tiles into the pair that the previous step does not "
                        "use. The second barrier is then not needed."})},
        {.name = "asynchronous copies",
         .task =
             "Load the next tiles with asynchronous copies while you multiply the present ones.",
         .gpu_cases = CASES({"m = 4096, k = 4096, n = 4096"}),
         .limits = LIMITS(
             {"async_bytes >= 3 / 4 * bytes_read", "tiles loaded by asynchronous copies",
              .when = IF_LONG, .why = "Both tiles must be loaded in this way.",
              .advice = "Load both tiles with __pipeline_memcpy_async()."},
             {"stalled_async_bytes <= async_bytes / 4", "copies that run beside the arithmetic",
              .when = IF_LONG, .if_previous_met = true,
              .why = "A copy gains nothing if the thread waits for it right after starting it.",
              .advice = "Start the copies for the next step, then multiply the present tiles, and "
                        "only then wait."})}});
