#include "graph/functions.h"

#include "graph/formulas.h"

float dv_curve_get_value(const DvCurve *curve, float x)
{
    return dv_formula_value(curve, x);
}

float dv_curve_get_slope(const DvCurve *curve, float x)
{
    return dv_formula_slope(curve, x);
}

const char *dv_function_get_name(DvFunction function)
{
#define NAME(function, name, value, slope) [DV_FUNCTION_##function] = #name,
    static const char *const names[DV_N_FUNCTIONS] = {DV_CURVES(NAME)};
    return names[function];
}

double dv_combine(DvCombine how, double a, double b)
{
    return dv_formula_combine(how, a, b);
}

double dv_combine_get_slope(DvCombine how, double a, double b, int side)
{
    return dv_formula_combine_slope(how, a, b, side);
}
