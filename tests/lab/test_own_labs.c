/* An instructor's own labs, in a course folder of theirs, through the real command. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "course/labs.h"
#include "support/support.h"
#include "util/file.h"

#define OWN SYNCLAB_SOURCE_DIR "/tests/lab/own/"
#define PRODUCT OWN "matmul.cu"
#define DEFINITION "labs/05_matmul/lab.c"

/* Copies a file into the course, with the first `old` replaced. Returns the line of the change. */
static unsigned put_changed(const char *from, const char *to, const char *old, const char *new)
{
    char *text = read_text(from);
    assert_contains(text, old);
    const char *at = strstr(text, old);
    char *changed = xformat("%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
    scratch_file(to, changed);
    unsigned line = 1;
    for (const char *c = text; c < at; c++)
        line += *c == '\n';
    free(text);
    free(changed);
    return line;
}

static void put(const char *from, const char *to)
{
    put_changed(from, to, "", "");
}

static int make_course(void **state)
{
    (void)state;
    scratch_file("synclab.conf", "");
    put(OWN "matmul.c", DEFINITION);
    put(OWN "histogram.c", "labs/histogram/lab.c");
    put(OWN "bins.h", "labs/histogram/bins.h");
    scratch_file("labs/histogram/weight.txt", "3");
    return chdir(scratch_path("labs"));
}

static void expect_output(Run run, int status, const char *text)
{
    if (run.status != status || !(text_has_words(run.out, text) || text_has_words(run.err, text)))
        fail_run(&run, text);
    run_free(&run);
}

static void the_textbook_product_passes_by_name_and_by_number(void **state)
{
    (void)state;
    const char *const names[] = {"matmul", "5", "05_matmul"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Run run = run_check(names[i], "--file", PRODUCT);
        assert_clean(&run);
        assert_string_equal(json_text(run.json, "lab"), "05_matmul");
        run_free(&run);
    }
    Run run = run_synclab("stages");
    assert_string_equal(run.out,
                        "05_matmul            1  square\n05_matmul            2  any shape\n"
                        "05_matmul            3  tiles\nhistogram            1  atomics\n");
    run_free(&run);
}

static void expect_product(const char *old, const char *new, const char *kind, const char *words)
{
    put_changed(PRODUCT, "attempt.cu", old, new);
    Run run = run_check("matmul", "--file", scratch_path("attempt.cu"));
    assert_verdict(&run, "fail");
    if (!finding_says(assert_finding(&run, kind), words))
        fail_run(&run, words);
    run_free(&run);
}

static void reports_name_sizes_rows_and_columns(void **state)
{
    (void)state;
    const char *store = "= scale * sum", *floats = "= scale * (row ? (float)sum : sum)";
    expect_product(store, floats, "wrong-result", "c[1][0] comes out as");
    expect_product(store, floats, "wrong-result", "m = 16, k = 16, n = 16");
    expect_product("c[row * n + column]", "c[row == 2 && !column ? n : row * n + column]", "race",
                   "writes c[1][0]");
    expect_product("if (row < m && column < n)", "if (column < n)", "out-of-bounds", "c[50][0]");
}

static void a_budget_holds_only_where_it_is_asked_for(void **state)
{
    (void)state;
    put_changed(PRODUCT, "attempt.cu", "sum += left[y][i] *",
                "sum += (row < m && first + i < k ? a[row * k + first + i] : 0) *");
    Run run = run_synclab("check", "matmul", "--file", scratch_path("attempt.cu"));
    assert_int_equal(run.status, 1);
    assert_contains(run.out, "this stage asks for tiles in shared memory");
    assert_contains(run.out, "= 8 * 16 * 16 * (floor(16 / 8) + 1) = 6144.");
    assert_contains(run.out, "sum += (row < m && first + i < k");
    assert_contains(run.out, "this line has the most bytes read from a: 32768");
    run_free(&run);
}

static void limits_are_printed_from_the_definition(void **state)
{
    (void)state;
    const char *limit = "Bytes read from `a`: at most `8 * m * k * (floor(n / 8) + 1)`.";
    expect_output(run_synclab("lab", "limits", "matmul"), 0, limit);
    expect_output(run_synclab("lab", "limits", "matmul", "3"), 0, limit);
    expect_output(run_synclab("lab", "limits", "matmul", "1"), 0, "has no limits");
    expect_output(run_synclab("lab", "limits", "matmul", "4"), 2, "has stages 1 to 3");
    expect_output(run_synclab("lab", "limits", "--counters"), 0, "bytes_read(ARRAY)");
}

static void given_files_reach_the_lab_and_a_file_anywhere(void **state)
{
    (void)state;
    put(OWN "histogram.cu", "elsewhere/mine.cu");
    scratch_file("elsewhere/bins.h", "#error the lab's header comes first\n");
    Run run = run_check("histogram", "--file", scratch_path("elsewhere/mine.cu"));
    assert_clean(&run);
    run_free(&run);
}

static void right_results_with_no_kernel_do_not_pass(void **state)
{
    (void)state;
    put_changed(OWN "histogram.cu", "elsewhere/host.cu",
                "count<<<1, 64>>>(values, n, weight, counts);",
                "unsigned char v[300]; int c[BINS] = {};\n"
                "cudaMemcpy(v, values, n, cudaMemcpyDeviceToHost);\n"
                "for (int i = 0; i < n; i++) c[v[i] % BINS] += weight;\n"
                "cudaMemcpy(counts, c, sizeof c, cudaMemcpyHostToDevice);");
    expect_output(run_synclab("check", "histogram", "--file", scratch_path("elsewhere/host.cu")), 2,
                  "no kernel ran");
}

static const struct {
    const char *old, *new, *says;
    int line; ///< from the change to the line that is reported
} slips[] = {
    {"fill_floats(b, -1, 1);", "expect_array(plan, c);", "before any call"},
    {"arg_double(0.1), ", "", "6 arguments, but the prototype has 7"},
    {"arg_double(0.1), ", "arg_double(0.1), arg_int(1), ", "8 arguments"},
    {"arg_double(0.1)", "arg_float(0.1)", "takes arg_double(), not arg_float()"},
    {"\"c\", TYPE_F64", "\"c\", TYPE_F32", "elements of another type", 3},
    {"size_of(input, \"k\")", "size_of(input, \"depth\")", "has no size \"depth\""},
    {"fill_floats(b", "fill_floats(c", "is an output"},
    {"want[i] +=", "want[i + 1] +=", "crashed"},
    {"fill_floats(b, -1, 1);", "volatile char big[m << 30]; big[0] = 1;", "crashed"},
    {"fill_floats(b, -1, 1);", "void exit(int); exit(0);", "called exit(0)"},
    {"fill_floats(b, -1, 1);", "plan_file(plan, \"lost.txt\", NULL);", "Cannot read lost.txt"},
    {"bytes_read(a)", "bytes_read(aa)", "has no array \"aa\"", -1},
    {"fill_floats(b, -1, 1);", "fill_doubles(b, -1, 1);", "fill_doubles"},
    {"LAB_VERSION 1", "LAB_VERSION 2", "reads labs with LAB_VERSION 1", 1},
    {"LAB(", "#include \"../histogram/bins.h\"\nLAB(", "outside the lab", -1},
    {"{\"tiles\",", "{\"4\"}, {\"5\"}, {\"6\"}, {\"7\"}, {\"8\"}, {\"9\"}, {\"tiles\",",
     "excess elements"},
    {"TYPE_F64, m, k)", "TYPE_F64)", "and then its sizes"},
    {"plan_input(plan, \"a\"", "plan_input(plan,", "expected expression"},
    {".limits =", ".budgets =", "budgets"},
    {".plan = plan_product,", "", "no .plan"},
    {"LAB(", "__attribute__((constructor)) void early(void) { __builtin_trap(); } LAB(",
     "as soon as it is loaded", -1},
};

static void an_authors_slip_is_the_authors_at_its_line(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(slips); i++) {
        unsigned line = put_changed(OWN "matmul.c", DEFINITION, slips[i].old, slips[i].new);
        Run run = run_check("matmul", "--file", PRODUCT);
        assert_verdict(&run, "inconclusive");
        const json_t *finding = assert_finding(&run, "unsupported");
        char *place = xformat("lab.c:%u", line + slips[i].line);
        if (!finding_says(finding, slips[i].says) || !finding_says(finding, "lab's author") ||
            (slips[i].line >= 0 && !text_has_words(run.out, place)))
            fail_run(&run, xformat("\"%s\" at %s", slips[i].says, place));
        free(place);
        run_free(&run);
    }
    expect_output(run_synclab("stages"), 0, "histogram            1  atomics");
    put(OWN "matmul.c", DEFINITION);
}

