/* The slopes of arithmetic.
 *
 * Adding, and multiplying by a constant, keep a slope exact even when the value wraps around. Other
 * instructions take their operands as numbers, so the slope holds only until an operand overflows.
 */
#include <string.h>

#include "sim/forward/forward.h"

/* A value taken as a number, which does not overflow in any of the iterations. */
typedef struct {
    WideInt value;
    Slope slope;
} Number;

#define FOR_AXES(axis, forward) FOR_LANES (axis, (forward)->axes)
#define NO_LIMIT ((WideInt)1 << 100)

static int64_t as_signed(uint64_t value, unsigned bits)
{
    uint64_t sign = UINT64_C(1) << (bits - 1);
    return (int64_t)(((value & low_bits(bits)) ^ sign) - sign);
}

Slope slope_of(const Forward *forward, SlopeId id, unsigned bits)
{
    Slope slope = {0};
    FOR_LANES (axis, id ? forward->axes : 0)
        slope.along[axis] = as_signed((uint64_t)forward->slopes.items[id].along[axis], bits);
    return slope;
}

SlopeId slope_id(Forward *forward, Slope slope)
{
    uint64_t hash = 0, any = 0;
    for (unsigned axis = 0; axis < AXES; axis++) {
        hash = (hash + (uint64_t)slope.along[axis]) * 0x9e3779b97f4a7c15U;
        any |= (uint64_t)slope.along[axis];
    }
    SlopeId *recent = &forward->recent_slopes[(hash >> 32) % SLOPE_CACHE];
    if (!any || !memcmp(&forward->slopes.items[*recent], &slope, sizeof slope))
        return any ? *recent : 0;
    *recent = (SlopeId)forward->slopes.count;
    LIST_PUSH(forward->slopes, slope);
    return *recent;
}

void slopes_forget(Forward *forward, unsigned axis)
{
    Repeat *repeat = &forward->repeats[axis];
    for (; repeat->first_slope < forward->slopes.count; repeat->first_slope++)
        forward->slopes.items[repeat->first_slope].along[axis] = 0;
}

void lower_count(Forward *forward, unsigned axis, uint64_t count)
{
    Repeat *repeat = &forward->repeats[axis];
    if (count >= repeat->count)
        return;
    repeat->count = count;
    repeat->overflow.site = NULL;
    if (count <= 1)
        forward->axes &= ~(1U << axis);
}

void hold_still(Forward *forward, SlopeId id)
{
    FOR_LANES (axis, id ? forward->axes : 0)
        if (forward->slopes.items[id].along[axis])
            lower_count(forward, axis, 1);
}

void hold_axes(Forward *forward, unsigned first)
{
    for (unsigned axis = first; axis < AXES; axis++)
        lower_count(forward, axis, 1);
}

/* Outer axes get the room first. Returns the axes whose count it lowered. */
static unsigned share_room(Forward *forward, const Slope *slope, WideInt below, WideInt above)
{
    unsigned lowered = 0;
    FOR_AXES(axis, forward)
    {
        WideInt step = slope->along[axis], *room = step < 0 ? &below : &above;
        step = step < 0 ? -step : step;
        if (step * (forward->repeats[axis].count - 1) > *room) {
            lower_count(forward, axis, (uint64_t)(*room / step) + 1);
            lowered |= 1U << axis;
        }
        *room -= step * (forward->repeats[axis].count - 1);
    }
    return lowered;
}

void keep_within(Forward *forward, WideInt value, const Slope *slope, WideInt low, WideInt high)
{
    share_room(forward, slope, value - low, high - value);
}

static Number as_number(Forward *forward, Sloped source, unsigned bits, bool is_signed)
{
    WideInt low = is_signed ? -((WideInt)1 << (bits - 1)) : 0, high = low + low_bits(bits);
    Number number = {is_signed ? (WideInt)as_signed(source.value, bits)
                               : (WideInt)(source.value & low_bits(bits)),
                     slope_of(forward, source.slope, bits)};
    if (!source.slope)
        return number;
    unsigned lowered = share_room(forward, &number.slope, number.value - low, high - number.value);
    FOR_LANES (axis, bits == 32 ? lowered : 0) {
        Repeat *repeat = &forward->repeats[axis];
        // A small negative number that climbs to 0 is no overflow.
        if ((WideInt)number.slope.along[axis] * repeat->count < INT32_MAX / 4)
            continue;
        repeat->overflow =
            threads_at(forward->warp, forward->frame, forward->step, 1U << forward->lane);
        repeat->overflows_signed = is_signed;
    }
    return number;
}

/* `a * x + b * y`, wrapping around. */
static Slope mix(uint64_t a, Slope x, uint64_t b, Slope y)
{
    for (unsigned axis = 0; axis < AXES; axis++)
        x.along[axis] = (int64_t)(a * (uint64_t)x.along[axis] + b * (uint64_t)y.along[axis]);
    return x;
}

