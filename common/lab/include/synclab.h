/** @file
 * All that a lab's `lab.c` and `hidden.c` are written against. Each starts with:
 *
 *     #define LAB_VERSION 1
 *     #include <synclab.h>
 *
 * A lab has stages, and a stage adds cases. For each case the lab writes a plan: buffers, calls of
 * the student's function, and expected results. The checker carries the plan out under several
 * schedules on the simulator, or on a GPU. Then limits may refuse what a call spent.
 *
 * Stages are cumulative: stage K passes when stage K - 1 does, and the cases of stages 1 to K all
 * meet stage K's rules. A mistake in the use of this header is reported at its line, as the
 * author's, and leaves the student's verdict `inconclusive`.
 */
#ifndef SYNCLAB_H
#define SYNCLAB_H

#if !defined(LAB_VERSION)
#error "Write #define LAB_VERSION 1 before #include <synclab.h>."
#elif LAB_VERSION != 1
#error "This SyncLab reads labs with LAB_VERSION 1. Update SyncLab, or the lab."
#endif

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* ---- Cases ---- */

/** How the simulator runs a case. Each zero field of a case's takes the value of the stage that
 * lists the case, then the lab's. The ascending and descending schedules always run. */
typedef struct {
    bool lockstep;     ///< also run in lockstep, which alone counts parallel steps
    bool overtaking;   ///< also let later blocks overtake, so that a look-back goes all the way
    bool starving;     ///< also make a compare-and-swap loop of block 0 fail as often as it can
    bool single_run;   ///< for a very large case: one build only, and no descending schedule
    unsigned random;   ///< how many random schedules run too
    unsigned sm_count; ///< with the next, how many blocks fit at once; an H100's by default
    unsigned blocks_per_sm; ///< (an SM's 2048 threads and its shared memory limit that too)
    uint64_t step_limit;    ///< warp instructions with no block finishing; 20 million by default
} Simulation;

typedef struct {
    unsigned x, y, z;
} BlockShape;

/** One input. The sizes mean what the lab's plan makes of them. Reports name a case by those that
 * are set: "m = 50, k = 17", "n = 1000, block = 64, called twice", or "40 x 3, pitch = 256". */
typedef struct Case {
    const char *sizes; ///< with names of your own: `{"m = 50, k = 17, n = 33"}`. See size_of().
    uint64_t n;        ///< these common ones may be expressions: `{.n = 1 << 20}`
    uint64_t width, height, pitch;
    BlockShape block; ///< `.block = {8, 4}`; the parts left out stay 0
    bool twice;       ///< the plan calls the function a second time
    int variant;      ///< anything else that the plan must know; not shown
    const char *note; ///< shown after the sizes: "all ones"
    bool typical;     ///< the one whose costs are shown; by default, the largest
    Simulation simulation;
    /** In a lab with no prototype, the file has its own `main`, and this runs it:
     * `{.command = "./blur 3 in.pgm < kernel.txt"}`. It is right if it exits with 0 and prints what
     * the solution does. It runs in a temporary copy of the lab's folder, with no shell. */
    const char *command;
    /** The file that such a program writes, which is compared too, or "" if none matters. */
    const char *writes;
    unsigned hidden; ///< set by hidden_case(): its number among the lab's hidden cases, from 1
    const struct CaseChoice *choice; ///< set by the checker, if the student chose the case
} Case;

typedef struct {
    const Case *items;
    size_t count;
} Cases;

/** `.cases = CASES({"m = 1, n = 1"}, {"m = 50, n = 33"})` or `CASES({.n = 0}, {.n = 33})` */
#define CASES(...)                                                                                 \
    {                                                                                              \
        (const Case[]){__VA_ARGS__}, sizeof((const Case[]){__VA_ARGS__}) / sizeof(Case)            \
    }

/** The size of that name in Case::sizes. */
uint64_t size_of(const Case *input, const char *name);

/* ---- Plans. A plan owns every pointer that these functions return. ---- */

typedef struct Plan Plan;

typedef enum { TYPE_U8, TYPE_I32, TYPE_U32, TYPE_I64, TYPE_U64, TYPE_F32, TYPE_F64 } ElementType;

enum { BUFFER_MAX_RANK = 4, LONGEST_CYCLE = 4 };

