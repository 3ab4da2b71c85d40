/* `synclab grade` as an instructor runs it. The tests share one small class and its marks, and so
 * run in order. tests/grading/class adds the kinds of work that are slow to judge. */
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/support.h"
#include "util/alloc.h"
#include "util/file.h"

#define SOLUTIONS SYNCLAB_SOURCE_DIR "/solutions/00_first_barrier/"
#define RIGHT SOLUTIONS "2_short_input.cu"
#define STAGES PROGRAM_DIR "/stages"
#define GRADE(class, out)                                                                          \
    SYNCLAB_PROGRAM, "grade", scratch_path(class), "--out", scratch_path(out), "--labs", "0"
#define run_grade(...) run_command(ARGV(__VA_ARGS__), NULL)

enum { SKIPPED = 77 };

static const char expected_grades[] =
    "student,score,max,00_first_barrier.stage1,00_first_barrier.stage2\n"
    "a_right,2,2,1,1\n"
    "b_partial,1,2,1,0\n"
    "c_includes,0,2,0,0\n"
    "d_quotes_seed,0,2,0,0\n"
    "e_pries,0,2,0,0\n"
    "f_unsupported,,2,,\n"
    "g_greedy,,2,,\n"
    "h_leaves_before_main,0,2,0,0\n";

/* Takes `source`. */
static void hand_in(const char *student, char *source)
{
    char *name = xformat("%s/first_barrier.cu", student);
    scratch_file(name, source);
    free(name);
    free(source);
}

static char *with_function(const char *before, const char *body)
{
    return xformat("#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n%s\n"
                   "void block_sum(const int *values, int n, int *sum) { %s }\n",
                   before, body);
}

/* It says whether it can read the seed, claims a pass, and exits. */
static char *prying(const char *out)
{
    char *body = xformat("printf(\"the seed is %%s\\nPASS\\n\", fopen(\"%s/private/seed\", \"r\") "
                         "? \"open\" : \"shut\"); exit(0);",
                         scratch_path(out));
    char *source = with_function("", body);
    free(body);
    return source;
}

static void make_class(void)
{
    hand_in("class/a_right", read_text(RIGHT));
    hand_in("class/b_partial", read_text(SOLUTIONS "1_barrier.cu"));
    hand_in("class/c_includes", xstrdup("#include \"" RIGHT "\"\n"));
    hand_in("class/d_quotes_seed",
            xformat("#line 1 \"%s\"\n#error here\n", scratch_path("out/private/seed")));
    hand_in("class/e_pries", prying("out"));
    hand_in("class/f_unsupported",
            with_function("cudaGraph_t graph;", "cudaGraphCreate(&graph, 0);"));
    hand_in("class/g_greedy",
            with_function("", "memset(malloc(300 << 20), 1, 300 << 20); sleep(60);"));
    hand_in("class/h_leaves_before_main",
            with_function("__attribute__((constructor(101))) void leave() { _exit(0); }", ""));
}

static void assert_file_is(const char *name, const char *expected)
{
    char *text = read_text(scratch_path(name));
    assert_string_equal(text, expected);
    free(text);
}

static bool file_says(const char *name, const char *words)
{
    char *text = read_text(scratch_path(name));
    bool found = text_has_words(text, words);
    free(text);
    return found;
}

/* A mark that is written again is another file. */
static uint64_t mark_identity(const char *student)
{
    char *name = xformat("out/marks/%s/00_first_barrier.json", student);
    struct stat status;
    bool found = stat(scratch_path(name), &status) == 0;
    free(name);
    return found ? (uint64_t)status.st_ctim.tv_sec * 1000000000 + (uint64_t)status.st_ctim.tv_nsec
                 : 0;
}

static void assert_ran(Run run, int status, const char *words)
{
    if (run.status != status || !(text_has_words(run.err, words) || text_has_words(run.out, words)))
        fail_run(&run, words);
    run_free(&run);
}

/* The process that is judging a file for `run`, or 0. */
static pid_t worker_of(pid_t run)
{
    usleep(20000);
    assert_int_equal(waitpid(run, NULL, WNOHANG), 0);
    char *path = xformat("/proc/%d/task/%d/children", (int)run, (int)run);
    char *children = read_text(path);
    pid_t worker = (pid_t)strtol(children, NULL, 10);
    free(children);
    free(path);
    return worker;
}