SlopeId slope_sum(Forward *forward, SlopeId a, SlopeId b)
{
    return slope_id(forward, mix(1, slope_of(forward, a, 64), 1, slope_of(forward, b, 64)));
}

static Slope scaled(uint64_t factor, Slope slope)
{
    return mix(factor, slope, 0, slope);
}

bool slope_moves(const Forward *forward, const Slope *slope)
{
    FOR_AXES(axis, forward)
    if (slope->along[axis])
        return true;
    return false;
}

static void hold(Forward *forward, const Slope *slope)
{
    keep_within(forward, 0, slope, 0, 0);
}

/* A product of two values that both move is no straight line, so one of them must stay still. */
static Slope product(Forward *forward, Number a, Number b)
{
    if (slope_moves(forward, &a.slope))
        hold(forward, &b.slope);
    return mix((uint64_t)b.value, a.slope, (uint64_t)a.value, b.slope);
}

/* Returns whether `a < b`, and keeps that answer the same. */
static bool is_less(Forward *forward, const Number *a, const Number *b)
{
    Slope slope = {0};
    FOR_AXES(axis, forward)
    if (__builtin_sub_overflow(a->slope.along[axis], b->slope.along[axis], &slope.along[axis]))
        lower_count(forward, axis, 1);
    bool less = a->value < b->value;
    keep_within(forward, a->value - b->value, &slope, less ? -NO_LIMIT : 0, less ? -1 : NO_LIMIT);
    return less;
}

static void keep_comparison(Forward *forward, const PtxMnemonic *mnemonic, Number a, Number b)
{
    bool equality = ptx_has(mnemonic, PTX_MOD_EQ) || ptx_has(mnemonic, PTX_MOD_NE);
    bool swapped = ptx_has(mnemonic, PTX_MOD_GT) || ptx_has(mnemonic, PTX_MOD_HI) ||
                   ptx_has(mnemonic, PTX_MOD_LE) || ptx_has(mnemonic, PTX_MOD_LS);
    if (equality || !swapped)
        is_less(forward, &a, &b);
    if (equality || swapped)
        is_less(forward, &b, &a);
}

/* Rounds down. The remainder must stay below the divisor, or the quotient would jump. */
static Slope divide(Forward *forward, Number a, WideInt divisor, bool wants_remainder)
{
    Slope quotient = {0}, remainder = {0};
    FOR_AXES(axis, forward)
    {
        quotient.along[axis] = (int64_t)(a.slope.along[axis] / divisor);
        remainder.along[axis] = (int64_t)(a.slope.along[axis] % divisor);
    }
    keep_within(forward, (a.value % divisor + divisor) % divisor, &remainder, 0, divisor - 1);
    return wants_remainder ? remainder : quotient;
}

/* `div` and `rem` round toward zero, so the sign must stay the same. */
static Slope divide_signed(Forward *forward, Number a, Number b, bool wants_remainder)
{
    hold(forward, &b.slope);
    if (b.value <= 0) {
        hold(forward, &a.slope);
        return (Slope){0};
    }
    uint64_t sign = is_less(forward, &a, &(Number){0}) ? UINT64_MAX : 1;
    a = (Number){sign == 1 ? a.value : -a.value, scaled(sign, a.slope)};
    return scaled(sign, divide(forward, a, b.value, wants_remainder));
}

/* The slope of the low `count` bits. Wrapping around does not disturb those. */
static Slope low_part(Forward *forward, Number a, unsigned count, unsigned bits)
{
    return count >= bits ? a.slope : divide(forward, a, (WideInt)1 << count, true);
}

