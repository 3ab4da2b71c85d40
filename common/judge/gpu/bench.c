/* Each contender is timed in a process of its own, so that one's fault cannot spoil another. On
 * each case they follow one another closely, on the same data. */
#include "judge/gpu/bench.h"

#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "judge/gpu/gpu.h"
#include "judge/gpu/gpu_trial.h"
#include "judge/judge.h"
#include "lab/loader.h"
#include "lab/mistake.h"
#include "runtime/process/process.h"
#include "toolchain/compile.h"
#include "toolchain/installation.h"
#include "toolchain/source.h"
#include "util/interrupt.h"
#include "util/parallel.h"

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Between two times it interpolates. */
static double quantile(const double *sorted, unsigned count, double share)
{
    double place = share * (count - 1);
    double below = sorted[(unsigned)floor(place)];
    return below + (place - floor(place)) * (sorted[(unsigned)ceil(place)] - below);
}

BenchTimes bench_summarise(double *microseconds, unsigned count)
{
    qsort(microseconds, count, sizeof *microseconds, compare_doubles);
    return (BenchTimes){microseconds[0], quantile(microseconds, count, 0.25),
                        quantile(microseconds, count, 0.5), quantile(microseconds, count, 0.75),
                        microseconds[count - 1]};
}

const char *bench_unit(const LabBench *lab)
{
    return lab->lab->bench.unit ? lab->lab->bench.unit : "GB/s";
}

double measurement_speed(const Measurement *measurement)
{
    return measurement->untimed ? NAN : measurement->work / measurement->times.median / 1000;
}

double measurement_spread(const Measurement *measurement)
{
    const BenchTimes *times = &measurement->times;
    return measurement->untimed ? NAN
                                : (times->upper_quartile - times->lower_quartile) / times->median;
}

const Contender *bench_find(const LabBench *lab, BenchRole role)
{
    for (size_t i = 0; i < lab->contenders.count; i++)
        if (lab->contenders.items[i].role == role)
            return &lab->contenders.items[i];
    return NULL;
}

double bench_speed_over(const Contender *contender, const Contender *other, unsigned index)
{
    return other ? measurement_speed(&contender->at[index]) / measurement_speed(&other->at[index])
                 : NAN;
}

double bench_ratio(const LabBench *lab, const Contender *contender, unsigned index, BenchRole role)
{
    return bench_speed_over(contender, bench_find(lab, role), index);
}

double bench_gain(const LabBench *lab, const Contender *contender, unsigned index)
{
    bool follows = contender->role == ROLE_SOLUTION && contender != bench_find(lab, ROLE_SOLUTION);
    return bench_speed_over(contender, follows ? contender - 1 : NULL, index);
}

const Finding *bench_obstacle(const Result *check)
{
    for (size_t i = 0; i < check->findings.count; i++)
        if (check->findings.items[i]->kind != FINDING_BUDGET)
            return check->findings.items[i];
    return NULL;
}

static int is_source(const struct dirent *entry)
{
    const char *dot = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && dot && strcmp(dot, ".cu") == 0;
}

/* Takes the folder's path. It need not exist. */
static void add_folder(LabBench *lab, BenchRole role, char *folder)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_source, alphasort);
    for (int i = 0; i < count; i++) {
        const char *file = entries[i]->d_name;
        int stem = (int)(strlen(file) - strlen(".cu"));
        if (role != ROLE_SOLUTION || strtoul(file, NULL, 10) >= lab->lab->bench.first_stage)
            LIST_PUSH(lab->contenders, (Contender){role, xformat("%.*s", stem, file),
                                                   xformat("%s/%s", folder, file)});
        free(entries[i]);
    }
    free(entries);
    free(folder);
}

static void add_peers(LabBench *lab)
{
    add_folder(lab, ROLE_PEER, xformat("%s/peers", lab->lab->folder));
}

/* The peers get the CUB that the user gave. If one of them is CUB itself, the toolkit's is timed
 * as well, and the versions tell the two apart. */
