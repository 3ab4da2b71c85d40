/* Chooses the function that runs each instruction, the first time that its code is called. This is
 * also where operands are checked against their opcode, so that nothing later has to. */
#include "sim/core/fusion.h"
#include "sim/core/liveness.h"
#include "sim/memory/regions.h"

/* Fusing takes as long as running a step a few dozen times. */
enum { RUNS_BEFORE_FUSING = 32 };

static bool has_any(const PtxMnemonic *mnemonic, PtxModifier a, PtxModifier b)
{
    return ptx_has(mnemonic, a) || ptx_has(mnemonic, b);
}

static bool has_operands(const PtxInstr *instr, unsigned destinations, unsigned sources)
{
    return instr->destinations == destinations && instr->sources == sources;
}

static bool is_simple(const PtxInstr *instr)
{
    if (instr->destinations != 1 || instr->sources > 3)
        return false;
    for (unsigned i = 0; i < instr->sources; i++) {
        PtxOperand source = ptx_sources(instr)[i];
        if (source.negated ||
            (source.kind == PTX_REGISTER && source.index == instr->operands[0].index))
            return false;
    }
    return true;
}

static StepFunction *prepare_computation(const Code *code, Step *step)
{
    const PtxInstr *instr = step->instr;
    const PtxMnemonic move = {.opcode = PTX_MOV, .type = PTX_B64, .source_type = PTX_B64};
    if (instr->destinations > 4 || instr->sources > 4)
        return run_unsupported;
    step->alu = alu_select(instr->mnemonic->opcode == PTX_CVTA ? &move : instr->mnemonic,
                           instr->destinations, instr->sources);
    if (!step->alu)
        return run_unsupported;
    if (may_divide_by_zero(code->module, instr))
        return run_division;
    if (instr->subscript && code->module->ptx->has_member_arrays &&
        !is_in_toolkit(code->module, instr))
        return run_subscript;
    if (!is_simple(instr))
        return run_computation;
    step->destination = instr->operands[0].index;
    for (unsigned i = 0; i < instr->sources; i++) {
        step->source[i] = ptx_sources(instr)[i].index;
        step->source_kind[i] = ptx_sources(instr)[i].kind;
    }
    return NULL;
}

SimSpace space_of(const PtxMnemonic *mnemonic)
{
    static const PtxModifier words[] = {PTX_MOD_GLOBAL, PTX_MOD_SHARED, PTX_MOD_LOCAL,
                                        PTX_MOD_CONST, PTX_MOD_PARAM};
    SimSpace space = SIM_SPACE_GLOBAL;
    while (space < SIM_SPACE_GENERIC && !ptx_has(mnemonic, words[space]))
        space++;
    return space;
}

static SimOperation operation_of(const PtxMnemonic *mnemonic)
{
    PtxOpcode opcode = mnemonic->opcode;
    SimOperation operation = {
        .kind = opcode == PTX_ST                          ? SIM_WRITE
                : opcode == PTX_ATOM || opcode == PTX_RED ? SIM_UPDATE
                                                          : SIM_READ,
        .scope = ptx_has(mnemonic, PTX_MOD_CTA) ? SIM_SCOPE_BLOCK : SIM_SCOPE_DEVICE,
        .acquires = has_any(mnemonic, PTX_MOD_ACQUIRE, PTX_MOD_ACQ_REL),
        .releases = has_any(mnemonic, PTX_MOD_RELEASE, PTX_MOD_ACQ_REL),
        .observes = opcode != PTX_ST && opcode != PTX_RED,
        .exchanges = ptx_has(mnemonic, PTX_MOD_EXCH),
        .compares = ptx_has(mnemonic, PTX_MOD_CAS),
        .arrives = opcode == PTX_ATOM && ptx_has(mnemonic, PTX_MOD_ARRIVE),
        .non_coherent = ptx_has(mnemonic, PTX_MOD_NC) || opcode == PTX_LDU,
    };
    if (operation.kind == SIM_UPDATE || operation.acquires || operation.releases ||
        ptx_has(mnemonic, PTX_MOD_RELAXED))
        operation.strength = SIM_ATOMIC;
    else if (ptx_has(mnemonic, PTX_MOD_VOLATILE))
        operation.strength = SIM_VOLATILE;
    return operation;
}