static void an_ambiguous_number_is_refused(void **state)
{
    (void)state;
    put(OWN "matmul.c", "labs/5_again/lab.c");
    expect_output(run_synclab("stages", "5"), 2, "ambiguous");
    expect_output(run_synclab("stages", "again"), 0, "tiles");
    expect_output(run_synclab("stages", "heap_upsweep"), 0, "the down-sweep");
    folder_remove(scratch_path("labs/5_again"));
}

static void remembered_progress_ends_when_the_lab_changes(void **state)
{
    (void)state;
    put(OWN "histogram.cu", "labs/histogram/histogram.cu");
    expect_output(run_synclab("list", "histogram"), 0, "pass");
    expect_output(run_synclab("reset", "histogram"), 2, "no record of its starter");
    put_changed(OWN "histogram.c", "labs/histogram/lab.c", "*weight - '0'", "*weight");
    Run run = run_synclab("list", "histogram");
    assert_lacks(run.out, "pass");
    run_free(&run);
    put(OWN "histogram.c", "labs/histogram/lab.c");
}

static void a_lab_keeps_its_saved_work_under_another_number(void **state)
{
    (void)state;
    put(PRODUCT, "labs/05_matmul/matmul.cu");
    expect_output(run_synclab("check", "matmul"), 0, "pass");
    assert_int_equal(rename("05_matmul", "07_matmul"), 0);
    scratch_file("labs/07_matmul/matmul.cu", "");
    expect_output(run_synclab("restore", "7"), 0, "passed 3");
    assert_int_equal(rename("07_matmul", "05_matmul"), 0);
}