static void use_other_cub(LabBench *lab, const CubHeaders *other)
{
    CubHeaders own = cub_headers_find(NULL);
    for (size_t i = 0, count = lab->contenders.count; i < count; i++) {
        Contender *peer = &lab->contenders.items[i];
        if (peer->role != ROLE_PEER)
            continue;
        peer->cub_folder = other->folder;
        if (strcmp(peer->name, "CUB") != 0 || !own.version)
            continue;
        free(peer->name);
        peer->name = xformat("CUB %s", other->version);
        Contender toolkits = {ROLE_PEER, xformat("CUB %s", own.version), xstrdup(peer->path)};
        LIST_PUSH(lab->contenders, toolkits);
    }
    cub_headers_free(&own);
}

static void free_contenders(LabBench *lab)
{
    for (size_t i = 0; i < lab->contenders.count; i++) {
        Contender *contender = &lab->contenders.items[i];
        for (unsigned index = 0; index < BENCH_MAX_CASES; index++)
            free(contender->at[index].untimed);
        cost_table_free(&contender->costs);
        free(contender->name);
        free(contender->path);
    }
    free(lab->contenders.items);
}

bool lab_has_bench(const Lab *lab)
{
    LabBench peers = {.lab = lab};
    add_peers(&peers);
    bool found = lab_load(lab)->prototype && (peers.contenders.count || lab->bench.cases.count);
    free_contenders(&peers);
    return found;
}

static const Cases usual_cases =
    CASES({.n = 1 << 20}, {.n = 1 << 24}, {.n = 1 << 28}, {.n = 1 << 30});

static Cases listed_cases(const Lab *lab)
{
    return lab_load(lab)->bench.cases.count ? lab->bench.cases : usual_cases;
}

bool lab_bench_takes_size(const Lab *lab)
{
    return listed_cases(lab).items[0].n != 0;
}

static bool has_case(const LabBench *lab, const Case *input)
{
    char *label = case_label(input);
    bool found = false;
    for (unsigned i = 0; i < lab->case_count && !found; i++) {
        char *other = case_label(&lab->cases[i]);
        found = lab->cases[i].variant == input->variant && strcmp(label, other) == 0;
        free(other);
    }
    free(label);
    return found;
}

/* Cases that differ only in `n` become one when a size is given. */
static void choose_cases(LabBench *lab, uint64_t size)
{
    Cases listed = listed_cases(lab->lab);
    for (size_t i = 0; i < listed.count; i++) {
        Case input = listed.items[i];
        input.n = size && input.n ? size : input.n;
        if (!has_case(lab, &input))
            lab->cases[lab->case_count++] = input;
    }
}

/* For the cases from `first` on. Takes the reason. */
static void rule_out(Contender *contender, unsigned first, char *reason, bool wrong)
{
    for (unsigned index = first; index < BENCH_MAX_CASES; index++)
        contender->at[index] = (Measurement){.untimed = xstrdup(reason), .wrong = wrong};
    free(reason);
}

typedef struct {
    const LabBench *lab;
    Contender *contender;
    Unit unit;
    char *program; ///< NULL if the contender is ruled out
} ContenderBuild;

static void build_contender(void *item)
{
    ContenderBuild *build = item;
    Contender *contender = build->contender;
    const Finding *obstacle =
        contender->role == ROLE_STUDENT ? bench_obstacle(&build->lab->check) : NULL;
    if (obstacle) {
        rule_out(contender, 0, xformat("the simulator reports \"%s\"", obstacle->title),
                 obstacle->kind != FINDING_UNSUPPORTED);
        return;
    }
    Findings faults = {0};
    Project with_cub = {.folders = {.items = (void *)&contender->cub_folder, .count = 1}};
    Unit unit = build->unit;
    unit.project = contender->cub_folder ? &with_cub : NULL;
    build->program = compile(&unit, BUILD_GPU, &faults);
    if (!build->program)
        rule_out(contender, 0,
                 xformat("it cannot be built for sm_%u (%s). If the GPU is newer than nvcc, name "
                         "an older one with --arch",
                         unit.arch, faults.items[0]->title),
                 false);
    findings_free(&faults);
}

