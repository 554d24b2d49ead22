#include "draw/palette.h"

#include <glib.h>
#include <math.h>

enum {
    N_STOPS = 7,
};

static DvColor from_hex(uint32_t hex)
{
    return (DvColor){(hex >> 16 & 255) / 255.0, (hex >> 8 & 255) / 255.0, (hex & 255) / 255.0, 1};
}

DvColor dv_palette_ink(bool dark, double strength)
{
    return dv_color_fade(from_hex(dark ? 0xffffff : 0x1c1b22), strength);
}

DvColor dv_palette_paper(bool dark)
{
    return from_hex(dark ? 0x353535 : 0xffffff);
}

DvColor dv_palette_accent(bool dark)
{
    return from_hex(dark ? 0x78aeed : 0x1c71d8);
}

DvColor dv_palette_alarm(bool dark)
{
    return from_hex(dark ? 0xff7b63 : 0xc01c28);
}

DvColor dv_palette_model(bool dark, int model)
{
    static const uint32_t colors[2][DV_N_MODEL_COLORS] = {
        {0x0072b2, 0xd98e00, 0x009e73, 0xc2649a, 0xd55e00, 0x4aa3d6},
        {0x56b4e9, 0xf0b030, 0x2fc99b, 0xe296c0, 0xf5803c, 0xf0e442},
    };
    return from_hex(colors[dark][model % DV_N_MODEL_COLORS]);
}

DvColor dv_palette_class(bool dark, int class, int seed_class)
{
    static const uint32_t hues[] = {0x4477aa, 0xee6677, 0x228833, 0xaa3377, 0x66ccee,
                                    0xccbb44, 0x7755cc, 0xee7733, 0x44aa99, 0x996644};
    return class == seed_class
               ? from_hex(dark ? 0x29282e : 0xf1f0f4)
               : dv_color_mix(dv_palette_paper(dark), from_hex(hues[class % G_N_ELEMENTS(hues)]), 0.3);
}

DvColor dv_palette_ramp(bool dark, DvRamp ramp, double value)
{
    /* The stops of each ramp, or of each half, are about evenly spaced in CIE L*. */
    static const uint32_t stops[2][2][N_STOPS] = {
        [DV_RAMP_VALUE] = {{0xeeedf1, 0xfbc38f, 0xf58f6b, 0xde5a6e, 0xa93580, 0x68237f, 0x2b1160},
                           {0x232228, 0x48277a, 0x8a3389, 0xcc477b, 0xf57365, 0xfeb278, 0xfcf0b2}},
        [DV_RAMP_CHANGE] = {{0x14508f, 0x4088c6, 0x9cc0e3, 0xeeedf1, 0xf1b07e, 0xd16a22, 0x8c3403},
                            {0xa5d6ff, 0x529ade, 0x2d5c90, 0x232228, 0x87491d, 0xd97c2e, 0xffc68c}},
    };
    const double along = ramp == DV_RAMP_CHANGE ? (value + 1) / 2 : value;
    const double place = fmin(fmax(along, 0), 1) * (N_STOPS - 1); /* fmax() turns NaN into 0 */
    const int stop = (int)fmin(place, N_STOPS - 2);
    return dv_color_mix(from_hex(stops[ramp][dark][stop]), from_hex(stops[ramp][dark][stop + 1]),
                        place - stop);
}

DvColor dv_color_mix(DvColor from, DvColor to, double share)
{
    return (DvColor){from.red + share * (to.red - from.red), from.green + share * (to.green - from.green),
                     from.blue + share * (to.blue - from.blue), 1};
}

DvColor dv_color_contrast(DvColor color)
{
    return from_hex(0.2126 * color.red + 0.7152 * color.green + 0.0722 * color.blue > 0.55 ? 0x1c1b22
                                                                                           : 0xffffff);
}

uint32_t dv_color_pack(DvColor color)
{
    return 0xff000000U | (uint32_t)(color.red * 255 + 0.5) << 16 | (uint32_t)(color.green * 255 + 0.5) << 8 |
           (uint32_t)(color.blue * 255 + 0.5);
}
