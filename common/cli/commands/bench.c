/* `synclab bench`: times one lab, or all that have a benchmark, and writes the JSON and the chart.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "cli/advice.h"
#include "cli/lab_names.h"
#include "cli/picture.h"
#include "course/progress.h"
#include "report/bench.h"
#include "toolchain/compile.h"
#include "toolchain/installation.h"
#include "util/file.h"

typedef struct {
    const char *file, *json, *svg, *arch, *cub;
    uint64_t size;
    unsigned runs;
    const Lab *lab; ///< NULL for all that have a benchmark
} BenchCommand;

static void require_bench(const Lab *lab)
{
    if (lab && lab_has_bench(lab))
        return;
    Text names = {0};
    for (const Lab *const *other = present_labs(); *other; other++)
        if (lab_has_bench(*other))
            text_printf(&names, "%s%s", names.length ? ", " : "", (*other)->name);
    if (!names.length)
        die("no lab of this course has a benchmark.");
    if (lab)
        die("%s has no benchmark. These labs have one: %s.", lab->name, names.chars);
    free(names.chars);
}

/* A slip of the shell's completion must not put a report in place of someone's source, and a
 * mistyped folder should not come to light only after the timing. */
static void require_output(const char *flag, const char *path, const char *suffix)
{
    if (!path)
        return;
    const char *dot = strrchr(path, '.');
    if (!dot || strcasecmp(dot, suffix) != 0)
        die("%s takes a name that ends in %s, not '%s'.", flag, suffix, path);
    char *folder = xformat("%.*s.", (int)(path_base(path) - path), path);
    int error = access(folder, W_OK) == 0 ? 0 : errno;
    free(folder);
    if (error)
        die("cannot write %s: %s.", path, strerror(error));
}

static bool json_to_stdout(const BenchCommand *request)
{
    return request->json && strcmp(request->json, "-") == 0;
}

static BenchCommand read_request(const Command *command, char **argv)
{
    BenchCommand request = {0};
    const Flag flags[] = {
        {"--file", "PATH", "Time PATH in place of the lab's file.", .text = &request.file},
        {"--size", "N", "Time N elements only. A number may end in K, M or G.",
         .large = &request.size, .least = 1, .most = INT32_MAX},
        {"--runs", "N", "Take the median of N runs. The default is 21.", .small = &request.runs,
         .least = 3, .most = 100000},
        {"--json", "OUT", "Write the JSON to OUT; with -, to standard output.",
         .text = &request.json},
        {"--svg", "OUT", "Write the chart to OUT.", .text = &request.svg},
        {"--arch", "ARCH", "Compile for sm_80, say. The default is the GPU's own.",
         .text = &request.arch},
        {"--cub", "FOLDER", "Also measure against the CUB whose headers are in FOLDER.",
         .text = &request.cub},
        {0}};
    request.lab = named_lab(parse_lab_flags(command, flags, argv));
    require_bench(request.lab);
    if (request.file && !request.lab)
        die("--file needs a lab too: %s bench LAB --file %s.", front_door(), request.file);
    if (request.file && access(request.file, F_OK) != 0)
        die("cannot read %s: %s.", request.file, strerror(errno));
    if (request.size && request.lab && !lab_bench_takes_size(request.lab))
        die("%s is timed at sizes of its own, so leave out --size.", request.lab->name);
    if (request.arch && !parse_arch(request.arch))
        die("--arch takes an architecture such as sm_75 or sm_90, not '%s'.", request.arch);
    require_output("--json", json_to_stdout(&request) ? NULL : request.json, ".json");
    require_output("--svg", request.svg, ".svg");
    return request;
}

/* `named` is the user's choice, or NULL. Takes the document. False if it could not be written. */
static bool save(StyledText *page, const BenchCommand *request, const char *named,
                 const char *suffix, char *document)
{
    if (!named && !pictures_wanted()) {
        free(document);
        return true;
    }
    char *folder = installation_reports();
    char *path = named ? xstrdup(named)
                       : xformat("%s/bench%s%s.%s", folder, request->lab ? "_" : "",
                                 request->lab ? request->lab->name : "", suffix);
    bool saved = (named || folder_make(folder)) && file_replace(path, document, strlen(document));
    if (saved)
        add_path(page, strcmp(suffix, "svg") == 0 ? "chart:" : "JSON: ", xstrdup(path));
    else
        warn_user("cannot write %s: %s.", path, strerror(errno));
    free(path);
    free(folder);
    free(document);
    return saved;
}

static bool write_reports(StyledText *page, const BenchCommand *request, const Bench *bench)
{
    bool written;
    char *json = report_bench_json(bench);
    if (json_to_stdout(request)) {
        written = fputs(json, stdout) >= 0 && fflush(stdout) == 0;
        free(json);
    } else {
        written = save(page, request, request->json, "json", json);
    }
    if (bench->device)
        written = save(page, request, request->svg, "svg", report_bench_chart(bench)) && written;
    else if (request->svg)
        warn_user("with no GPU there are no times to draw, so %s is not written.", request->svg);
    return written;
}

static CubHeaders require_cub(const char *folder)
{
    CubHeaders cub = cub_headers_find(folder);
    if (folder && !cub.version)
        die("%s holds no CUB: there is no cub/version.cuh that gives a version. For the newest, "
            "run pip install --target FOLDER nvidia-cuda-cccl, and then give --cub FOLDER.",
            folder);
    return cub;
}

static int run_bench(const Command *command, char **argv)
{
    BenchCommand request = read_request(command, argv);
    FILE *stream = json_to_stdout(&request) ? stderr : stdout;
    StyledText page = styled_for(stream);
    Bench bench =
        bench_start(request.size, request.runs, request.arch ? parse_arch(request.arch) : 0,
                    require_cub(request.cub));
    for (const Lab *const *lab = course_labs(); *lab; lab++) {
        if (request.lab ? *lab != request.lab : !lab_is_present(*lab) || !lab_has_bench(*lab))
            continue;
        char *path = request.file ? xstrdup(request.file) : lab_file_path(*lab);
        // Some starters are wrong on purpose, which is no failure of a student who has yet to
        // begin.
        bool optional = !request.lab && !lab_is_started(*lab);
        report_bench(&page, &bench, bench_lab(&bench, *lab, path, optional));
        styled_flush(&page, stream);
        free(path);
    }
    int status =
        write_reports(&page, &request, &bench) ? (int)bench_verdict(&bench) : EXIT_CANNOT_JUDGE;
    styled_flush(&page, stream);
    bench_free(&bench);
    return status;
}

const Command command_bench = {
    "bench", "[LAB] [OPTIONS]",
    "Times your file on the GPU, beside each solution, CUB and a copy; by default for every lab "
    "that has a benchmark. With no GPU it shows the simulator's counters. Exits with 1 if your "
    "file is wrong, and 2 if it could not be measured.",
    run_bench, FOR_STUDENTS};