/** The checker's record of fill_from() and expect_from(). */
typedef struct {
    struct ValueRun *items;
    size_t count, capacity;
} ValueRuns;

/** A result in host memory must be there at the moment when the student's function returns. */
typedef enum { ON_DEVICE, ON_HOST_PAGEABLE, ON_HOST_PINNED } BufferPlace;

/** One allocation, exactly as large as its elements need. */
typedef struct {
    const char *name; ///< as the prototype spells it; a second call's buffer may share it
    ElementType type;
    uint64_t count;       ///< elements in all
    void *data;           ///< the first contents, rows packed; NULL for an unwritten buffer
    uint64_t skew;        ///< set it to start this many elements past an aligned address
    BufferPlace place;    ///< set it to put the buffer in host memory
    uint64_t rows, pitch; ///< of plan_image(); any other buffer is one row. The pitch is in bytes.
    unsigned index;       ///< among the plan's buffers, from 0
    /** `data` holds the student's own values, from `check --input`. fill_ints() and fill_floats()
     * leave them alone, and so must a plan that writes `data` itself. */
    bool given;
    /* The rest is the checker's. */
    double least, most; ///< of the values that it was filled with
    uint64_t shape[BUFFER_MAX_RANK];
    unsigned rank;
    bool input;
    uint64_t seed;
    ValueRuns runs;
} Buffer;

#define LAB_ARRAY(type, ...) (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}) / sizeof(type)

/* Each of these three takes a length, or up to four extents in row-major order. Reports call an
 * element of `plan_output(plan, "c", TYPE_F32, m, n)` by its row and column: `c[1][0]`. */

/** An input, whose `data` starts as zeroes for the caller to fill. */
#define plan_input(plan, name, type, ...)                                                          \
    plan_buffer(plan, BUFFER_INPUT, name, type, LAB_ARRAY(uint64_t, __VA_ARGS__))
/** An output or scratch space. It starts unwritten on the simulator, and as junk on a GPU. */
#define plan_output(plan, name, type, ...)                                                         \
    plan_buffer(plan, BUFFER_OUTPUT, name, type, LAB_ARRAY(uint64_t, __VA_ARGS__))
/** State that the contract says is zero before the first call. */
#define plan_zeroed(plan, name, type, ...)                                                         \
    plan_buffer(plan, BUFFER_ZEROED, name, type, LAB_ARRAY(uint64_t, __VA_ARGS__))
typedef enum { BUFFER_INPUT, BUFFER_OUTPUT, BUFFER_ZEROED } BufferRole;
Buffer *plan_buffer(Plan *plan, BufferRole role, const char *name, ElementType type,
                    const uint64_t *shape, size_t rank);
/** An input whose rows start `pitch` bytes apart. What lies between them is unwritten and costs
 * the simulator nothing, so a few narrow rows can reach past 2^32 bytes. */
Buffer *plan_image(Plan *plan, const char *name, ElementType type, uint64_t width, uint64_t height,
                   uint64_t pitch);

/** Seeded whole numbers from `low` to `high` inclusive (at most 2^32), different in each buffer. */
void fill_ints(Buffer *buffer, int64_t low, int64_t high);
/** Seeded values from `low` up to `high`, for a buffer of floats or of doubles. */
void fill_floats(Buffer *buffer, double low, double high);
/** A seeded number below `bound`, for where to plant a value. Never use it for a size. */
uint64_t plan_random(Plan *plan, uint64_t bound);
/** Refuses the student's own sizes or values unless `met`. The `rule` is one or more whole
 * sentences: "The values must be positive." */
void plan_require(Plan *plan, bool met, const char *rule);
/** The bytes of a data file in the lab's folder, and a zero after them. `size` may be NULL. */
const void *plan_file(Plan *plan, const char *name, size_t *size);

typedef enum { ARGUMENT_POINTER, ARGUMENT_INT, ARGUMENT_FLOAT, ARGUMENT_DOUBLE } ArgumentKind;

typedef struct {
    const Buffer *buffer;
    uint64_t bits;
    ArgumentKind kind;
} Argument;

Argument arg_buffer(const Buffer *buffer); ///< NULL gives a null pointer
Argument arg_int(uint64_t value);
Argument arg_float(float value);
Argument arg_double(double value);

