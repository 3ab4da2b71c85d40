// Generates kernels full of index arithmetic, loops, tickets and stores, and tests that skipping
// blocks and iterations under SimConfig::full_size leaves memory just as running them all does.
// Usage: test_full_size [KERNELS]
#include <stdlib.h>
#include <string.h>

#include "sim/events.h"
#include "support/support.h"
#include "util/map.h"
#include "util/text.h"

enum { COLUMNS = 40, ROWS = 5, THREADS = 3, CELLS = COLUMNS * ROWS * THREADS, INPUTS = 1 << 14 };
enum { INPUT, OUTPUT, COUNTERS, ARRAYS, VARIABLES = 5, RISE = 3 };
static const uint64_t array_bytes[ARRAYS] = {4ULL * INPUTS, 8ULL * (CELLS + THREADS), 16};

typedef struct {
    uint64_t random;
    Text ptx;
    unsigned labels;
} KernelWriter;

typedef struct {
    uint8_t memory[ARRAYS][4 * INPUTS];
    uint64_t instructions;
    bool ran_all;
} RunSummary;

static unsigned kernels = 400;

static unsigned roll(KernelWriter *writer, unsigned sides)
{
    writer->random = hash_mix(writer->random, 1);
    return (unsigned)(writer->random % sides);
}

#define EMIT_PTX(writer, ...) text_printf(&(writer)->ptx, __VA_ARGS__)
#define PICK(writer, ...)                                                                          \
    ((const char *[]){                                                                             \
        __VA_ARGS__})[roll(writer, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))]

static const char *any_value(KernelWriter *writer)
{
    return PICK(writer, "%v0", "%v1", "%v2", "%v3", "%v4", "%cell", "%x", "%y", "%thread", "%i0",
                "%i1");
}

// Large ones make values overflow within a few blocks or iterations.
static const char *any_constant(KernelWriter *writer)
{
    return PICK(writer, "1", "2", "3", "7", "16", "31", "48", "100", "255", "-1", "-16", "4096",
                "100000000", "2147483600");
}

static void add_computation(KernelWriter *writer)
{
    const char *operation = PICK(writer, "add.s32", "add.s32", "sub.s32", "mul.lo.s32", "min.s32",
                                 "max.u32", "div.s32", "rem.s32", "div.u32", "rem.u32", "and.b32",
                                 "or.b32", "xor.b32", "shl.b32", "shr.s32", "shr.u32");
    bool divides = operation[0] == 'd' || operation[0] == 'r';
    const char *first = any_value(writer),
               *second = divides || roll(writer, 3) ? any_constant(writer) : any_value(writer);
    EMIT_PTX(writer, "%s %%v%u, %s, %s;\n", operation, roll(writer, VARIABLES), first, second);
}

static void add_comparison(KernelWriter *writer)
{
    const char *comparison =
        PICK(writer, "lt.s32", "le.u32", "gt.s32", "ge.u32", "eq.s32", "ne.s32");
    const char *first = any_value(writer),
               *second = roll(writer, 3) ? any_constant(writer) : any_value(writer);
    EMIT_PTX(writer, "setp.%s %%p, %s, %s;\n@%%p add.s64 %%sum, %%sum, %u;\n", comparison, first,
             second, 1 + roll(writer, 9));
}

