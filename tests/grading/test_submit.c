/* A student's afternoon with lab 00, ending each time in a zip that the intake reads. */
#include <stdlib.h>
#include <string.h>

#include "class.h"

#define OWN_FILE "course/labs/00_first_barrier/first_barrier.cu"

static char *right, *half;

static void assert_submits(const char *option, const char *answer, const char *shown,
                           const char *packed)
{
    char *before = read_text(scratch_path(OWN_FILE));
    Run run = run_command(
        ARGV(SYNCLAB_PROGRAM, "submit", "--out", scratch_path("class/a.zip"), option), answer);
    if (run.status != 0 || !text_has_words(run.out, shown))
        fail_run(&run, shown);
    run_free(&run);
    Roster roster = class_read(scratch_path("class"), class_settings("0"));
    roster_free(&roster);
    assert_output("submissions/a/first_barrier.cu", packed);
    char *after = read_text(scratch_path(OWN_FILE));
    assert_string_equal(after, before);
    free(before);
    free(after);
}

static void the_best_saved_version_is_offered(void **state)
{
    (void)state;
    scratch_file(OWN_FILE, right);
    assert_submits(NULL, "", "Score: 7.5 of 7.5", right);
    assert_submits(NULL, "", "due 2030-03-02 20:59 Asia/Tokyo", right);
    scratch_file(OWN_FILE, half);
    assert_submits(NULL, "y\n", "saved version", right);
    assert_submits(NULL, "", "submit --best", half);
    assert_submits("--best", "", "Score: 7.5 of 7.5", right);
    assert_submits("--current", "y\n", "Score: 2.5 of 7.5", half);
}

static void a_header_that_stays_behind_earns_nothing(void **state)
{
    (void)state;
    const char *includer = "#include \"mine.cuh\"\n";
    scratch_file("course/labs/00_first_barrier/mine.cuh", right);
    scratch_file(OWN_FILE, includer);
    assert_submits("--current", "", "Score: 0 of 7.5", includer);
}

static void the_zip_never_takes_a_lab_files_place(void **state)
{
    (void)state;
    Run run = run_synclab("submit", "--out", scratch_file(OWN_FILE, half));
    assert_int_equal(run.status, 2);
    assert_contains(run.err, ".zip");
    run_free(&run);
}

int main(void)
{
    right = read_text("../../solutions/00_first_barrier/2_short_input.cu");
    half = read_text("../../solutions/00_first_barrier/1_barrier.cu");
    scratch_file("course/synclab.conf",
                 "labs = 0\npoints 0 = 2.5 5\ntimezone = Asia/Tokyo\ndue = 2030-03-01 AoE");
    setenv("SYNCLAB_ROOT", scratch_path("course"), 1);
    setenv("SYNCLAB_STATE", scratch_path("course/.synclab"), 1);
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_best_saved_version_is_offered),
                                       cmocka_unit_test(a_header_that_stays_behind_earns_nothing),
                                       cmocka_unit_test(the_zip_never_takes_a_lab_files_place)};
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    free(right);
    free(half);
    return failed;
}
