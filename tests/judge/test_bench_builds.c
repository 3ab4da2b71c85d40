/* What `synclab bench` builds and reports once it finds a GPU. Here that is mock_driver.c, so the
 * real nvcc builds each file, and none can be timed. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/support.h"
#include "util/text.h"

#define LAB_12 SYNCLAB_SOURCE_DIR "/labs/12_streams/"

static void mistakes_are_explained(void **state)
{
    (void)state;
    Run sized = run_synclab("bench", "14", "--size", "1K");
    Run empty = run_synclab("bench", "12", "--cub", scratch_path("absent"));
    assert_true(sized.status == 2 && empty.status == 2);
    assert_contains(sized.err, "14_tiled_matmul is timed at sizes of its own");
    assert_contains(empty.err, "holds no CUB");
    run_free(&sized);
    run_free(&empty);
}

static const char *why_untimed(const json_t *contenders, size_t index, const char *expected_name)
{
    const char *name, *label, *reason;
    assert_int_equal(json_unpack(json_array_get(contenders, index), "{s:s, s:[{s:s, s:s}!]}",
                                 "name", &name, "results", "case", &label, "untimed", &reason),
                     0);
    assert_string_equal(name, expected_name);
    assert_string_equal(label, "chunk = 262144, n = 1024");
    return reason;
}

/* The folder spoils a header that every file includes, which shows who is built with it. */
static void only_the_peers_get_the_other_cub(void **state)
{
    (void)state;
    scratch_file("a {b,c}/nvidia/cu13/include/cccl/cub/version.cuh",
                 "#define CUB_VERSION 901203\n");
    scratch_file("a {b,c}/nvidia/cu13/include/cccl/string.h", "#error\n");
    Run run = run_synclab("bench", "12", "--file", LAB_12 ".starter", "--size", "1K", "--cub",
                          scratch_path("a {b,c}"), "--json", "-");
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "Mock card 0");
    assert_contains(run.err, "CUB 9.12.3");
    assert_contains(run.err, "x serial");
    assert_lacks(run.err, "chart:");
    assert_int_not_equal(access("none", F_OK), 0);

    json_t *document = json_loads(run.out, 0, NULL), *contenders;
    const char *cub;
    assert_int_equal(
        json_unpack(document, "{s:s, s:[{s:o}]}", "cub", &cub, "labs", "contenders", &contenders),
        0);
    assert_string_equal(cub, "9.12.3");
    assert_int_equal(json_array_size(contenders), 4);
    assert_contains(why_untimed(contenders, 0, "your file"), "the simulator reports");
    assert_contains(why_untimed(contenders, 1, "3_events_between_streams"), "could not be set up");
    assert_contains(why_untimed(contenders, 2, "4_overlap"), "could not be set up");
    assert_contains(why_untimed(contenders, 3, "serial"), "cannot be built");
    json_decref(document);
    run_free(&run);
}

/* Makes a course whose one lab, `mine`, is lab 12, and enters it. Returns the starter, to free. */
static char *enter_course(const char *name)
{
    char *definition = read_text(LAB_12 "lab.c"), *starter = read_text(LAB_12 ".starter");
    const char *const files[][2] = {{"synclab.conf", ""},
                                    {"labs/mine/lab.c", definition},
                                    {"labs/mine/.starter", starter},
                                    {"labs/mine/mine.cu", starter}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        char *path = xformat("%s/%s", name, files[i][0]);
        scratch_file(path, files[i][1]);
        free(path);
    }
    assert_int_equal(chdir(scratch_path(name)), 0);
    free(definition);
    return starter;
}

/* Lab 12 stands in for a lab whose peer is CUB, which takes long to compile. */
static void both_releases_of_cub_are_timed_in_one_run(void **state)
{
    (void)state;
    char *starter = enter_course("cub");
    scratch_file("cub/labs/mine/peers/CUB.cu", starter);
    scratch_file("newer/cub/version.cuh", "#define CUB_VERSION 901203\n");
    scratch_file("newer/string.h", "#error\n");
    Run run = run_synclab("bench", "mine", "--size", "1K", "--cub", "../newer", "--json", "-");
    json_t *document = json_loads(run.out, 0, NULL), *contenders;
    assert_int_equal(json_unpack(document, "{s:[{s:o}]}", "labs", "contenders", &contenders), 0);
    assert_int_equal(json_array_size(contenders), 3);
    assert_contains(why_untimed(contenders, 1, "CUB 9.12.3"), "cannot be built");
    const char *name = json_string_value(json_object_get(json_array_get(contenders, 2), "name"));
    assert_true(strncmp(name, "CUB ", 4) == 0 && strcmp(name, "CUB 9.12.3") != 0);
    char *headings = xformat("x CUB 9.12.3 x %s", name);
    assert_contains(why_untimed(contenders, 2, name), "could not be set up");
    assert_contains(run.err, headings);
    json_decref(document);
    run_free(&run);
    free(headings);
    free(starter);
}

static void assert_bench_of_all(int status, const char *words)
{
    Run run = run_synclab("bench", "--size", "1K");
    assert_int_equal(run.status, status);
    assert_contains(run.out, words);
    run_free(&run);
}

/* The course has one lab, whose starter has a race. */
static void a_starter_is_wrong_only_once_it_is_changed(void **state)
{
    (void)state;
    char *starter = enter_course("course");
    assert_bench_of_all(0, "It cannot be measured");
    starter[strlen("// ")] = 'l';
    scratch_file("course/labs/mine/mine.cu", starter);
    assert_bench_of_all(1, "It cannot be measured");
    free(starter);
}

int main(void)
{
    setenv("LD_LIBRARY_PATH", PROGRAM_DIR "/mock_driver", 1);
    setenv("SYNCLAB_REPORTS", "none", 1);
    setenv("SYNCLAB_STATE", scratch_path("state"), 1);
    if (chdir(scratch_path(".")) != 0)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mistakes_are_explained),
        cmocka_unit_test(only_the_peers_get_the_other_cub),
        cmocka_unit_test(both_releases_of_cub_are_timed_in_one_run),
        cmocka_unit_test(a_starter_is_wrong_only_once_it_is_changed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