/** Calls the lab's function. Calls run in order in one process, and buffers keep their contents:
 * `PLAN_CALL(plan, arg_buffer(values), arg_int(n), arg_buffer(sum))`. */
#define PLAN_CALL(plan, ...) plan_call(plan, LAB_ARRAY(Argument, __VA_ARGS__))
void plan_call(Plan *plan, const Argument *arguments, size_t count);

/* Each of these says what a buffer must hold after the latest call. `what` names a single value
 * in "the sum comes out as 8193, not 16384"; arrays go by their buffer's name. */

/** For a buffer of one integer. The value wraps to the buffer's type. */
void expect_int(Plan *plan, const Buffer *buffer, const char *what, int64_t value);
/** For a buffer of one float or double, which may be off by `tolerance`. NaN never passes. */
void expect_float(Plan *plan, const Buffer *buffer, const char *what, double value,
                  double tolerance);
/** Returns zeroes of the buffer's type and count, for the caller to fill. The bits must match. */
void *expect_array(Plan *plan, const Buffer *buffer);
/** Likewise for floats or doubles, each of which may be off by `absolute + relative * |expected|`.
 * The array that it returns is always of doubles. */
double *expect_floats(Plan *plan, const Buffer *buffer, double absolute, double relative);
/** The input is as it was. (To ask that of earlier stages' cases too, see LIMIT_INTACT.) */
void expect_unchanged(Plan *plan, const Buffer *buffer);
/** After expect_array() or EXPECT_FROM: only the first `count` elements are results. The others may
 * hold anything, or stay unwritten. */
void expect_only_first(Plan *plan, const Buffer *buffer, uint64_t count);
/** After expect_array(): the results may come in any order. */
void expect_any_order(Plan *plan, const Buffer *buffer);
/** How far a float sum may be off when no value goes through more than `depth` additions, and the
 * values' magnitudes add up to `magnitude`. */
double float_sum_tolerance(double magnitude, uint64_t depth);

/* A full-size case has too many elements to list, so it gives them as runs of equal whole numbers.
 * Each of these sets the elements from `first` to the end. Start at 0, and go up. */

/** Makes a buffer from plan_output() an input. What lies between its rows has the runs' values. */
void fill_from(Buffer *buffer, uint64_t first, int64_t value);
/** For an array of one row, after the latest call. It takes one value, or up to LONGEST_CYCLE that
 * repeat in turn: `EXPECT_FROM(plan, sums, 0, 7)`. */
#define EXPECT_FROM(plan, buffer, first, ...)                                                      \
    expect_from(plan, buffer, first, LAB_ARRAY(int64_t, __VA_ARGS__))
void expect_from(Plan *plan, const Buffer *buffer, uint64_t first, const int64_t *cycle,
                 size_t length);

/* ---- Budgets. A lab has none unless it asks. ---- */

/** One limit on what a call of the student's function spends. The checker holds each call of each
 * right run to it. The report and `synclab lab limits` are both written from it.
 *
 * A formula has numbers, `+ - * /`, brackets, `min(a, b)`, `max(a, b)`, `ceil(a)`, `floor(a)`, and
 * `log(a, base)`, which rounds up. Division is exact, and a division by 0 gives 0. A name is a
 * Term, a counter (`synclab lab limits --counters` lists them), or a size: an integer parameter of
 * this call, a name in Case::sizes, or the case's `n`, `width`, `height` or `pitch`. */
typedef struct {
    /** A counter or a sum of counters, one of `<= < >= > ==`, and a formula: "launches <= 2", or
     * for one array, "bytes_read(values) <= 4 * n". */
    const char *rule;
    const char *asks; ///< ends the report's title, "right answer, but this stage asks for ..."
    /** The limit holds only if all of these do: "n >= 16384 && lockstep". Each is a comparison, or
     * a name whose value must not be 0. */
    const char *when;
    const char *why;    ///< sentences on where the number comes from, for the lesson and the report
    const char *advice; ///< sentences on what to change, for the report alone
    /** It holds for the full-size cases too. Only the counts of launches, blocks and threads, and
     * the bytes of runtime calls, are whole there. The other counters leave out what was skipped.
     */
    bool full_size;
    bool this_stage_only; ///< otherwise a stage's limit holds for all later stages too
    bool if_previous_met; ///< say nothing if the limit just before this one has refused the call
} Limit;