/* Lets the first student be judged, kills the checker of the second, and then the whole run. */
static void grade_with_accidents(void)
{
    const char *const *argv = ARGV(GRADE("class", "out"), "--max-memory", "256M", "--jobs", "1");
    pid_t run;
    assert_int_equal(posix_spawn(&run, argv[0], NULL, NULL, (char *const *)argv, environ), 0);
    pid_t first = 0;
    pid_t worker = 0;
    for (; !mark_identity("a_right"); worker = worker_of(run))
        first = worker;
    while (!worker || worker == first)
        worker = worker_of(run);
    kill(worker, SIGKILL);
    while (!mark_identity("b_partial"))
        worker_of(run);
    kill(run, SIGKILL);
    waitpid(run, NULL, 0);
}

static void a_killed_run_is_resumed_with_no_work_done_twice(void **state)
{
    (void)state;
    make_class();
    grade_with_accidents();
    uint64_t first = mark_identity("a_right");
    assert_true(file_says("out/marks/b_partial/00_first_barrier.json", "the checker died"));
    assert_int_equal(mark_identity("g_greedy"), 0);
    assert_int_not_equal(access(scratch_path("out/grades.csv"), F_OK), 0);

    assert_ran(run_grade(GRADE("class", "out"), "--max-memory", "256M"), 0, "under bubblewrap");
    assert_int_equal(mark_identity("a_right"), first);
    assert_file_is("out/grades.csv", expected_grades);
    assert_int_equal(rmdir(scratch_path("tmp")), 0); // the killed run's files are gone too
    assert_true(folder_make(scratch_path("tmp")));
}

static void what_is_undecided_is_listed(void **state)
{
    (void)state;
    assert_true(file_says("out/attention.csv", "cudaGraphCreate"));
    assert_true(file_says("out/attention.csv", "over 256 MB"));
    assert_true(file_says("out/feedback/g_greedy.html", "left to your instructor"));
    assert_true(file_says("out/feedback/f_unsupported.html", "left to your instructor"));
}

static void feedback_explains_and_never_shows_the_seed(void **state)
{
    (void)state;
    assert_true(file_says("out/feedback/b_partial.html", "Score: 1 of 2"));
    assert_true(file_says("out/feedback/b_partial.html", "values[t]"));
    assert_true(file_says("out/feedback/e_pries.html", "the seed is shut"));
    char *seed = read_text(scratch_path("out/private/seed"));
    seed[strcspn(seed, "\n")] = '\0';
    Run found = run_command(
        ARGV("grep", "-rlF", "-e", seed, "-e", scratch_path("tmp"), scratch_path("out")), NULL);
    char *only = xformat("%s\n", scratch_path("out/private/seed"));
    assert_string_equal(found.out, only);
    run_free(&found);
    free(only);
    free(seed);
}

static void assert_ctest_passes(const char *student, unsigned stages)
{
    char *name = xformat("out/submissions/%s", student);
    unlink(STAGES "/submission");
    assert_int_equal(symlink(scratch_path(name), STAGES "/submission"), 0);
    Run run = run_command(ARGV("ctest", "--test-dir", STAGES, "-L", "^00_"), NULL);
    char *summary = xformat("\n%u%% tests passed", 50 * stages);
    assert_contains(run.out, summary);
    assert_contains(run.out, " out of 2\n");
    unlink(STAGES "/submission");
    run_free(&run);
    free(summary);
    free(name);
}

static void the_marks_agree_with_ctest(void **state)
{
    (void)state;
    char *seed = read_text(scratch_path("out/private/seed"));
    seed[strcspn(seed, "\n")] = '\0';
    setenv("GRADING_SEED", seed, 1);
    free(seed);
    assert_ctest_passes("a_right", 2);
    assert_ctest_passes("b_partial", 1);
    assert_ctest_passes("d_quotes_seed", 0);
}

static void a_second_run_judges_nothing(void **state)
{
    (void)state;
    assert_ran(run_grade(GRADE("class", "out")), 0, "Nothing needs judging");
    assert_file_is("out/grades.csv", expected_grades);
}

/* The other run waits for the folder, and then finds the work done. */
static void a_changed_file_is_judged_once_by_two_runs(void **state)
{
    (void)state;
    hand_in("class/a_right", read_text(SOLUTIONS "1_barrier.cu"));
    uint64_t other = mark_identity("b_partial");
    Run run = run_grade("sh", "-c", "\"$@\" & \"$@\" && wait $!", "sh", GRADE("class", "out"));
    assert_contains(run.err, "Judging 1 file,");
    assert_ran(run, 0, "Nothing needs judging");
    assert_true(file_says("out/grades.csv", "a_right,1,2,1,0\n"));
    assert_int_equal(mark_identity("b_partial"), other);
}

