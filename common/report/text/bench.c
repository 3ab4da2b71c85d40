/* With a GPU, a table of times for each case. Without one, the student's costs by line, and their
 * totals beside the solutions'. */
#include "report/bench.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "report/costs.h"
#include "report/report.h"

enum { NAME_WIDTH = 26, CELL = 11 };

char *bench_case_label(const Case *input)
{
    uint64_t n = input->n;
    char *label = case_label(input), *plain = xformat("n = %" PRIu64, n);
    const char *size = n >= 1024 && (n & (n - 1)) == 0 ? strstr(label, plain) : NULL;
    char *shorter = size ? xformat("%.*sn = 2^%d%s", (int)(size - label), label, __builtin_ctzll(n),
                                   size + strlen(plain))
                         : xstrdup(label);
    free(label);
    free(plain);
    return shorter;
}

char *bench_conditions(const Bench *bench)
{
    const char *cub = bench->cub.version;
    return xformat("%s, CUDA %s%s%s, median of %u runs", bench->device, bench->toolkit,
                   cub ? ", CUB " : "", cub ? cub : "", bench->runs);
}

static Ink add_name(StyledText *page, const Contender *contender)
{
    Ink ink = contender->role == ROLE_STUDENT ? INK_BOLD : INK_PLAIN;
    styled_add(page, ink, "  %s", contender->name);
    styled_tab(page, NAME_WIDTH);
    return ink;
}

static void add_cell(StyledText *page, Ink ink, int width, int decimals, double value)
{
    if (isfinite(value))
        styled_add(page, ink, "%*.*f", width, decimals, value);
    else
        styled_add(page, ink, "%*s", width, "-");
}

/* Each peer has a column of ratios, and so has the copy. For other contenders this is 0. */
static int ratio_width(const Contender *other)
{
    int needed = (int)(strlen(" x ") + strlen(other->name));
    return other->role < ROLE_PEER ? 0 : needed > CELL ? needed : CELL;
}

static void add_times(StyledText *page, const LabBench *lab, const Contender *contender,
                      unsigned index)
{
    const Measurement *measurement = &contender->at[index];
    Ink ink = add_name(page, contender);
    if (measurement->untimed) {
        char *words = xformat("not timed: %s", measurement->untimed);
        styled_wrap(page, NAME_WIDTH, measurement->wrong ? INK_RED : INK_YELLOW, words);
        free(words);
        return;
    }
    add_cell(page, ink, CELL, 1, measurement->times.median);
    add_cell(page, ink, CELL, 1, 100 * measurement_spread(measurement));
    double speed = measurement_speed(measurement);
    add_cell(page, ink, CELL, bench_decimals(speed), speed);
    for (size_t i = 0; i < lab->contenders.count; i++) {
        const Contender *other = &lab->contenders.items[i];
        if (ratio_width(other))
            add_cell(page, ink, ratio_width(other), 3, bench_speed_over(contender, other, index));
    }
    if (isfinite(bench_gain(lab, contender, index)))
        add_cell(page, ink, CELL, 3, bench_gain(lab, contender, index));
    styled_newline(page);
}

static void add_headings(StyledText *page, const LabBench *lab)
{
    styled_tab(page, NAME_WIDTH);
    styled_add(page, INK_BOLD, "%*s%*s%*s", CELL, "time, us", CELL, "spread, %", CELL,
               bench_unit(lab));
    for (size_t i = 0; i < lab->contenders.count; i++) {
        const Contender *other = &lab->contenders.items[i];
        int room = ratio_width(other) - (int)strlen(other->name);
        if (ratio_width(other))
            styled_add(page, INK_BOLD, "%*s%s", room, "x ", other->name);
    }
    if (bench_find(lab, ROLE_SOLUTION))
        styled_add(page, INK_BOLD, "%*s", CELL, "x previous");
    styled_newline(page);
}

static void add_case(StyledText *page, const LabBench *lab, unsigned index)
{
    char *label = bench_case_label(&lab->cases[index]);
    styled_newline(page);
    styled_add(page, INK_BOLD, "%s", label);
    if (strlen(label) >= NAME_WIDTH)
        styled_newline(page);
    add_headings(page, lab);
    for (size_t i = 0; i < lab->contenders.count; i++)
        add_times(page, lab, &lab->contenders.items[i], index);
    free(label);
}

static void add_totals(StyledText *page, const LabBench *lab)
{
    static const struct {
        const char *heading;
        Cost cost;
        int width;
    } columns[] = {{"instructions", COST_INSTRUCTIONS, 12},
                   {"divergent", COST_DIVERGENT, 11},
                   {"conflicts", COST_CONFLICTS, 11},
                   {"barriers", COST_BARRIERS, 10},
                   {"requests", COST_GLOBAL_REQUESTS, 10},
                   {"sectors", COST_SECTORS, 10},
                   {"trips", COST_TRIPS, 8}};
    styled_newline(page);
    styled_add(page, INK_BOLD, "totals");
    styled_tab(page, NAME_WIDTH);
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        styled_add(page, INK_BOLD, "%*s", columns[i].width, columns[i].heading);
    styled_newline(page);
    for (size_t row = 0; row < lab->contenders.count; row++) {
        const Contender *contender = &lab->contenders.items[row];
        Counts total = cost_table_total(&contender->costs, NULL);
        Ink ink = add_name(page, contender);
        if (!contender->costs.lines.count)
            styled_add(page, INK_YELLOW, "not counted: no kernel gave the right result");
        for (size_t i = 0; contender->costs.lines.count && i < COUNT_OF(columns); i++)
            styled_add(page, ink, "%*" PRIu64, columns[i].width, total.of[columns[i].cost]);
        styled_newline(page);
    }
}

static void add_standing(StyledText *page, const Result *check)
{
    const Finding *obstacle = bench_obstacle(check);
    char *path = shown_path(check->path);
    styled_add(page, INK_PLAIN, "Your file, %s, passes %u of %u stages%s", path,
               result_stages_passed(check), check->stage_count,
               obstacle ? ". It cannot be measured until this is put right:" : ".");
    styled_newline(page);
    if (obstacle) {
        styled_newline(page);
        report_finding(page, obstacle, NULL);
    }
    free(path);
}

void report_bench(StyledText *page, const Bench *bench, const LabBench *lab)
{
    char *conditions = bench->device ? bench_conditions(bench)
                                     : xstrdup("No GPU was found, so nothing is timed. These are "
                                               "the simulator's counters.");
    styled_add(page, INK_BOLD, "%s", lab->lab->name);
    styled_tab(page, 0);
    styled_wrap(page, 2, INK_PLAIN, conditions);
    free(conditions);
    add_standing(page, &lab->check);
    for (unsigned index = 0; bench->device && index < lab->case_count; index++)
        add_case(page, lab, index);
    if (!bench->device) {
        if (!bench_obstacle(&lab->check))
            report_costs(page, &bench_find(lab, ROLE_STUDENT)->costs, false);
        add_totals(page, lab);
    }
    styled_newline(page);
}
