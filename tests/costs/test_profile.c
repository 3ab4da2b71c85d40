/* The table of costs, for kernels written in PTX. The property test writes nested branches and
 * loops, shuffles their blocks as an optimiser might, and counts what a warp that always rejoins
 * would run. */
#include <stdlib.h>
#include <string.h>

#include "checks/checker.h"
#include "support/support.h"
#include "util/map.h"
#include "util/text.h"

static CostTable profile(const char *body, unsigned blocks, SimOrder order)
{
    char *ptx = xformat(".version 8.0\n.target sm_80\n.file 1 \"k.cu\"\n"
                        ".global .align 32 .b32 words[256];\n"
                        ".entry k() {\n.reg .pred %%p;\n.reg .b32 %%lane, %%x, %%laps<8>;\n"
                        ".reg .b64 %%at;\n.loc 1 1 0\nmov.u32 %%lane, %%tid.x;\n%s}\n",
                        body);
    SimDevice *device = sim_create(&(SimConfig){.schedule = {order}, .profiles = true});
    Findings findings = {0};
    Checker *checker = checker_attach(device, &findings);
    char *error;
    SimModule *module = sim_load(device, ptx, strlen(ptx), &error);
    if (!module)
        fail_msg("%s", error);
    SimLaunch launch = {sim_find_kernel(module, "k"), {blocks, 1, 1}, {SIM_LANES, 1, 1}};
    assert_int_equal(sim_launch(device, &launch), SIM_FINISHED);
    assert_int_equal(findings.count, 0);
    CostTable table = checker_take_cost_table(checker);
    Counts total = cost_table_total(&table, NULL);
    assert_int_equal(total.of[COST_STEPS], checker_costs(checker)->parallel_steps);
    assert_int_equal(total.of[COST_INSTRUCTIONS], checker_costs(checker)->instructions);
    checker_destroy(checker);
    sim_destroy(device);
    free(ptx);
    return table;
}

static uint64_t count_at(const CostTable *table, unsigned line, Cost cost)
{
    for (size_t i = 0; i < table->lines.count; i++)
        if (table->lines.items[i].line == line)
            return table->lines.items[i].counts.of[cost];
    return 0;
}

/* Each of 8 blocks waits for the word of the one before, and then sets its own. */
static CostTable profile_chain(unsigned spacing)
{
    char *body = xformat("setp.ne.u32 %%p, %%lane, 0;\n@%%p ret;\nmov.u32 %%x, %%ctaid.x;\n"
                         "mov.u64 %%at, words;\nmad.wide.u32 %%at, %%x, %u, %%at;\n"
                         "setp.eq.u32 %%p, %%x, 0;\n@%%p bra go;\n"
                         ".loc 1 2 0\nwait: ld.relaxed.gpu.u32 %%x, [%%at];\n"
                         "setp.eq.u32 %%p, %%x, 0;\n@%%p bra wait;\n"
                         ".loc 1 3 0\ngo: st.relaxed.gpu.u32 [%%at+%u], 1;\nret;\n",
                         spacing, spacing);
    CostTable table = profile(body, 8, SIM_LOCKSTEP);
    free(body);
    return table;
}

static void waiting_is_one_trip(void **state)
{
    (void)state;
    CostTable table = profile_chain(SECTOR_BYTES);
    assert_true(count_at(&table, 2, COST_GLOBAL_REQUESTS) > 7);
    assert_int_equal(count_at(&table, 2, COST_TRIPS), 7);
    assert_int_equal(count_at(&table, 2, COST_TRIP_WORDS), 7);
    assert_int_equal(count_at(&table, 3, COST_SIGNAL_WORDS), 8);
    assert_int_equal(count_at(&table, 3, COST_CROWDED_WORDS), 0);
    assert_int_equal(count_at(&table, 1, COST_DIVERGENT), 8);
    assert_int_equal(table.chain, 7);
    assert_int_equal(cost_table_total(&table, "words").of[COST_BYTES_WRITTEN], 8 * 4);
    assert_int_equal(cost_table_total(&table, "other").of[COST_BYTES_WRITTEN], 0);
    cost_table_free(&table);
}