static void add_memory_access(KernelWriter *writer)
{
    const char *value = any_value(writer);
    unsigned kind = roll(writer, 7), to = roll(writer, VARIABLES);
    if (kind <= 1) // the input, which is mostly one value
        EMIT_PTX(writer,
                 "min.u32 %%t, %s, %d;\nmad.wide.u32 %%at, %%t, 4, %%input;\nld.u32 %%t, "
                 "[%%at];\nmad.wide.u32 %%sum, %%t, 3, %%sum;\n",
                 value, INPUTS - 1);
    else if (kind == 2) // a ticket
        EMIT_PTX(writer, "atom.add.u32 %%v%u, [%%counters], 2;\n", to);
    else if (kind == 3) // what the block before has stored
        EMIT_PTX(writer, "ld.u64 %%at, [%%own+-%d];\nmax.u64 %%sum, %%sum, %%at;\n", 8 * THREADS);
    else if (kind == 4)
        EMIT_PTX(writer, "st.local.u32 [spill+%u], %s;\n", 4 * roll(writer, 2), value);
    else if (kind == 5) // the input's second half, which rises in equal steps but for one
        EMIT_PTX(
            writer,
            "min.u32 %%t, %s, %d;\nmad.wide.u32 %%at, %%t, 4, %%input;\nld.u32 %%v%u, "
            "[%%at+%d];\nmad.lo.s32 %%t, %%t, %d, %%v%u;\nmad.wide.u32 %%sum, %%t, 5, %%sum;\n",
            value, INPUTS / 2 - 1, to, 2 * INPUTS, -RISE, to);
    else
        EMIT_PTX(writer, "ld.local.%s %%v%u, [spill];\n", PICK(writer, "u32", "u32", "u8"), to);
}

// Each thread of the grid's last column goes down through what earlier blocks have stored.
static void add_look_back(KernelWriter *writer)
{
    const char *read = PICK(writer, "ld.u64 %seen, [%at]", "ld.relaxed.gpu.u64 %seen, [%at]",
                            "atom.add.u64 %seen, [%at], 0", "atom.add.u64 %seen, [%at], 1");
    unsigned cells = 1 + roll(writer, 2 * THREADS);
    EMIT_PTX(writer,
             "setp.ne.s32 %%p, %%x, %d;\n@%%p bra DONE;\nmov.u64 %%at, %%own;\n"
             "mov.u32 %%t, %%cell;\nBACK:\nsub.s64 %%at, %%at, %u;\nsub.s32 %%t, %%t, %u;\n%s;\n"
             "add.s64 %%sum, %%sum, %%seen;\nsetp.ge.s32 %%p, %%t, %u;\n@%%p bra BACK;\nDONE:\n",
             COLUMNS - 1, 8 * cells, cells, read, cells);
}

static void add_statements(KernelWriter *writer, unsigned depth)
{
    for (unsigned count = 1 + roll(writer, 4); count--;) {
        unsigned kind = roll(writer, 12), label = writer->labels++;
        if (kind < 3) {
            add_computation(writer);
        } else if (kind < 6) {
            add_comparison(writer);
        } else if (kind < 9) {
            add_memory_access(writer);
        } else if (kind == 9) {
            EMIT_PTX(writer, "shfl.sync.idx.b32 %%v%u, %s, 1, 31, 7;\n", roll(writer, VARIABLES),
                     any_value(writer));
        } else if (depth < 2) {
            EMIT_PTX(writer, "mov.u32 %%i%u, 0;\nL%u:\n", depth, label);
            add_statements(writer, depth + 1);
            EMIT_PTX(writer,
                     "add.s32 %%i%u, %%i%u, 1;\nsetp.lt.s32 %%p, %%i%u, %u;\n@%%p bra L%u;\n",
                     depth, depth, depth, 6 + roll(writer, 14), label);
        }
    }
}