/* Side by side, and before anything is timed. */
static void build_contenders(const Bench *bench, LabBench *lab, char **programs)
{
    size_t count = lab->contenders.count;
    ContenderBuild *builds = xcalloc(count, sizeof *builds);
    for (size_t i = 0; i < count; i++) {
        Contender *contender = &lab->contenders.items[i];
        Unit unit = {contender->path, lab_load(lab->lab)->prototype, bench->arch,
                     .folder = lab_given_folder(lab->lab)};
        builds[i] = (ContenderBuild){lab, contender, unit};
    }
    sigset_t before = interrupts_defer(); // until every build has tidied up
    parallel_for(builds, count, sizeof *builds, build_contender);
    interrupts_resume(&before);
    for (size_t i = 0; i < count; i++)
        programs[i] = builds[i].program;
    free(builds);
}

/* Each input is read once, and each result written once. Scratch does not count. */
static uint64_t bytes_of_call(const Call *call)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < call->arguments.count; i++) {
        const Buffer *buffer = call->arguments.items[i].buffer;
        bytes += buffer && buffer->input ? buffer_allocation_size(buffer) : 0;
    }
    for (size_t i = 0; i < call->expectations.count; i++) {
        const Expectation *expectation = &call->expectations.items[i];
        bytes += expectation->values
                     ? expected_count(expectation) * element_size(expectation->buffer->type)
                     : 0;
    }
    return bytes;
}

static void measure(const Bench *bench, const LabBench *lab, Contender *contender, unsigned index,
                    const char *program, const Plan *plans)
{
    GpuTiming timing = {.plans = plans,
                        .copy = contender->role == ROLE_COPY,
                        .runs = bench->runs,
                        .microseconds = xcalloc(bench->runs, sizeof(double))};
    gpu_time(program, &timing);
    Measurement *measurement = &contender->at[index];
    if (timing.tally.fault) {
        rule_out(contender, index, timing.tally.fault, true);
    } else if (timing.tally.skipped) {
        measurement->untimed = timing.tally.skipped;
    } else {
        measurement->times = bench_summarise(timing.microseconds, bench->runs);
        measurement->bytes = timing.copy ? 2 * buffer_allocation_size(timed_input(plans))
                                         : bytes_of_call(&plans->calls.items[0]);
        const Benchmark *own = &lab->lab->bench;
        measurement->work = own->work ? own->work(&lab->cases[index]) : (double)measurement->bytes;
    }
    free(timing.microseconds);
}

static void measure_all(const Bench *bench, LabBench *lab, unsigned index, char *const *programs)
{
    Case input = lab->cases[index];
    bool fits = gpu_case_fits(&input, GPU_TIMED_PLANS);
    char *label = case_label(&input);
    show_progress("timing ", label);
    Plan plans[GPU_TIMED_PLANS] = {0};
    for (unsigned i = 0; i < GPU_TIMED_PLANS && fits; i++)
        plans[i] = lab_plan(lab->lab, &input, i);
    for (size_t i = 0; i < lab->contenders.count; i++) {
        Contender *contender = &lab->contenders.items[i];
        if (contender->at[index].untimed)
            continue;
        if (plans[0].mistakes.count)
            contender->at[index].untimed = mistake_text(plans[0].mistakes.items[0]);
        else if (fits)
            measure(bench, lab, contender, index, programs[i], plans);
        else
            contender->at[index].untimed = xstrdup("this machine has too little memory for it");
    }
    for (unsigned i = 0; i < GPU_TIMED_PLANS; i++)
        plan_free(&plans[i]);
    free(label);
}

/* A copy within the device says nothing about a rate in another unit, or about host memory. */
static bool is_like_a_copy(const LabBench *lab)
{
    Plan plan = lab_plan(lab->lab, lab->lab->stages[0].cases.items, 0);
    bool like = !lab->lab->bench.unit && timed_input(&plan);
    for (size_t i = 0; i < plan.buffers.count; i++)
        like = like && plan.buffers.items[i]->place == ON_DEVICE;
    plan_free(&plan);
    return like;
}

