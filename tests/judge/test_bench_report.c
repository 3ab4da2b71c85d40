/* The statistics, and the table, JSON and chart of a made-up bench. */
#include <stdlib.h>
#include <string.h>

#include "report/bench.h"
#include "support/support.h"
#include "util/map.h"

static const Lab lab = {.name = "42_made_up"};

static Contender contender(BenchRole role, const char *name, uint64_t bytes, double median)
{
    BenchTimes times = {median / 2, median * 0.99, median, median * 1.02, median * 2};
    return (Contender){role, xstrdup(name),
                       .at = {{bytes, (double)bytes, times}, {bytes, (double)bytes, times}}};
}

static int make_bench(void **state)
{
    static Bench bench;
    bench = (Bench){xstrdup("Card <&>"), "13.0", 90, 21, .cub.version = xstrdup("3.5.0")};
    LabBench made = {&lab,
                     {.path = xstrdup("mine.cu"), .stage_count = 2},
                     .cases = {{.n = 1 << 20, .note = "all equal"}, {.n = 1000}},
                     .case_count = 2};
    LIST_PUSH(made.contenders, contender(ROLE_STUDENT, "your file", 4000000, 8));
    LIST_PUSH(made.contenders, contender(ROLE_SOLUTION, "1_<b>", 4000000, 2));
    LIST_PUSH(made.contenders, contender(ROLE_PEER, "Peer", 4000000, 4));
    LIST_PUSH(made.contenders, contender(ROLE_COPY, "copy", 8000000, 3.2));
    LIST_PUSH(bench.labs, made);
    *state = &bench;
    return 0;
}

static int free_bench(void **state)
{
    bench_free(*state);
    return 0;
}

static void leave_untimed(Bench *bench, BenchRole role, unsigned size, bool wrong)
{
    bench->labs.items[0].contenders.items[role].at[size] =
        (Measurement){.untimed = xstrdup("some reason"), .wrong = wrong};
}

static void quartiles_interpolate(void **state)
{
    (void)state;
    BenchTimes times = bench_summarise((double[]){40, 10, 1000, 20}, 4);
    assert_true(times.least == 10 && times.lower_quartile == 17.5 && times.median == 30);
    assert_true(times.upper_quartile == 280 && times.most == 1000);
}

static void the_median_has_half_of_the_times_on_each_side(void **state)
{
    (void)state;
    for (unsigned count = 1; count <= 64; count++) {
        double sample[64];
        for (unsigned i = 0; i < count; i++)
            sample[i] = (double)(hash_mix(count, i) % 20);
        BenchTimes times = bench_summarise(sample, count);
        unsigned below = 0;
        unsigned above = 0;
        for (unsigned i = 0; i < count; i++) {
            below += sample[i] < times.median;
            above += sample[i] > times.median;
        }
        assert_true(2 * below <= count && 2 * above <= count);
        assert_true(times.least <= times.lower_quartile && times.lower_quartile <= times.median);
        assert_true(times.median <= times.upper_quartile && times.upper_quartile <= times.most);
    }
}

static void the_table_gives_speeds_and_ratios(void **state)
{
    Bench *bench = *state;
    leave_untimed(bench, ROLE_PEER, 1, false);
    StyledText page = {.width = 100};
    report_bench(&page, bench, bench->labs.items);
    assert_contains(page.text.chars, "Card <&>, CUDA 13.0, CUB 3.5.0, median of 21 runs");
    assert_contains(page.text.chars, "n = 2^20, all equal");
    assert_contains(page.text.chars, "n = 1000");
    assert_contains(page.text.chars, "x Peer");
    assert_contains(page.text.chars, "8.0        3.0        500      0.500      0.200\n");
    assert_contains(page.text.chars, "8.0        3.0        500          -      0.200\n");
    assert_contains(page.text.chars, "not timed: some reason");
    free(page.text.chars);
}

static void each_peer_has_a_column(void **state)
{
    Bench *bench = *state;
    Contender *second = &bench->labs.items[0].contenders.items[ROLE_COPY];
    free(second->name);
    *second = contender(ROLE_PEER, "A longer name", 4000000, 6);
    StyledText page = {.width = 100};
    report_bench(&page, bench, bench->labs.items);
    assert_non_null(strstr(page.text.chars, "GB/s     x Peer x A longer name x previous\n"));
    assert_non_null(strstr(page.text.chars, " 500      0.500           0.750\n"));
    free(page.text.chars);
}