/* A student's program is compiled again only if the lab has to be judged again. */
static void another_lab_leaves_remembered_progress_alone(void **state)
{
    (void)state;
    setenv("SYNCLAB_CACHE", scratch_path("cache"), 1);
    expect_output(run_synclab("check", "histogram"), 0, "pass");
    expect_output(run_command(ARGV("sh", "-c", "rm -r ../cache/program-*"), NULL), 0, "");
    put(OWN "matmul.c", "labs/week5/lab.c");
    scratch_file("labs/histogram/README.md", "A new lesson.");
    expect_output(run_synclab("list", "histogram"), 0, "pass");
    expect_output(run_command(ARGV("sh", "-c", "ls ../cache/program-*/program"), NULL), 2, "");
    folder_remove("week5");
    unsetenv("SYNCLAB_CACHE");
}

static const Lab *with_hidden(const char *body, uint64_t seed)
{
    char *text = xformat("#define LAB_VERSION 1\n#include <synclab.h>\n"
                         "void hidden_cases(HiddenCases *hidden)\n{\n%s\n}\n",
                         body);
    scratch_file("solutions/05_matmul/hidden.c", text);
    free(text);
    return lab_with_hidden_cases(lab_named("matmul", NULL), seed);
}

static void hidden_sizes_follow_the_seed_and_keep_to_their_ranges(void **state)
{
    (void)state;
    const char *body = "hidden_case(hidden, hidden_draw(hidden, 0, 9) ? 2 : 4,\n"
                       "            (Case){\"m = 20..23, k = 7, n = 32..96 by 32\"});";
    unsigned seen = 0, mistakes = 0;
    for (uint64_t seed = 0; seed < 60; seed++) {
        const Lab *lab = with_hidden(body, seed);
        if (lab->error) {
            assert_contains(lab->error, "hidden.c:5: The lab has stages 1 to 3, and no stage 4.");
            mistakes++;
            continue;
        }
        assert_int_equal(lab->stages[1].cases.count, 2);
        const Case *input = &lab->stages[1].cases.items[1];
        assert_string_equal(input->sizes, with_hidden(body, seed)->stages[1].cases.items[1].sizes);
        assert_int_equal(input->hidden, 1);
        assert_in_range(size_of(input, "m"), 20, 23);
        assert_int_equal(size_of(input, "n") % 32, 0);
        seen |= 1U << (size_of(input, "m") - 20) | 8U << size_of(input, "n") / 32;
    }
    assert_int_equal(seen, 0x7f);
    assert_true(mistakes);
    assert_int_equal(lab_named("matmul", NULL)->stages[1].cases.count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_textbook_product_passes_by_name_and_by_number),
        cmocka_unit_test(reports_name_sizes_rows_and_columns),
        cmocka_unit_test(a_budget_holds_only_where_it_is_asked_for),
        cmocka_unit_test(limits_are_printed_from_the_definition),
        cmocka_unit_test(given_files_reach_the_lab_and_a_file_anywhere),
        cmocka_unit_test(right_results_with_no_kernel_do_not_pass),
        cmocka_unit_test(an_authors_slip_is_the_authors_at_its_line),
        cmocka_unit_test(an_ambiguous_number_is_refused),
        cmocka_unit_test(remembered_progress_ends_when_the_lab_changes),
        cmocka_unit_test(another_lab_leaves_remembered_progress_alone),
        cmocka_unit_test(a_lab_keeps_its_saved_work_under_another_number),
        cmocka_unit_test(hidden_sizes_follow_the_seed_and_keep_to_their_ranges),
    };
    return cmocka_run_group_tests(tests, make_course, NULL);
}
