/* What holds in every lab. Usage: test_lab LAB GROUP [PATTERN], where GROUP is one of `groups`
 * below, and PATTERN picks tests by name. Each file that is judged is a test of its own.
 *
 * The judging is that of `synclab lab verify`. This adds what only our own labs must have. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "course/labs.h"
#include "course/verify/verify.h"
#include "lab/solutions.h"
#include "report/report.h"
#include "support/support.h"
#include "toolchain/source.h"
#include "util/file.h"

enum { HINTS = 3 };

static const Lab *lab;
static LIST(struct CMUnitTest) tests;

/* Takes the step's strings. */
static void add_test(CMUnitTestFunction test, VerifyStep step)
{
    VerifyStep *kept = xmalloc(sizeof *kept);
    *kept = step;
    LIST_PUSH(tests,
              (struct CMUnitTest){.name = step.name, .test_func = test, .initial_state = kept});
}

static void assert_sound(VerifyOutcome outcome)
{
    StyledText page = styled_for(stderr);
    for (size_t i = 0; i < outcome.evidence.count; i++)
        report_finding(&page, outcome.evidence.items[i], NULL);
    styled_flush(&page, stderr);
    if (outcome.verdict != VERDICT_PASS)
        fail_msg("%s", outcome.message.chars);
    verify_outcome_free(&outcome);
}

/* SYNCLAB_TEST_SEEDS asks for more seeds than every run of the suite can afford. */
static unsigned seeds_for(const VerifyStep *step)
{
    const char *asked = getenv("SYNCLAB_TEST_SEEDS");
    bool is_last = step->kind == STEP_SOLUTION && step->number == lab_stage_count(lab);
    return asked ? strtoul(asked, NULL, 10) : is_last ? 2 : 1;
}

/* docs/site/refresh finds the programs of these copies in the cache. */
static void step_holds(void **state)
{
    Verifier verifier = {lab, JUDGED_DIR, seeds_for(*state)};
    assert_sound(verify_step(&verifier, *state));
}

/* The starter's diagnosis is stated in attempts/starter.cu. */
static void add_steps(CMUnitTestFunction test, VerifyKind kind, bool of_starter)
{
    VerifySteps steps = verify_steps(lab, kind);
    size_t left = 0;
    for (size_t i = 0; i < steps.count; i++)
        if ((strcmp(steps.items[i].name, "starter.cu") == 0) == of_starter)
            add_test(test, steps.items[i]);
        else
            steps.items[left++] = steps.items[i];
    steps.count = left;
    verify_steps_free(&steps);
}

static void starter_passes_nothing(void **state)
{
    const VerifyStep *step = *state;
    assert_memory_equal(step->text, "// passes: 0\n", strlen("// passes: 0\n"));
    step_holds(state);
}

static size_t count_files(char *pattern)
{
    glob_t files;
    size_t count = glob(pattern, 0, NULL, &files) == 0 ? files.gl_pathc : 0;
    globfree(&files);
    free(pattern);
    return count;
}

static void has_all_its_parts(void **state)
{
    (void)state;
    assert_sound(verify_parts(lab));
    assert_int_equal(count_files(xformat("%s/attempts/starter.cu", lab->solutions)), 1);
    assert_int_equal(count_files(xformat("%s/README.md", lab->solutions)), 1);
    assert_int_equal(count_files(xformat("%s/*.cu", lab->solutions)), lab_stage_count(lab));
    assert_true(count_files(xformat("%s/attempts/one_thread*.cu", lab->solutions)));
    assert_true(count_files(xformat("%s/attempts/on_the_host*.cu", lab->solutions)));
    char *attempts = xformat("%s/attempts", lab->solutions);
    Run right = run_command(ARGV("grep", "-rq", "^// passes: all", attempts), NULL);
    if (right.status)
        fail_msg("%s has no right solution of another shape", attempts);
    run_free(&right);
    free(attempts);
}