/* Words 1 to 7 share a sector, and word 8 starts the next. */
static void packed_words_are_crowded(void **state)
{
    (void)state;
    CostTable table = profile_chain(4);
    assert_int_equal(count_at(&table, 3, COST_CROWDED_WORDS), 6);
    cost_table_free(&table);
}

static void tickets_form_no_chain(void **state)
{
    (void)state;
    CostTable table = profile("atom.global.add.u32 %x, [words], 1;\nsetp.eq.u32 %p, %x, 999;\n"
                              "@%p trap;\nret;\n",
                              8, SIM_LOCKSTEP);
    assert_int_equal(count_at(&table, 1, COST_GLOBAL_ATOMICS), 8 * SIM_LANES);
    assert_int_equal(count_at(&table, 1, COST_SIGNAL_WORDS), 1);
    assert_int_equal(count_at(&table, 1, COST_TRIPS), 0);
    assert_int_equal(table.chain, 0);
    cost_table_free(&table);
}

enum { DEEPEST = 4, MOST_LINES = 64 };

/* A statement is on a line of its own. A loop's lanes may skip the second part of each lap. */
typedef struct Node {
    enum { NODE_WORK, NODE_IF, NODE_LOOP, NODE_BOTH } kind;
    unsigned line;
    uint32_t lanes, laps; /* lanes that take the first part; two bits of laps for each lane % 16 */
    struct Node *first, *second;
} Node;

typedef struct {
    uint64_t random;
    Node nodes[MOST_LINES];
    unsigned lines, labels;
    LIST(char *) blocks;
    uint64_t works[MOST_LINES], divergent[MOST_LINES];
} Program;

static uint32_t draw(Program *program)
{
    return (uint32_t)(program->random = hash_mix(program->random, 0));
}

static Node *grow(Program *program, unsigned depth)
{
    Node *node = &program->nodes[++program->lines];
    *node = (Node){depth == DEEPEST ? NODE_WORK : draw(program) % 4, program->lines};
    node->lanes = draw(program) % 8 ? draw(program) : UINT32_MAX;
    node->laps = draw(program);
    if (node->kind != NODE_WORK) {
        node->first = grow(program, depth + 1);
        node->second = grow(program, depth + 1);
    }
    return node;
}

static void write_choice(Program *program, const Node *node, unsigned from, unsigned taken,
                         unsigned otherwise)
{
    LIST_PUSH(program->blocks, xformat("L%u: .loc 1 %u 0\nshr.u32 %%x, %u, %%lane;\n"
                                       "and.b32 %%x, %%x, 1;\nsetp.eq.u32 %%p, %%x, 1;\n"
                                       "@%%p bra L%u;\nbra L%u;\n",
                                       from, node->line, node->lanes, taken, otherwise));
}

/* Writes the blocks that lead from label `from` to label `to`. */
static void write_node(Program *program, const Node *node, unsigned depth, unsigned from,
                       unsigned to)
{
    unsigned a = ++program->labels, b = ++program->labels;
    if (node->kind == NODE_WORK) {
        LIST_PUSH(program->blocks, xformat("L%u: .loc 1 %u 0\nbra L%u;\n", from, node->line, to));
    } else if (node->kind == NODE_BOTH) {
        write_node(program, node->first, depth + 1, from, a);
        write_node(program, node->second, depth + 1, a, to);
    } else if (node->kind == NODE_IF) {
        write_choice(program, node, from, a, b);
        write_node(program, node->first, depth + 1, a, to);
        write_node(program, node->second, depth + 1, b, to);
    } else {
        unsigned head = ++program->labels, choice = ++program->labels, exit = ++program->labels;
        LIST_PUSH(program->blocks,
                  xformat("L%u: .loc 1 %u 0\nshl.b32 %%x, %%lane, 1;\nand.b32 %%x, %%x, 31;\n"
                          "bfe.u32 %%laps%u, %u, %%x, 2;\nbra L%u;\n",
                          from, node->line, depth, node->laps, head));
        LIST_PUSH(program->blocks,
                  xformat("L%u: .loc 1 %u 0\nsetp.eq.u32 %%p, %%laps%u, 0;\n@%%p bra L%u;\n"
                          "sub.u32 %%laps%u, %%laps%u, 1;\nbra L%u;\n",
                          head, node->line, depth, exit, depth, depth, a));
        write_node(program, node->first, depth + 1, a, choice);
        write_choice(program, node, choice, b, head);
        write_node(program, node->second, depth + 1, b, head);
        LIST_PUSH(program->blocks, xformat("L%u: .loc 1 %u 0\nbra L%u;\n", exit, node->line, to));
    }
}