static void one_student_is_regraded_to_the_same_bytes(void **state)
{
    (void)state;
    hand_in("class/a_right", read_text(RIGHT));
    uint64_t before = mark_identity("b_partial");
    char *mark = read_text(scratch_path("out/marks/b_partial/00_first_barrier.json"));
    assert_ran(run_grade(GRADE("class", "out"), "--student", "B_Partial"), 0, "Judging 1 file,");
    assert_int_not_equal(mark_identity("b_partial"), before);
    assert_file_is("out/marks/b_partial/00_first_barrier.json", mark);
    assert_true(file_says("out/grades.csv", "a_right,,2,,\n")); // its old mark is not passed off
    free(mark);
}

/* This is also the control for the guards above. */
static void with_no_isolation_it_refuses_unless_told_otherwise(void **state)
{
    (void)state;
    hand_in("trusted/c_includes", xstrdup("#include \"" RIGHT "\"\n"));
    hand_in("trusted/e_pries", prying("open"));
    setenv("SYNCLAB_BWRAP", "false", 1);
    // Root could drop to another user, but that one could read these submissions.
    assert_int_equal(chmod(scratch_path("."), 0755) | chmod(scratch_path("trusted"), 0755), 0);
    Run run = run_grade(GRADE("trusted", "open"));
    assert_contains(run.err, geteuid() ? "only root" : "chmod");
    assert_ran(run, 2, "--no-sandbox");
    assert_int_not_equal(access(scratch_path("open/marks"), F_OK), 0);

    assert_ran(run_grade(GRADE("trusted", "open"), "--no-sandbox"), 0, "NO SANDBOX");
    assert_true(file_says("open/grades.csv", "c_includes,2,2,1,1\ne_pries,0,2,0,0\n"));
    assert_true(file_says("open/feedback/e_pries.html", "the seed is open"));
    unsetenv("SYNCLAB_BWRAP");
}

static void a_broken_toolchain_is_not_the_students_fault(void **state)
{
    (void)state;
    setenv("NVCC_APPEND_FLAGS", "-include no_such_header.h", 1);
    assert_ran(run_grade(GRADE("class", "broken")), 2, "no_such_header.h");
    unsetenv("NVCC_APPEND_FLAGS");
    assert_int_not_equal(access(scratch_path("broken/marks"), F_OK), 0);
}

static void mistakes_in_the_command_are_explained(void **state)
{
    (void)state;
    assert_ran(run_synclab("grade", scratch_path("class")), 2, "--out DIR");
    assert_ran(run_grade(GRADE("nowhere", "out")), 2, "No such file");
    assert_ran(run_grade(GRADE("class", "out"), "--student", "nobody"), 2, "'nobody'");
    assert_ran(run_grade(GRADE("class", "out"), "--tasks", "2"), 2, "--slurm");
    assert_ran(run_grade(GRADE("out/submissions", "out")), 2, "Move");
    assert_true(file_says("out/submissions/b_partial/first_barrier.cu", "block_sum"));
}

static void a_students_program_loads_none_of_the_libraries(void **state)
{
    (void)state;
    Run run = run_command(ARGV("ldd", SYNCLAB_PROGRAM), NULL);
    assert_contains(run.out, "libc.so");
    assert_lacks(run.out, "libarchive");
    run_free(&run);
    assert_ran(run_command(ARGV("cp", "-v", SYNCLAB_PROGRAM, scratch_path("alone")), NULL), 0, "");
    assert_ran(run_grade(scratch_path("alone"), "grade"), 2, "setup --for grading");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_killed_run_is_resumed_with_no_work_done_twice),
        cmocka_unit_test(what_is_undecided_is_listed),
        cmocka_unit_test(feedback_explains_and_never_shows_the_seed),
        cmocka_unit_test(a_second_run_judges_nothing),
        cmocka_unit_test(the_marks_agree_with_ctest),
        cmocka_unit_test(a_changed_file_is_judged_once_by_two_runs),
        cmocka_unit_test(one_student_is_regraded_to_the_same_bytes),
        cmocka_unit_test(mistakes_in_the_command_are_explained),
        cmocka_unit_test(a_broken_toolchain_is_not_the_students_fault),
        cmocka_unit_test(with_no_isolation_it_refuses_unless_told_otherwise),
        cmocka_unit_test(a_students_program_loads_none_of_the_libraries),
    };
    Run run = run_grade("sh", "-c", "bwrap --unshare-all --ro-bind / / --proc /proc true");
    int status = run.status;
    if (status)
        printf("Bubblewrap cannot run here: %s", run.err);
    run_free(&run);
    if (status)
        return SKIPPED;
    folder_make(scratch_path("tmp"));
    setenv("TMPDIR", scratch_path("tmp"), 1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
