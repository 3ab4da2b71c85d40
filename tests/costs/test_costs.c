/* `check --costs`, as a user and a script see it. */
#include <stdlib.h>
#include <string.h>

#include "support/support.h"
#include "util/alloc.h"
#include "util/text.h"

static Run patterns;

static int run_patterns(void **state)
{
    (void)state;
    patterns = run_check("patterns.cu", "--costs");
    return 0;
}

static int free_patterns(void **state)
{
    (void)state;
    run_free(&patterns);
    return 0;
}

static const json_t *costs_member(const Run *run, const char *key)
{
    return json_object_get(json_object_get(run->json, "costs"), key);
}

static json_int_t number(const json_t *object, const char *key)
{
    assert_true(json_is_integer(json_object_get(object, key)));
    return json_integer_value(json_object_get(object, key));
}

static json_int_t kernel_total(const char *kernel, const char *counter)
{
    const json_t *lines = costs_member(&patterns, "lines");
    json_int_t total = 0;
    for (size_t i = 0; i < json_array_size(lines); i++)
        if (strcmp(json_text(json_array_get(lines, i), "kernel"), kernel) == 0)
            total += number(json_array_get(lines, i), counter);
    return total;
}

static void assert_total(const char *kernel, const char *counter, json_int_t expected)
{
    if (kernel_total(kernel, counter) != expected)
        fail_msg("%s has %lld %s, not %lld", kernel, kernel_total(kernel, counter), counter,
                 expected);
}

static void counts_are_known(void **state)
{
    static const struct {
        const char *kernel, *counter;
        json_int_t count;
    } known[] = {
        {"stride_8", "bank_conflicts", 7},
        {"four_words", "shared_requests", 8 + 1},
        {"four_words", "shared_bytes_read", 512},
        {"four_words", "shared_bytes_written", 1024},
        {"two_words", "shared_requests", 8 + 1},
        {"three_words", "shared_requests", 8 + 1},
        {"two_pairs", "shared_requests", 8 + 2},
        {"read_in_a_loop", "shared_requests", 8 + 4},
        {"four_stores", "shared_requests", 1 + 1},
        {"two_shorts", "shared_requests", 8 + 2},
        {"copy_asynchronously", "shared_requests", 1 + 1},
        {"unproven_pair", "shared_requests", 8 + 2},
        {"shared_atomics", "shared_atomics", 32},
        {"shared_atomics", "barriers", 2},
        {"shifted_load", "excess_sectors", 1},
        {"strided_load", "excess_sectors", 28},
        {"vector_load", "bytes_read", 512},
        {"vector_load", "bytes_written", 128},
        {"uneven_loop", "branches", 4},
        {"uneven_loop", "divergent_branches", 3},
        {"unlikely_branch", "divergent_branches", 2},
        {"unlikely_branch", "global_atomics", 16},
        {"nested_loops", "divergent_branches", 6},
    };
    (void)state;
    assert_clean(&patterns);
    for (size_t i = 0; i < COUNT_OF(known); i++)
        assert_total(known[i].kernel, known[i].counter, known[i].count);
}

/* The record's second line names its columns. Its rows for labs start with a digit. */
static void memory_counts_are_an_h100s(void **state)
{
    static const char *const exact =
        " shared_passes bank_conflicts global_requests sectors barriers "
        "global_atomics ";
    (void)state;
    char *record = read_text("h100/kernels.txt"), *rest = record;
    strsep(&rest, "\n");
    const char *headings = strsep(&rest, "\n");
    json_int_t kernels = 0;
    for (char *row; (row = strsep(&rest, "\n")) && *row >= 'a'; kernels++) {
        const char *kernel = strsep(&row, " ");
        for (const char *at = strchr(headings, ' '); at; at = strchr(at + 1, ' ')) {
            char *counter = xformat("%.*s", (int)strcspn(at + 1, " "), at + 1);
            json_int_t measured = strtoll(row, &row, 10);
            if (strstr(exact, counter))
                assert_total(kernel, counter, measured);
            free(counter);
        }
    }
    assert_int_equal(kernels, json_integer_value(costs_member(&patterns, "launches")));
    free(record);
}

static void keeps_the_worst_request(void **state)
{
    (void)state;
    const json_t *line = json_array_get(costs_member(&patterns, "lines"), 1);
    const json_t *worst = json_object_get(line, "worst_shared");
    assert_string_equal(json_text(line, "kernel"), "stride_2");
    assert_string_equal(json_text(line, "file"), "patterns.cu");
    assert_string_equal(json_text(worst, "array"), "tile");
    assert_int_equal(number(worst, "size"), 4);
    assert_int_equal(number(worst, "lanes"), UINT32_MAX);
    assert_int_equal(json_integer_value(json_array_get(json_object_get(worst, "offsets"), 31)),
                     248);
}

static void terminal_has_a_table_for_each_kernel(void **state)
{
    (void)state;
    assert_contains(patterns.out, "\nstrided_load  patterns.cu\n");
    assert_contains(patterns.out,
                    "global memory\n    line  requests  sectors each  excess  bytes\n");
    assert_contains(patterns.out,
                    "  2          18.0      28    256  data[WORDS + threadIdx.x] = data[8 *");
    for (const char *line = patterns.out; *line; line += strcspn(line, "\n") + 1)
        assert_in_range(strcspn(line, "\n"), 0, 100);
}

static void plain_check_shows_none(void **state)
{
    (void)state;
    Run run = run_check("patterns.cu");
    assert_null(json_object_get(run.json, "costs"));
    assert_lacks(run.out, "costs by line");
    run_free(&run);
}

static void debug_program_says_so(void **state)
{
    (void)state;
    const char *program = scratch_path("debug");
    const char *source = scratch_file("debug.cu", "#include <stdio.h>\n__global__ void k() {}\n"
                                                  "int main(int argc, char **) { puts(\"once\"); "
                                                  "if (argc == 1) k<<<1, 1>>>(); }\n");
    Run build = run_synclab("nvcc", source, "-o", program);
    Run run = run_check(program, "--costs"), idle = run_check(program, "--costs", "--", "idle");
    assert_clean(&run);
    assert_contains(run.out, "built with -G");
    assert_string_equal(json_string_value(costs_member(&run, "build")), "debug");
    assert_lacks(strstr(run.out, "once") + 1, "once");
    assert_contains(idle.out, "no kernel ran");
    run_free(&build);
    run_free(&run);
    run_free(&idle);
}

static void lab_shows_the_case_asked_for(void **state)
{
    (void)state;
    Run run = run_check("0", "--file", "../../solutions/00_first_barrier/1_barrier.cu", "--costs",
                        "--case", "n = 256");
    assert_string_equal(json_string_value(costs_member(&run, "input")), "n = 256");
    assert_int_equal(number(costs_member(&run, "total"), "bytes_read"), 1024);
    assert_contains(run.out, "costs by line  n = 256: 1 launch");
    run_free(&run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_are_known),
        cmocka_unit_test(memory_counts_are_an_h100s),
        cmocka_unit_test(keeps_the_worst_request),
        cmocka_unit_test(terminal_has_a_table_for_each_kernel),
        cmocka_unit_test(plain_check_shows_none),
        cmocka_unit_test(debug_program_says_so),
        cmocka_unit_test(lab_shows_the_case_asked_for),
    };
    return cmocka_run_group_tests(tests, run_patterns, free_patterns);
}