static Text write_kernel(unsigned seed)
{
    KernelWriter writer = {seed};
    EMIT_PTX(
        &writer,
        ".version 7.0\n.target sm_80\n.address_size 64\n"
        ".entry kernel(.param .u64 a, .param .u64 b, .param .u64 c)\n{\n"
        ".local .align 8 .b8 spill[8];\n.reg .pred %%p;\n"
        ".reg .b32 %%v<5>, %%i<2>, %%cell, %%x, %%y, %%thread, %%t;\n"
        ".reg .b64 %%input, %%own, %%counters, %%sum, %%at, %%seen;\n"
        "ld.param.u64 %%input, [a];\nld.param.u64 %%own, [b];\nld.param.u64 %%counters, [c];\n"
        "mov.u32 %%x, %%ctaid.x;\nmov.u32 %%y, %%ctaid.y;\nmov.u32 %%thread, %%tid.x;\n"
        "mad.lo.s32 %%cell, %%y, %d, %%x;\nmad.lo.s32 %%cell, %%cell, %d, %%thread;\n"
        "mad.wide.u32 %%own, %%cell, 8, %%own;\nadd.s64 %%own, %%own, %d;\n"
        "mov.u64 %%sum, 0;\nst.local.u64 [spill], %%sum;\nmov.u32 %%i0, 0;\nmov.u32 %%i1, 0;\n",
        COLUMNS, THREADS, 8 * THREADS);
    for (unsigned i = 0; i < VARIABLES; i++)
        EMIT_PTX(&writer, "mul.lo.s32 %%v%u, %s, %s;\n", i, PICK(&writer, "%cell", "%x", "%thread"),
                 any_constant(&writer));
    add_statements(&writer, 0);
    add_statements(&writer, 0);
    if (roll(&writer, 4) == 0)
        add_look_back(&writer);
    EMIT_PTX(&writer,
             "st.u64 [%%own], %%sum;\nmul.wide.%s %%at, %%v0, 3;\nred.add.u64 [%%counters+8], "
             "%s;\nret;\n}\n",
             PICK(&writer, "s32", "u32"), PICK(&writer, "%sum", "%sum", "%at"));
    return writer.ptx;
}

static void count_work(void *self, const SimWork *work)
{
    ((RunSummary *)self)->instructions = work->instructions;
}

static void run(const Text *ptx, unsigned seed, bool full_size, RunSummary *summary)
{
    static const SimListener listener = {.launch_end = count_work};
    SimDevice *device = sim_create(&(SimConfig){
        .full_size = full_size, .sm_count = 1, .blocks_per_sm = 1, .parallel_threads = UINT32_MAX});
    sim_listen(device, &listener, summary);
    char *error = NULL;
    SimModule *module = sim_load(device, ptx->chars, ptx->length, &error);
    if (!module)
        fail_msg("%s\n%s", error, ptx->chars);
    SimObject *objects[ARRAYS];
    uint64_t addresses[ARRAYS];
    for (unsigned i = 0; i < ARRAYS; i++) {
        objects[i] = sim_allocate(device, array_bytes[i]);
        addresses[i] = objects[i]->address;
        sim_fill(objects[i], 0, i == INPUT, array_bytes[i]);
    }
    sim_fill(objects[INPUT], 4 * (hash_mix(seed, 2) % CELLS), 9, 4);
    for (uint32_t i = 0; i < INPUTS / 2; i++)
        sim_write(objects[INPUT], 2 * INPUTS + 4 * i,
                  &(uint32_t){i * RISE + (i > hash_mix(seed, 3) % CELLS)}, 4);
    SimStatus status = sim_launch(device, &(SimLaunch){sim_find_kernel(module, "kernel"),
                                                       {COLUMNS, ROWS, 1},
                                                       {THREADS, 1, 1},
                                                       .parameters = addresses});
    summary->ran_all = status == SIM_FINISHED;
    for (unsigned i = 0; i < ARRAYS; i++)
        sim_read(device, objects[i], 0, summary->memory[i], array_bytes[i]);
    sim_destroy(device);
}

static void skipping_changes_no_result(void **state)
{
    (void)state;
    static RunSummary whole, skipped;
    unsigned much_skipped = 0;
    for (unsigned seed = 0; seed < kernels; seed++) {
        Text ptx = write_kernel(seed);
        run(&ptx, seed, false, &whole);
        run(&ptx, seed, true, &skipped);
        if (!whole.ran_all || !skipped.ran_all ||
            memcmp(whole.memory, skipped.memory, sizeof whole.memory) != 0)
            fail_msg("kernel %u gives other results when it is skipped through:\n%s", seed,
                     ptx.chars);
        much_skipped += 2 * skipped.instructions < whole.instructions;
        free(ptx.chars);
    }
    print_message("%u of %u kernels ran less than half of their instructions\n", much_skipped,
                  kernels);
    assert_true(much_skipped > kernels / 4);
}

int main(int argc, char **argv)
{
    kernels = argc > 1 ? (unsigned)strtoul(argv[1], NULL, 10) : kernels;
    const struct CMUnitTest tests[] = {cmocka_unit_test(skipping_changes_no_result)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