static unsigned bit_length(uint64_t value)
{
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

/* `and`, `or` and `xor`, with one operand still. Its lowest and highest 1 enclose a field of the
 * other operand, and the bits outside that field may move. */
static Slope bitwise(Forward *forward, PtxOpcode opcode, Number a, Number b, unsigned bits)
{
    if (!slope_moves(forward, &a.slope) && slope_moves(forward, &b.slope))
        return bitwise(forward, opcode, b, a, bits);
    hold(forward, &b.slope);
    uint64_t mask = (uint64_t)b.value;
    unsigned length = bit_length(mask), zeroes = mask ? (unsigned)__builtin_ctzll(mask) : 0;
    Slope field =
        mix(1, low_part(forward, a, length, bits), UINT64_MAX, low_part(forward, a, zeroes, bits));
    if (opcode == PTX_AND && mask == (low_bits(length) & ~low_bits(zeroes)))
        return field;
    hold(forward, &field);
    return opcode == PTX_AND ? (Slope){0} : a.slope;
}

static Slope shift(Forward *forward, const PtxMnemonic *mnemonic, Number a, const Sloped *sources)
{
    unsigned bits = ptx_bits(mnemonic->type);
    uint32_t count = (uint32_t)sources[1].value;
    hold_still(forward, sources[1].slope);
    if (mnemonic->opcode == PTX_SHL)
        return scaled(count < bits ? UINT64_C(1) << count : 0, a.slope);
    a = as_number(forward, sources[0], bits, ptx_is_signed(mnemonic->type));
    return divide(forward, a, (WideInt)1 << (count < bits ? count : bits), false);
}

static bool is_plain_integer(const PtxMnemonic *mnemonic)
{
    return mnemonic->type >= PTX_B8 && mnemonic->type <= PTX_S64 &&
           mnemonic->source_type >= PTX_B8 && mnemonic->source_type <= PTX_S64 &&
           !ptx_has(mnemonic, PTX_MOD_SAT) && !ptx_has(mnemonic, PTX_MOD_CC) &&
           !ptx_has(mnemonic, PTX_MOD_RELU) &&
           (mnemonic->opcode == PTX_SETP || !ptx_has(mnemonic, PTX_MOD_HI));
}

/* Whether the result depends on its first two sources as numbers, and not only on their bits. */
static bool takes_numbers(const PtxMnemonic *mnemonic)
{
    switch (mnemonic->opcode) {
    case PTX_SETP:
    case PTX_MIN:
    case PTX_MAX:
    case PTX_DIV:
    case PTX_REM: return true;
    case PTX_CVT: return ptx_bits(mnemonic->type) > ptx_bits(mnemonic->source_type);
    default: return ptx_has(mnemonic, PTX_MOD_WIDE);
    }
}

/* Returns false if there is no rule. */
static bool integer_rule(Forward *forward, const PtxInstr *instr, const Sloped *sources,
                         Slope *result)
{
    const PtxMnemonic *mnemonic = instr->mnemonic;
    PtxOpcode opcode = mnemonic->opcode;
    unsigned bits = ptx_bits(mnemonic->source_type);
    Number in[2];
    for (unsigned i = 0; i < COUNT_OF(in); i++)
        in[i] = takes_numbers(mnemonic)
                    ? as_number(forward, sources[i], bits, ptx_is_signed(mnemonic->source_type))
                    : (Number){sources[i].value & low_bits(bits),
                               slope_of(forward, sources[i].slope, bits)};
    Number a = in[0], b = in[1];
    switch (opcode) {
    case PTX_CVT: *result = a.slope; return instr->operands[0].bits == ptx_bits(mnemonic->type);
    case PTX_ADD: *result = mix(1, a.slope, 1, b.slope); break;
    case PTX_SUB: *result = mix(1, a.slope, UINT64_MAX, b.slope); break;
    case PTX_NEG:
    case PTX_NOT: *result = scaled(UINT64_MAX, a.slope); break;
    case PTX_MUL:
    case PTX_MAD:
        *result = mix(1, product(forward, a, b), 1, slope_of(forward, sources[2].slope, 64));
        break;
    case PTX_SETP: keep_comparison(forward, mnemonic, a, b); break;
    case PTX_MIN: *result = is_less(forward, &a, &b) ? a.slope : b.slope; break;
    case PTX_MAX: *result = is_less(forward, &a, &b) ? b.slope : a.slope; break;
    case PTX_DIV:
    case PTX_REM: *result = divide_signed(forward, a, b, opcode == PTX_REM); break;
    case PTX_SHL:
    case PTX_SHR: *result = shift(forward, mnemonic, a, sources); break;
    case PTX_AND:
    case PTX_OR:
    case PTX_XOR: *result = bitwise(forward, opcode, a, b, bits); break;
    default: return false;
    }
    return true;
}

/* The two halves of a 64-bit value, as a shuffle needs them. */
static Slope halves(Forward *forward, PtxOpcode opcode, const Sloped *sources, unsigned part)
{
    if (opcode == PTX_PACK)
        return mix(1, as_number(forward, sources[0], 32, false).slope, UINT64_C(1) << 32,
                   slope_of(forward, sources[1].slope, 32));
    Number whole = {sources[0].value, slope_of(forward, sources[0].slope, 64)};
    return part ? divide(forward, whole, (WideInt)1 << 32, false) : whole.slope;
}

SlopeId slope_of_result(Forward *forward, const PtxInstr *instr, const Sloped *sources,
                        unsigned part)
{
    const PtxMnemonic *mnemonic = instr->mnemonic;
    PtxOpcode opcode = mnemonic->opcode;
    if (opcode == PTX_MOV || opcode == PTX_CVTA)
        return sources[0].slope;
    if (opcode == PTX_SELP)
        return sources[sources[2].value ? 0 : 1].slope;
    if ((opcode == PTX_PACK || opcode == PTX_UNPACK) && ptx_bits(mnemonic->type) == 64 &&
        instr->sources + instr->destinations == 3)
        return slope_id(forward, halves(forward, opcode, sources, part));
    Slope result = {0};
    if (is_plain_integer(mnemonic) && integer_rule(forward, instr, sources, &result))
        return slope_id(forward, result);
    for (unsigned i = 0; i < instr->sources; i++)
        hold_still(forward, sources[i].slope);
    return 0;
}
