// The only ways in which the simulator may differ from a card. All else must match bit for bit.
#include "base/text.h"
#include "conformance/cases.h"
#include "sim/alu/floats.h"

static double value_of(uint64_t bits, AluType type)
{
    return type == F32 ? read_f32(bits, 0) : read_f64(bits);
}

// Operands for which PTX gives no result.
static bool is_unspecified(const Case *test, const uint64_t operands[OPERANDS])
{
    const char *name = test->name;
    AluType type = test->operand_types[0];
    uint64_t a = extend(operands[0], type), b = extend(operands[1], type);
    if (!is_float(type) && (text_starts(name, "div.") || text_starts(name, "rem.")))
        return b == 0 || (is_signed(type) && (int64_t)a == smallest_of(type) && b == UINT64_MAX);
    if (text_starts(name, "fns."))
        return b > 31;
    if (text_starts(name, "bfe.")) // a field's start and length are "restricted to 0..255"
        return (uint32_t)(operands[1] | operands[2]) > 255;
    if (text_starts(name, "bfi."))
        return (uint32_t)(operands[2] | operands[3]) > 255;
    if (text_starts(name, "div.approx.f32"))
        return fpclassify(read_f32(b, 0)) == FP_SUBNORMAL;
    if (text_starts(name, "sin.") || text_starts(name, "cos."))
        return isfinite(value_of(a, F32)) && fabs(value_of(a, F32)) > 100 * M_PI;
    return false;
}

// Which of several NaNs passes on its payload depends on the order that ptxas gives the sources.
static bool has_rival_nans(const Case *test, const uint64_t operands[OPERANDS])
{
    int nans = 0;
    for (int i = 0; i < test->operand_count; i++)
        nans += test->operand_types[i] == F64 && isnan(read_f64(operands[i]));
    bool only_moves_bits = text_starts(test->name, "selp.") || text_starts(test->name, "slct.") ||
                           text_starts(test->name, "copysign.");
    return nans > 1 && test->result_type == F64 && !only_moves_bits;
}

typedef struct {
    const char *pattern;
    uint64_t ulps;
    double relative_log2, absolute_log2; // 0 for none
} Bound;

// From the PTX manual, which gives none for the f64 forms: they get 2 in their last place.
static const Bound BOUNDS[] = {
    {"rcp.approx.ftz?.f32", 1},
    {"div.approx|full.ftz?.f32", 2},
    {"ex2.approx.ftz?.f32", 2},
    {"sqrt.approx.ftz?.f32", 0, -23},
    {"rsqrt.approx.ftz?.f32", 0, -22.9},
    {"tanh.approx.f32", 0, -11},
    {"lg2.approx.ftz?.f32", 0, -22, -22},
    {"sin|cos.approx.ftz?.f32", 0, 0, -20.5},
    {"rsqrt.approx.f64", 2},
    {"rcp|rsqrt.approx.ftz.f64", 2ull << 32},
};

// How many values of the type lie from one to the other. Under .ftz, no subnormal counts.
static uint64_t steps_between(uint64_t x, uint64_t y, AluType type, unsigned mode)
{
    uint64_t sign = sign_bit(type), least = mode & FLUSH ? low_bits(type == F32 ? 23 : 52) : 0;
    if ((x ^ y) & sign)
        return UINT64_MAX;
    x = (x & ~sign) > least ? x & ~sign : least;
    y = (y & ~sign) > least ? y & ~sign : least;
    return x > y ? x - y : y - x;
}

static bool is_within(Bound bound, unsigned mode, uint64_t operand, uint64_t expected,
                      uint64_t actual)
{
    AluType type = first_type(mode);
    double x = value_of(expected, type), y = value_of(actual, type);
    if (isnan(x) || isnan(y))
        return isnan(x) && isnan(y);
    if (bound.ulps)
        return steps_between(expected, actual, type, mode) <= bound.ulps;
    if (isinf(x) || isinf(y) || (x == 0 && y == 0)) // they differ, if only in sign
        return false;
    double error = bound.absolute_log2 ? exp2(bound.absolute_log2) : 0;
    if (bound.relative_log2)
        error = fmax(error, fabs(y) * exp2(bound.relative_log2));
    else if (fabs(value_of(operand, type)) > 2 * M_PI) // sin and cos, past one turn
        error = exp2(-14.7);
    // The bound is on the distance from the true value, which the simulator has had to round.
    return fabs(x - y) <= error + fabs(y) * 0x1p-24;
}

bool results_agree(const Case *test, const uint64_t operands[OPERANDS], uint64_t expected,
                   uint64_t actual)
{
    if (expected == actual || is_unspecified(test, operands))
        return true;
    if (has_rival_nans(test, operands))
        return isnan(read_f64(expected)) && isnan(read_f64(actual));
    unsigned mode;
    for (size_t i = 0; i < COUNT_OF(BOUNDS); i++)
        if (alu_match(BOUNDS[i].pattern, test->name, &mode))
            return is_within(BOUNDS[i], mode, operands[0], expected, actual);
    return false;
}