/* Any of the programs can make the copy. */
static void time_lab(const Bench *bench, LabBench *lab)
{
    add_peers(lab);
    if (bench->cub.folder)
        use_other_cub(lab, &bench->cub);
    size_t files = lab->contenders.count;
    char **programs = xcalloc(files + 1, sizeof *programs);
    build_contenders(bench, lab, programs);
    for (size_t i = 0; i < files; i++)
        programs[files] = programs[i] ? programs[i] : programs[files];
    if (programs[files] && is_like_a_copy(lab))
        LIST_PUSH(lab->contenders, (Contender){ROLE_COPY, xstrdup("copy")});
    for (unsigned index = 0; index < lab->case_count && programs[files]; index++)
        measure_all(bench, lab, index, programs);
    for (size_t i = 0; i < files; i++)
        free(programs[i]);
    free(programs);
}

static void count_costs(LabBench *lab)
{
    for (size_t i = bench_obstacle(&lab->check) ? 1 : 0; i < lab->contenders.count; i++) {
        Contender *contender = &lab->contenders.items[i];
        Findings ignored = {0};
        contender->costs = measure_lab(lab->lab, contender->path, &(Options){0}, &ignored);
        findings_free(&ignored);
    }
}

const LabBench *bench_lab(Bench *bench, const Lab *lab, const char *path, bool optional)
{
    // What is launched must be what was judged, and on every case: a pattern keeps a missed budget
    // from ending the check early.
    source_hold(path, SOURCE_DEFAULT_LIMIT);
    LabBench added = {.lab = lab, .check = judge_lab(lab, path, &(Options){.only_case = "*"})};
    added.optional = optional;
    choose_cases(&added, bench->size);
    LIST_PUSH(added.contenders, (Contender){ROLE_STUDENT, xstrdup("your file"), xstrdup(path)});
    add_folder(&added, ROLE_SOLUTION, xstrdup(lab->solutions));
    if (bench->device)
        time_lab(bench, &added);
    else
        count_costs(&added);
    show_progress(NULL, NULL);
    LIST_PUSH(bench->labs, added);
    return &bench->labs.items[bench->labs.count - 1];
}

Bench bench_start(uint64_t size, unsigned runs, unsigned arch, CubHeaders cub)
{
    Bench bench = {.toolkit = installation_toolkit()->version,
                   .runs = runs ? runs : BENCH_DEFAULT_RUNS,
                   .size = size,
                   .cub = cub};
    bench.device = gpu_find_device(&bench.arch);
    bench.arch = arch ? arch : bench.arch;
    return bench;
}

static Verdict lab_verdict(const Bench *bench, const LabBench *lab)
{
    const Finding *obstacle = bench_obstacle(&lab->check);
    if (obstacle && lab->optional)
        return VERDICT_PASS;
    if (obstacle)
        return obstacle->kind == FINDING_UNSUPPORTED ? VERDICT_INCONCLUSIVE : VERDICT_FAIL;
    const Contender *student = bench_find(lab, ROLE_STUDENT);
    bool timed = false;
    for (unsigned index = 0; index < lab->case_count; index++) {
        if (student->at[index].wrong)
            return VERDICT_FAIL;
        timed = timed || !student->at[index].untimed;
    }
    return timed || !bench->device ? VERDICT_PASS : VERDICT_INCONCLUSIVE;
}

Verdict bench_verdict(const Bench *bench)
{
    Verdict worst = VERDICT_PASS;
    for (size_t i = 0; i < bench->labs.count && worst != VERDICT_FAIL; i++) {
        Verdict verdict = lab_verdict(bench, &bench->labs.items[i]);
        worst = verdict == VERDICT_PASS ? worst : verdict;
    }
    return worst;
}

void bench_free(Bench *bench)
{
    for (size_t i = 0; i < bench->labs.count; i++) {
        result_free(&bench->labs.items[i].check);
        free_contenders(&bench->labs.items[i]);
    }
    free(bench->labs.items);
    free(bench->device);
    cub_headers_free(&bench->cub);
    *bench = (Bench){0};
}
