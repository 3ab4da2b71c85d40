/* The GPU's back end and its agent, with mock_gpu.c in place of a card. */
#include <stdlib.h>

#include "judge/gpu/agent/protocol.h"
#include "judge/gpu/gpu_trial.h"
#include "support/support.h"

static GpuCase tally;
static uint64_t spare_sums; // after those that are compared

static void run(uint64_t width, uint64_t height, uint64_t pitch, unsigned repeat, char *mishap)
{
    Plan plan = plan_start(width);
    Buffer *image = plan_image(&plan, "image", TYPE_U32, width, height, pitch);
    Buffer *sums = plan_output(&plan, "sums", TYPE_U32, width + spare_sums);
    image->skew = 3;
    fill_ints(image, 0, UINT32_MAX);
    PLAN_CALL(&plan, arg_buffer(image), arg_int(width), arg_int(height), arg_int(pitch),
              arg_buffer(sums));
    uint32_t *expected = expect_array(&plan, sums);
    for (uint64_t i = 0; i < image->count; i++)
        expected[i % width] += ((uint32_t *)image->data)[i];
    expect_only_first(&plan, sums, width);

    free(tally.fault);
    free(tally.skipped);
    tally = (GpuCase){0};
    Text output = {0};
    gpu_trial((char *[]){PROGRAM_DIR "/mock_gpu", mishap, NULL}, &plan, repeat, true, &tally,
              &output);
    free(output.chars);
    plan_free(&plan);
}

static void assert_tally(uint64_t runs, uint64_t wrong, const char *fault)
{
    assert_int_equal(tally.runs, runs);
    assert_int_equal(tally.wrong, wrong);
    assert_contains(tally.fault ? tally.fault : "", fault);
}

static void buffers_of_any_shape_arrive_whole(void **state)
{
    (void)state;
    const uint64_t staged = AGENT_STAGING_BYTES / 4;
    const uint64_t shapes[][3] = {{0, 1, 0},
                                  {5, 3, 64},
                                  {1000, staged / 1000 + 7, 4000},
                                  {1000, staged / 1000 + 7, 4096},
                                  {staged + 9, 2, 4 * staged + 64}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        run(shapes[i][0], shapes[i][1], shapes[i][2], 2, NULL);
        assert_tally(2, 0, "");
    }
}

static void wrong_runs_are_counted(void **state)
{
    (void)state;
    run(5, 3, 64, 6, "skip");
    assert_tally(6, 1, "sums[0] comes out as 3452816845"); // junk, and not the last run's sum
    run(5, 3, 64, 6, "fault");
    assert_tally(3, 1, "illegal address");
    run(5, 3, 64, 6, "exit");
    assert_tally(3, 1, "ends before the function returns");
}

static void only_what_is_compared_is_read_back(void **state)
{
    (void)state;
    spare_sums = 1 << 16;
    run(5, 3, 64, 3, "lock");
    spare_sums = 0;
    assert_tally(3, 0, "");
}

static void a_case_too_large_for_the_card_is_skipped(void **state)
{
    (void)state;
    run(1, 2, 1 << 30, 1, NULL);
    assert_tally(0, 0, "");
    assert_contains(tally.skipped, "out of memory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(buffers_of_any_shape_arrive_whole),
        cmocka_unit_test(wrong_runs_are_counted),
        cmocka_unit_test(only_what_is_compared_is_read_back),
        cmocka_unit_test(a_case_too_large_for_the_card_is_skipped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