typedef struct {
    const Limit *items;
    size_t count;
} Limits;

/** `.limits = LIMITS({"launches <= 1", "one launch"}, LIMIT_INTACT("values"))` */
#define LIMITS(...)                                                                                \
    {                                                                                              \
        LAB_ARRAY(const Limit, __VA_ARGS__)                                                        \
    }

/** A name of the lab's own for its formulas. It has either a `formula` or an `of_case`. */
typedef struct {
    const char *name;
    /** "the number of tiles", or for a name that stands alone in Limit::when, "all bytes are 0" */
    const char *meaning;
    const char *formula; ///< which may use the terms before this one
    uint64_t (*of_case)(const Case *input);
} Term;

typedef struct {
    const Term *items;
    size_t count;
} Terms;

/** `.terms = TERMS({"tiles", "the number of tiles", "ceil(n / 256)"})` */
#define TERMS(...)                                                                                 \
    {                                                                                              \
        LAB_ARRAY(const Term, __VA_ARGS__)                                                         \
    }

// clang-format off
/** Refuses work on the host: a call that copies more than `bytes` to the host, or asks for more
 * than that of managed or pinned memory. Each argument of these macros is a string. */
#define LIMIT_ON_DEVICE(bytes) \
    {"bytes_to_host + host_visible_bytes <= " bytes, "the work to be done on the device", \
     .why = "The GPU must do the work, not the CPU."}
/** Refuses work by one thread. */
#define LIMIT_BUSIEST_THREAD(accesses) \
    {"thread_accesses <= " accesses, "the work shared among the threads", \
     .why = "The work must be spread over many threads. The counts of all launches are added up. " \
            "Reading a flag again while a thread waits for it is not counted."}
/** Refuses kernels that run code from CUB or Thrust. */
#define LIMIT_OWN_KERNELS {"library_code == 0", "kernels of your own"}
/** Refuses a call after which that input no longer holds its first contents. */
#define LIMIT_INTACT(array) {"changed(" array ") == 0", "the input left intact"}
/** Refuses a call that leaves more memory allocated each time. */
#define LIMIT_NO_LEAK {"leaked_bytes == 0", "scratch that is freed or used again", .full_size = true}
// clang-format on

/* ---- The lab ---- */

enum { STAGE_MAX_TOLERATED = 4, LAB_MAX_STAGES = 8 };

typedef struct {
    const char *name; ///< "across blocks"
    const char *task; ///< one sentence, shown while this is the stage to work on
    /** What this stage adds, smallest or most telling first. A failing stage stops at the first
     * case that shows a wrong value, and reports that case's findings ahead of the others. */
    Cases cases;
    /** Sizes up to the contract's largest, which run once all else in the stage has passed. They
     * are planned by LabDefinition::full_size_plan, and take only their own Case::simulation. Each
     * runs once, with the `-G` build or, if it has `single_run` in a stage that has `optimised`,
     * with that one. With `overtaking`, only the last two blocks get past their first poll. One
     * looks all the way back, and the other reads its prefix. Only the furthest element that the
     * last block writes in each array from expect_from() is then compared. */
    Cases full_size_cases;
    Cases gpu_cases; ///< large sizes, which `--gpu` runs besides `cases`
    Simulation simulation;
    /** Findings that wait for a later stage, each a kind and perhaps a level and a cause as JSON
     * spells them: `{"race lanes", "uninitialized"}`. A case that shows one needs the right result
     * under only one schedule. The cases of such a stage also run in lockstep. */
    const char *tolerates[STAGE_MAX_TOLERATED];
    /** What this stage adds. They hold for this stage's cases and all earlier ones, and go on
     * holding in later stages. */
    Limits limits;
    bool same_bits; ///< results must have the same bits under every schedule, from this stage on
    /** The optimised build runs too, once the `-G` build has passed the case. It alone takes the
     * lockstep, overtaking and starving schedules, and `limits` see only its runs. */
    bool optimised;
    /** The contract: the sizes that a right answer must take, in this stage and in later ones that
     * state none. The stage's cases must lie inside it, and `check --case` runs any size in it.
     *
     *     "n = 0..2^30, block = 32..1024 powers of two"
     *     "block = 4..1024 by 4, n = block..block * block by block"
     *     "width = 0..2^30, height = 0..2^30, width * height = 0..2^30, block.x = 16, block.y = 8"
     *
     * A name is one of Case::sizes, or a field of Case. A case may always leave out its pitch. */
    const char *sizes;
    /** The Case::variant and Case::note for a size of the student's choice, if this stage needs
     * them: `.chosen = {.variant = WITH_SCAN, .note = "with prefixes"}`. */
    Case chosen;
} Stage;

