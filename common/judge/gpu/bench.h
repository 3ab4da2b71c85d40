/** @file
 * Times a lab's file on a GPU, beside the lab's solutions, its peers and a copy.
 *
 * A peer is a `.cu` file in labs/NAME/peers/: another implementation of the lab's function, named
 * after what it calls. Every file is given the lab's own plan for each case of its Benchmark. The
 * simulator judges the student's file first, and only a right one is launched.
 */
#ifndef SYNCLAB_JUDGE_GPU_BENCH_H
#define SYNCLAB_JUDGE_GPU_BENCH_H

#include "judge/result.h"
#include "toolchain/cub.h"

enum { BENCH_DEFAULT_RUNS = 21 };

typedef enum { ROLE_STUDENT, ROLE_SOLUTION, ROLE_PEER, ROLE_COPY } BenchRole;

/** Of the runs' times, in microseconds. */
typedef struct {
    double least, lower_quartile, median, upper_quartile, most;
} BenchTimes;

/** One contender on one case. */
typedef struct {
    uint64_t bytes; ///< that the job must read and write
    double work;    ///< in the lab's own unit, or else the same
    BenchTimes times;
    char *untimed; ///< why there are no times, or NULL
    bool wrong;    ///< that is the file's own fault
} Measurement;

typedef struct {
    BenchRole role;
    char *name; ///< "your file", "2_warp_look_back", "CUB" or "copy"
    char *path; ///< NULL for the copy
    Measurement at[BENCH_MAX_CASES];
    CostTable costs;        ///< in place of times, where there is no GPU
    const char *cub_folder; ///< that it is built with; NULL for the toolkit's CUB
} Contender;

typedef struct {
    const Lab *lab;
    Result check;               ///< the simulator's, of the student's file
    LIST(Contender) contenders; ///< in the order of their roles; no peer or copy without a GPU
    Case cases[BENCH_MAX_CASES];
    unsigned case_count;
    bool optional; ///< if the simulator refuses the student's file, the verdict ignores that
} LabBench;

typedef struct {
    char *device; ///< NULL if there is no GPU
    const char *toolkit;
    unsigned arch, runs;
    uint64_t size;  ///< if not 0, the `n` of every case that has one
    CubHeaders cub; ///< that the peers are built with
    LIST(LabBench) labs;
} Bench;

/** Finds the GPU, and takes `cub`. A zero takes the default: the lab's sizes, BENCH_DEFAULT_RUNS,
 * the GPU's own `arch`. */
Bench bench_start(uint64_t size, unsigned runs, unsigned arch, CubHeaders cub);
bool lab_has_bench(const Lab *lab);
/** Whether Bench::size means anything to the lab. */
bool lab_bench_takes_size(const Lab *lab);
/** Adds a lab, with the student's file at `path`. See LabBench::optional. */
const LabBench *bench_lab(Bench *bench, const Lab *lab, const char *path, bool optional);
/** `fail` if a student's file is wrong, `inconclusive` if nothing came of it, and else `pass`. */
Verdict bench_verdict(const Bench *bench);
void bench_free(Bench *bench);

/** The first finding that keeps a file from being timed, or NULL. A missed budget does not. */
const Finding *bench_obstacle(const Result *check);
/** Sorts the times, of which there is at least one. */
BenchTimes bench_summarise(double *microseconds, unsigned count);
/** The first contender with that role, or NULL. */
const Contender *bench_find(const LabBench *lab, BenchRole role);
/** "GB/s", or the lab's own unit. */
const char *bench_unit(const LabBench *lab);
/** In that unit, at the median time, or NaN if it was not timed. So are the rest. */
double measurement_speed(const Measurement *measurement);
/** The distance between the quartiles, over the median. */
double measurement_spread(const Measurement *measurement);
/** A contender's speed on one case, over that of `other`, which may be NULL. */
double bench_speed_over(const Contender *contender, const Contender *other, unsigned index);
/** The same, over that of the first with `role`. */
double bench_ratio(const LabBench *lab, const Contender *contender, unsigned index, BenchRole role);
/** A solution's speed on one case, over that of the solution before it. */
double bench_gain(const LabBench *lab, const Contender *contender, unsigned index);

#endif