static bool fits_memory_operands(const PtxInstr *instr, const MemoryStep *memory)
{
    for (unsigned i = 0; i < instr->destinations + instr->sources; i++)
        if (instr->operands[i].bits == 1)
            return false;
    if (memory->operation.kind == SIM_READ)
        return has_operands(instr, memory->elements, 1);
    if (memory->operation.kind == SIM_WRITE)
        return has_operands(instr, 0, 1U + memory->elements);
    return memory->in_global && memory->in_shared && memory->elements == 1 &&
           has_operands(instr, memory->operation.observes,
                        2U + ptx_has(instr->mnemonic, PTX_MOD_CAS));
}

static bool reads_own_parameter(const Code *code, const PtxInstr *instr, const MemoryStep *memory)
{
    PtxOperand base = ptx_sources(instr)[0];
    if (!code->function->is_kernel || base.kind != PTX_CONSTANT || memory->elements != 1 ||
        memory->operation.kind != SIM_READ || memory->is_signed)
        return false;
    PtxConstant address = code->module->ptx->constants.items[base.index];
    uint64_t offset = address.value + (uint64_t)instr->offset;
    return address.base == PTX_OF_PARAMETERS && offset < PTX_MAX_PARAMETERS &&
           offset + memory->element_size <= code->function->parameter_bytes;
}

static StepFunction *prepare_memory(SimDevice *device, const Code *code, Step *step)
{
    const PtxMnemonic *mnemonic = step->instr->mnemonic;
    MemoryStep memory = {
        .operation = operation_of(mnemonic),
        .space = space_of(mnemonic),
        .element_size = (uint8_t)(ptx_bits(mnemonic->type) / 8),
        .elements = ptx_has(mnemonic, PTX_MOD_V4)   ? 4
                    : ptx_has(mnemonic, PTX_MOD_V2) ? 2
                                                    : 1,
        .is_signed = ptx_is_signed(mnemonic->type),
    };
    memory.operation.size = (uint32_t)memory.element_size * memory.elements;
    memory.operation.first_guess =
        step->instr->first_guess && memory.operation.strength != SIM_ATOMIC;
    memory.operation.non_coherent |=
        step->instr->non_coherent && memory.operation.strength == SIM_PLAIN;
    memory.operation.excused = device->config.excuses_early_reads && step->instr->fixed &&
                               !code->module->ptx->is_debug && memory.operation.kind == SIM_READ &&
                               memory.operation.strength == SIM_PLAIN;
    if (memory.operation.arrives) {
        memory.in_global = memory.in_shared = mbarrier_arrive;
    } else if (memory.operation.kind == SIM_UPDATE) {
        memory.in_global = alu_select_atomic(mnemonic, false);
        memory.in_shared = alu_select_atomic(mnemonic, true);
    }
    if (!memory.element_size || !fits_memory_operands(step->instr, &memory))
        return run_unsupported;
    memory.recent = arena_alloc(&device->arena, sizeof *memory.recent);
    step->memory = arena_copy(&device->arena, &memory, sizeof memory);
    if (memory.operation.arrives)
        return run_arrival;
    if (memory.operation.compares)
        return run_swap;
    if (reads_own_parameter(code, step->instr, &memory))
        return run_parameter;
    return alu_has_avx2() ? run_memory_avx2 : run_memory;
}

static bool fits_collective(const PtxInstr *instr)
{
    const PtxMnemonic *mnemonic = instr->mnemonic;
    if (mnemonic->opcode == PTX_SYNCWARP)
        return has_operands(instr, 0, 1);
    if (!ptx_has(mnemonic, PTX_MOD_SYNC) || ptx_is_float(mnemonic->type))
        return false;
    unsigned sources = mnemonic->opcode == PTX_SHFL ? 4 : 2;
    return has_operands(instr, 1, sources) || has_operands(instr, 2, sources);
}

static bool fits_barrier(const PtxInstr *instr)
{
    if (ptx_has(instr->mnemonic, PTX_MOD_RED))
        return has_operands(instr, 1, 2) || has_operands(instr, 1, 3);
    return has_operands(instr, 0, 2) ||
           (has_operands(instr, 0, 1) && !ptx_has(instr->mnemonic, PTX_MOD_ARRIVE));
}

static StepFunction *only_if(bool fits, StepFunction *run)
{
    return fits ? run : run_unsupported;
}

