// Through the real command: when one run stands for all schedules, and that the report on a large
// launch is the same on one core as on all.
#include <sched.h>
#include <string.h>

#include "support/support.h"
#include "util/alloc.h"

#define SCENARIOS PROGRAM_DIR "/scenarios"
#define CLAIM "no schedule can race on th"
#define STARTER SYNCLAB_SOURCE_DIR "/labs/00_first_barrier/first_barrier.cu"
#define SOLUTION SYNCLAB_SOURCE_DIR "/solutions/00_first_barrier/1_barrier.cu"

static void assert_claim(const Run *run, const char *scenario, bool exhaustive, size_t runs)
{
    const json_t *claim = json_object_get(run->json, "exhaustive");
    if (!json_is_boolean(claim) || json_is_true(claim) != exhaustive ||
        text_has_words(run->out, CLAIM) != exhaustive ||
        json_array_size(json_object_get(run->json, "runs")) != runs)
        fail_msg("%s should %sbe exhaustive, in %zu runs:\n%s", scenario, exhaustive ? "" : "not ",
                 runs, run->out);
}

static void assert_passes(const char *group, const char *scenario, bool exhaustive)
{
    Run run = run_check(SCENARIOS, "--", group, scenario);
    assert_clean(&run);
    assert_claim(&run, scenario, exhaustive, exhaustive ? 1 : 3);
    run_free(&run);
}

static void programs_with_only_barriers_run_once(void **state)
{
    (void)state;
    static const char *const scenarios[] = {"map", "bytes", "managed", "barriers", "syncwarp"};
    for (size_t i = 0; i < COUNT_OF(scenarios); i++)
        assert_passes("right", scenarios[i], true);
    assert_passes("probe", "one_prints", true);
}

static void programs_that_can_see_the_order_make_no_claim(void **state)
{
    (void)state;
    static const char *const scenarios[] = {"all_print", "prints_memory", "volatile",
                                            "mask",      "clock",         "heap",
                                            "query",     "host_threads",  "openmp"};
    for (size_t i = 0; i < COUNT_OF(scenarios); i++)
        assert_passes("probe", scenarios[i], false);
    assert_passes("right", "late_atomic", false);
}

static void schedules_that_are_asked_for_all_run(void **state)
{
    (void)state;
    Run run = run_check(SCENARIOS, "--schedules", "4", "--", "right", "barriers");
    assert_clean(&run);
    assert_claim(&run, "barriers", true, 4);
    run_free(&run);
}

// The command inherits this process's set of cores.
static Run run_on_one_core(const char *const *arguments)
{
    cpu_set_t all, one;
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    Run run = run_check_with(arguments, NULL);
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
    return run;
}

static Run run_on_any_cores(const char *const *arguments)
{
    Run run = run_check_with(arguments, NULL), alone = run_on_one_core(arguments);
    assert_string_equal(run.out, alone.out);
    assert_true(json_equal(run.json, alone.json));
    run_free(&alone);
    return run;
}

static void a_fault_in_the_last_block_is_found_on_any_cores(void **state)
{
    (void)state;
    static const char *const scenarios[][2] = {
        {"late_read", "race error blocks"},       {"late_write", "race error blocks"},
        {"late_shared_race", "race error warps"}, {"late_overrun", "out-of-bounds"},
        {"late_unwritten", "uninitialized"},      {"unwritten_copied", "uninitialized"},
        {"late_divergence", "barrier-divergence"}};
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        Run run = run_on_any_cores(ARGV(SCENARIOS, "--", "wrong", scenarios[i][0]));
        assert_verdict(&run, "fail");
        assert_finding(&run, scenarios[i][1]);
        assert_claim(&run, scenarios[i][0], false, 3);
        run_free(&run);
    }
}

// The starter fails on an early case, so any case that ran beside that one must be left out.
static void a_lab_gets_the_same_report_on_any_cores(void **state)
{
    (void)state;
    Run run = run_on_any_cores(ARGV("00", "--file", STARTER));
    assert_verdict(&run, "fail");
    assert_claim(&run, "the starter", false, 0);
    run_free(&run);

    run = run_on_any_cores(ARGV("00", "--stage", "1", "--file", SOLUTION));
    assert_verdict(&run, "pass");
    assert_claim(&run, "the solution", true, 0);
    run_free(&run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(programs_with_only_barriers_run_once),
        cmocka_unit_test(programs_that_can_see_the_order_make_no_claim),
        cmocka_unit_test(schedules_that_are_asked_for_all_run),
        cmocka_unit_test(a_fault_in_the_last_block_is_found_on_any_cores),
        cmocka_unit_test(a_lab_gets_the_same_report_on_any_cores),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