/* Returns the lanes that take the branch. */
static uint32_t branch(Program *program, const Node *node, uint32_t lanes, uint32_t taken)
{
    program->divergent[node->line] += lanes & taken && lanes & ~taken;
    return lanes & taken;
}

static uint32_t lanes_in_lap(const Node *loop, unsigned lap)
{
    uint32_t lanes = 0;
    for (unsigned lane = 0; lane < SIM_LANES; lane++)
        lanes |= (uint32_t)((loop->laps >> lane % 16 * 2 & 3) > lap) << lane;
    return lanes;
}

static void run_node(Program *program, const Node *node, uint32_t lanes)
{
    if (node->kind == NODE_WORK) {
        program->works[node->line] += lanes != 0;
    } else if (node->kind == NODE_BOTH) {
        run_node(program, node->first, lanes);
        run_node(program, node->second, lanes);
    } else if (node->kind == NODE_IF) {
        run_node(program, node->first, branch(program, node, lanes, node->lanes));
        run_node(program, node->second, lanes & ~node->lanes);
    } else {
        for (unsigned lap = 0; (lanes = branch(program, node, lanes, lanes_in_lap(node, lap)));
             lap++) {
            run_node(program, node->first, lanes);
            run_node(program, node->second, branch(program, node, lanes, node->lanes));
        }
    }
}

static char *shuffled_text(Program *program)
{
    Text text = {0};
    text_printf(&text, "bra L0;\n");
    while (program->blocks.count) {
        char **block = &program->blocks.items[draw(program) % program->blocks.count];
        text_printf(&text, "%s", *block);
        free(*block);
        *block = program->blocks.items[--program->blocks.count];
    }
    free(program->blocks.items);
    return text_take(&text);
}

static void lanes_rejoin_in_any_layout(void **state)
{
    (void)state;
    uint64_t divergent = 0;
    for (uint64_t seed = 0; seed < 400; seed++) {
        Program program = {seed, .lines = 1, .labels = 1};
        const Node *root = grow(&program, 0);
        write_node(&program, root, 0, 0, 1);
        LIST_PUSH(program.blocks, xstrdup("L1: .loc 1 1 0\nret;\n"));
        run_node(&program, root, UINT32_MAX);
        char *body = shuffled_text(&program);
        CostTable table = profile(body, 1, seed % (SIM_LOCKSTEP + 1));
        for (unsigned line = root->line; line <= program.lines; line++) {
            if (program.nodes[line].kind == NODE_WORK)
                assert_int_equal(count_at(&table, line, COST_INSTRUCTIONS), program.works[line]);
            assert_int_equal(count_at(&table, line, COST_DIVERGENT), program.divergent[line]);
            divergent += program.divergent[line];
        }
        cost_table_free(&table);
        free(body);
    }
    assert_true(divergent > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(waiting_is_one_trip), cmocka_unit_test(packed_words_are_crowded),
        cmocka_unit_test(tickets_form_no_chain), cmocka_unit_test(lanes_rejoin_in_any_layout)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