static void the_json_has_no_figure_for_what_was_not_timed(void **state)
{
    Bench *bench = *state;
    leave_untimed(bench, ROLE_STUDENT, 1, true);
    char *text = report_bench_json(bench);
    json_t *document = json_loads(text, 0, NULL);
    int version;
    int n;
    int wrong;
    double median;
    double speed;
    double over_peer;
    double over_copy;
    const char *verdict;
    const char *role;
    const char *reason;
    const char *label;
    assert_int_equal(
        json_unpack(
            document,
            "{s:i, s:s, s:[{s:[{s:s, s:[{s:{s:F}, s:F, s:F, s:F}, {s:i, s:s, s:s, s:b !}]}]}]}",
            "version", &version, "verdict", &verdict, "labs", "contenders", "role", &role,
            "results", "microseconds", "median", &median, "gigabytes_per_second", &speed,
            "over_peer", &over_peer, "over_copy", &over_copy, "n", &n, "case", &label, "untimed",
            &reason, "wrong", &wrong),
        0);
    assert_true(version == 1 && n == 1000 && wrong);
    assert_true(median == 8 && speed == 500 && over_peer == 0.5 && over_copy == 0.2);
    assert_string_equal(verdict, "fail");
    assert_string_equal(label, "n = 1000");
    assert_string_equal(json_string_value(json_object_get(document, "cub")), "3.5.0");
    assert_string_equal(role, "student");
    assert_string_equal(reason, "some reason");
    json_decref(document);
    free(text);
}

static void the_chart_is_to_scale_and_keeps_names_as_text(void **state)
{
    Bench *bench = *state;
    leave_untimed(bench, ROLE_PEER, 1, false);
    char *svg = report_bench_chart(bench);
    assert_contains(svg, "width=\"112.0\" height=\"14\" class=\"other\"");
    assert_contains(svg, "width=\"22.4\" height=\"14\" class=\"student\"");
    assert_contains(svg, ">2000 (2.00)<");
    assert_contains(svg, ">not timed<");
    assert_contains(svg, "Card &lt;&amp;&gt;, CUDA 13.0, CUB 3.5.0");
    assert_contains(svg, "1_&lt;b&gt;");
    assert_contains(svg, "prefers-color-scheme:dark");
    assert_lacks(svg, "nan");
    free(svg);
}

static void the_verdict_is_about_the_students_file(void **state)
{
    Bench *bench = *state;
    Findings *findings = &bench->labs.items[0].check.findings;
    findings_add(findings, FINDING_BUDGET, xstrdup("slow"));
    leave_untimed(bench, ROLE_STUDENT, 1, false);
    assert_int_equal(bench_verdict(bench), VERDICT_PASS);
    leave_untimed(bench, ROLE_STUDENT, 0, false);
    assert_int_equal(bench_verdict(bench), VERDICT_INCONCLUSIVE);
    findings_add(findings, FINDING_RACE, xstrdup("race"));
    assert_int_equal(bench_verdict(bench), VERDICT_FAIL);
    bench->labs.items[0].optional = true;
    assert_int_equal(bench_verdict(bench), VERDICT_PASS);
}

static void with_no_peer_each_solution_is_set_beside_the_last(void **state)
{
    static const Lab own_unit = {.name = "43_made_up", .bench.unit = "GFLOP/s"};
    Bench *bench = *state;
    LabBench *made = bench->labs.items;
    made->lab = &own_unit;
    for (size_t i = ROLE_PEER; i <= ROLE_COPY; i++) {
        made->contenders.items[i].role = ROLE_SOLUTION;
        made->contenders.items[i].at[0].work = 16000000;
    }
    StyledText page = {.width = 100};
    report_bench(&page, bench, made);
    assert_contains(page.text.chars, "GFLOP/s x previous\n");
    assert_contains(page.text.chars, "2.0        3.0       2000\n");
    assert_contains(page.text.chars, "4.0        3.0       4000      2.000\n");
    assert_contains(page.text.chars, "3.2        3.0       5000      1.250\n");
    char *svg = report_bench_chart(bench), *json = report_bench_json(bench);
    assert_contains(svg, "GFLOP/s, and in brackets the speed over that of the previous stage");
    assert_contains(svg, ">5000 (1.25)<");
    assert_contains(json, "\"over_previous\": 1.25");
    assert_contains(json, "\"rate\": 5000");
    free(svg);
    free(json);
    free(page.text.chars);
}

#define WITH_BENCH(test) cmocka_unit_test_setup_teardown(test, make_bench, free_bench)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quartiles_interpolate),
        cmocka_unit_test(the_median_has_half_of_the_times_on_each_side),
        WITH_BENCH(the_table_gives_speeds_and_ratios),
        WITH_BENCH(each_peer_has_a_column),
        WITH_BENCH(the_json_has_no_figure_for_what_was_not_timed),
        WITH_BENCH(the_chart_is_to_scale_and_keeps_names_as_text),
        WITH_BENCH(the_verdict_is_about_the_students_file),
        WITH_BENCH(with_no_peer_each_solution_is_set_beside_the_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