static StepFunction *prepare_copy(const Code *code, const PtxInstr *instr)
{
    const PtxMnemonic *mnemonic = instr->mnemonic;
    if (ptx_has(mnemonic, PTX_MOD_MBARRIER))
        return only_if(has_operands(instr, 0, 1), run_copy_arrival);
    if (!ptx_has(mnemonic, PTX_MOD_GLOBAL))
        return only_if(has_operands(instr, 0, ptx_has(mnemonic, PTX_MOD_WAIT_GROUP)),
                       run_copy_group);
    if (instr->sources < 3 || instr->sources > 4 || ptx_sources(instr)[2].kind != PTX_CONSTANT)
        return run_unsupported;
    uint64_t size = code->module->constants[ptx_sources(instr)[2].index].lane[0];
    return only_if(size == 4 || size == 8 || size == 16, run_copy);
}

static StepFunction *prepare_step(SimDevice *device, const Code *code, Step *step)
{
    const PtxInstr *instr = step->instr;
    switch (instr->mnemonic->opcode) {
    case PTX_UNSUPPORTED: return run_unsupported;
    case PTX_SPECIAL: return only_if(instr->target < PTX_SPECIAL_COUNT, run_special);
    case PTX_FRAME_ADDRESS: return only_if(has_operands(instr, 1, 1), run_frame_address);
    case PTX_ISSPACEP: return only_if(has_operands(instr, 1, 1), run_space_test);
    case PTX_ACTIVEMASK: return only_if(has_operands(instr, 1, 0), run_activemask);
    case PTX_BRA: return run_branch;
    case PTX_BRX: return run_table_branch;
    case PTX_CALL: return run_call;
    case PTX_RET: return run_return;
    case PTX_EXIT: return run_exit;
    case PTX_TRAP:
    case PTX_BRKPT: return run_trap;
    case PTX_BAR:
    case PTX_BARRIER: return only_if(fits_barrier(instr), run_barrier);
    case PTX_CP: return prepare_copy(code, instr);
    case PTX_FENCE:
    case PTX_MEMBAR: return run_fence;
    default: break;
    }
    switch (ptx_form(instr->mnemonic->opcode)) {
    case PTX_FORM_ALU: return prepare_computation(code, step);
    case PTX_FORM_MEMORY: return prepare_memory(device, code, step);
    case PTX_FORM_WARP: return only_if(fits_collective(instr), run_collective);
    default: return run_nothing;
    }
}

static bool special_depends_on_schedule(PtxSpecial special)
{
    return special == PTX_WARPID || special == PTX_SMID ||
           (special >= PTX_CLOCK && special <= PTX_GLOBALTIMER_LO);
}

/* Whether a step can see the order in which threads run, even in a program with no race. Loads,
 * stores, atomics, collectives and built-in functions decide this as they run. */
static bool depends_on_schedule(const Step *step)
{
    const PtxInstr *instr = step->instr;
    if (step->run == run_special)
        return special_depends_on_schedule(instr->target);
    if (step->run == run_barrier) /* with a thread count, it takes whichever warps come first */
        return instr->sources > 1 + instr->destinations;
    return instr->mnemonic->opcode == PTX_ACTIVEMASK || instr->mnemonic->opcode == PTX_CP;
}

void code_prepare(SimDevice *device, Code *code)
{
    const PtxFunction *function = code->function;
    code->steps = arena_alloc(&device->arena, (function->code.count + 1) * sizeof(Step));
    code->is_predicate = arena_alloc(&device->arena, function->register_count);
    code->live = liveness_compute(function, &device->arena);
    for (size_t pc = 0; pc < function->code.count; pc++) {
        const PtxInstr *instr = &function->code.items[pc];
        Step *step = &code->steps[pc];
        *step = (Step){.instr = instr, .joins = instr->joins, .guarded = instr->guard.kind};
        StepFunction *run = step->run = prepare_step(device, code, step);
        step->schedule_dependent = depends_on_schedule(step);
        step->jumps_forward = run == run_branch && instr->target > pc;
        step->runs_before_fusing = is_fusible(step) ? RUNS_BEFORE_FUSING : 0;
        step->parts_lanes = run == run_call || run == run_return || run == run_exit ||
                            run == run_barrier || run == run_collective || run == run_table_branch;
        for (unsigned i = 0; i < instr->destinations; i++)
            if (instr->operands[i].bits == 1)
                code->is_predicate[instr->operands[i].index] = true;
    }
}