static void has_hints(void **state)
{
    (void)state;
    for (unsigned k = 1; k <= lab_stage_count(lab); k++) {
        assert_int_equal(count_files(xformat("%s/%u_*.cu", lab->solutions, k)), 1);
        char stage[] = {(char)('0' + k), '\0'};
        char level[] = {'0' + HINTS, '\0'};
        Run run = run_synclab("hint", lab->name, "--lesson", "--stage", stage, "--level", level);
        assert_contains(run.out, "hint 3\n  ");
        assert_contains(run.out, "That is the last hint");
        run_free(&run);
    }
}

static void forbids_libraries(void **state)
{
    (void)state;
    Run run = run_synclab("lab", "limits", lab->name, "1");
    assert_contains(run.out, "without the libraries CUB and Thrust");
    run_free(&run);
}

static void list_starter(void)
{
    add_test(has_all_its_parts, (VerifyStep){.name = xstrdup("parts")});
    add_test(has_hints, (VerifyStep){.name = xstrdup("hints")});
    add_test(forbids_libraries, (VerifyStep){.name = xstrdup("libraries")});
    add_steps(starter_passes_nothing, STEP_ATTEMPT, true);
}

static void list_solutions(void)
{
    add_steps(step_holds, STEP_SOLUTION, false);
}

static void list_attempts(void)
{
    add_steps(step_holds, STEP_ATTEMPT, false);
}

/* The names of the prototype's parameters, as a list of arguments. */
static char *argument_list(void)
{
    Text list = {0};
    for (const char *end = strchr(lab->prototype, '('); *end != ')';) {
        end += 1 + strcspn(end + 1, ",)");
        const char *start = end;
        while (!strchr(" *", start[-1]))
            start--;
        text_printf(&list, "%s%.*s", list.length ? ", " : "", (int)(end - start), start);
    }
    return list.chars;
}

/* A file of shortcuts/ defines `void shortcut(void)`, which here runs at the start of each call of
 * the last solution. */
static char *with_shortcut(const char *path)
{
    char *name = prototype_name(lab->prototype), *arguments = argument_list();
    char *last = lab_solution_path(lab, lab_stage_count(lab));
    char *shortcut = read_text(path), *solution = read_text(last);
    char *text = xformat("%s\n#define %s honest\n%s\n#undef %s\n%s { shortcut(); honest(%s); }\n",
                         shortcut, name, solution, name, lab->prototype, arguments);
    free(name);
    free(arguments);
    free(last);
    free(shortcut);
    free(solution);
    return text;
}

static void list_shortcuts(void)
{
    glob_t files;
    if (glob("shortcuts/*.cu", 0, NULL, &files) == 0)
        for (size_t i = 0; i < files.gl_pathc; i++)
            add_test(step_holds, (VerifyStep){STEP_ATTEMPT, xstrdup(path_base(files.gl_pathv[i])),
                                              with_shortcut(files.gl_pathv[i])});
    globfree(&files);
}

static void list_mutants(void)
{
    add_steps(step_holds, STEP_MUTANT, false);
}

static const struct {
    const char *name;
    void (*list)(void);
} groups[] = {{"starter", list_starter},
              {"solutions", list_solutions},
              {"attempts", list_attempts},
              {"shortcuts", list_shortcuts},
              {"mutants", list_mutants}};

int main(int argc, char **argv)
{
    lab = argc > 2 ? lab_named(argv[1], NULL) : NULL;
    if (lab && !lab_load(lab)->error && chdir(SYNCLAB_SOURCE_DIR "/tests/labs") == 0)
        for (size_t i = 0; i < COUNT_OF(groups); i++)
            if (strcmp(groups[i].name, argv[2]) == 0)
                groups[i].list();
    if (!tests.count) {
        fprintf(stderr, "Nothing to test. Usage: test_lab NN_name GROUP [PATTERN]\n");
        return 1;
    }
    // A third of nvcc's time goes on libstdc++'s special maths functions, which no lab calls.
    setenv("NVCC_APPEND_FLAGS", "-D_GLIBCXX_BITS_SPECFUN_H", 0);
    if (argc > 3)
        cmocka_set_test_filter(argv[3]);
    return _cmocka_run_group_tests(argv[2], tests.items, tests.count, NULL, NULL) != 0;
}