/** How a command's output is compared with the solution's. Spacing and blank lines never count. */
typedef struct {
    /** A number may be off by `absolute + relative * |expected|`. If both are 0, `relative` is
     * 1e-5. Whole numbers, and the bytes of what is not text, get `absolute` alone. */
    double absolute, relative;
    /** Each is a POSIX extended regular expression. The first leaves out whole lines, and the
     * second only the text that it matches. */
    const char *ignore_lines, *ignore_text;
} OutputRules;

/** For OutputRules::ignore_lines: "0.25 ms", "812 GB/s", "Elapsed time: 1.5" and the like. */
#define TIMINGS                                                                                    \
    "[0-9] ?([mun]?s|[mun]?secs?|(milli|micro|nano)?seconds?|[kKMGT]i?[Bb]/s(ec)?|"                \
    "[MGT][Ff](LOP|lop)[Ss]?)\\b|\\b([Tt]ime|[Ee]lapsed|[Ss]peed-?up|[Bb]andwidth|[Tt]hroughput|"  \
    "[MGT][Ff](LOP|lop)[Ss]?)\\b[^0-9]*[0-9]+\\.[0-9]"

enum { BENCH_MAX_CASES = 6 };

/** What `synclab bench` times: the first call of each case's plan. A lab has a benchmark if it has
 * such cases, or a file in its `peers/` folder. */
typedef struct {
    Cases cases; ///< by default, n = 2^20, 2^24, 2^28 and 2^30
    /** The rate's unit, such as "GFLOP/s", and how many operations a case takes. The rate is in
     * billions a second. By default it is "GB/s", of the inputs and the expected results. */
    const char *unit;
    double (*work)(const Case *input);
    unsigned first_stage; ///< the solutions of earlier stages are not timed, as they may be wrong
} Benchmark;

typedef struct {
    const char *title; ///< "a first barrier"
    /** The host function that the student's file defines, with up to 16 named parameters of at
     * most 8 bytes each: "void block_sum(const int *values, int n, int *sum)". */
    const char *prototype;
    void (*plan)(Plan *plan, const Case *input);
    void (*full_size_plan)(Plan *plan, const Case *input); ///< see fill_from() and expect_from()
    Limits limits;                                         ///< for all stages and both builds
    Terms terms;
    OutputRules output; ///< for a lab whose cases are commands
    Simulation simulation;
    Benchmark bench;
    Stage stages[LAB_MAX_STAGES];
} LabDefinition;

/** Defines the lab, once in `lab.c`: `LAB(.title = "a matrix product", .prototype = ...);` */
#define LAB(...)                                                                                   \
    const int synclab_lab_line = __LINE__;                                                         \
    const LabDefinition synclab_lab = {__VA_ARGS__}

/* ---- Hidden cases, which `solutions/NAME/hidden.c` adds for grading ---- */

typedef struct HiddenCases HiddenCases;

/** The one function that `hidden.c` defines. The lab's own plan and limits serve its cases. */
void hidden_cases(HiddenCases *hidden);
/** Adds a case to a stage, numbered from 1. In Case::sizes a value may be a range, which is drawn
 * from the private seed: `hidden_case(hidden, 2, (Case){"m = 20..60, n = 32..256 by 32"})`. So
 * may a word of Case::command: `(Case){.command = "./matmul 20..60 17"}`. */
void hidden_case(HiddenCases *hidden, unsigned stage, Case input);
/** A number from `low` to `high` inclusive, drawn from the private seed. */
uint64_t hidden_draw(HiddenCases *hidden, uint64_t low, uint64_t high);

#endif
