/* Every colour that a drawing uses, in a light and a dark style. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    double red, green, blue, alpha;
} DvColor;

typedef enum {
    DV_RAMP_VALUE,  /* 0 to 1. Lightness moves one way only, away from the background's */
    DV_RAMP_CHANGE, /* -1 to 1: blue, the background's grey, orange */
} DvRamp;

/* The colour of text and lines, at a strength from 0 to 1. */
DvColor dv_palette_ink(bool dark, double strength);

/* What drawings stand on. */
DvColor dv_palette_paper(bool dark);

/* For what a person can grab or has chosen. */
DvColor dv_palette_accent(bool dark);

/* For an answer that is in doubt or wrong, whichever model gave it. */
DvColor dv_palette_alarm(bool dark);

/* A model's colour, after Okabe and Ito's set for colour-blind eyes.  They repeat after these. */
#define DV_N_MODEL_COLORS 6
DvColor dv_palette_model(bool dark, int model);

/* Generated, FGSM and random inputs take those that the first three models leave. */
#define DV_RIVAL_COLOR(rival) (3 + (int)(rival))

/* A quiet colour for the region of a class: grey for the seed's own. They repeat after ten. */
DvColor dv_palette_class(bool dark, int class, int seed_class);

/* Values beyond the ramp's ends get its ends. */
DvColor dv_palette_ramp(bool dark, DvRamp ramp, double value);

/* Black or white, whichever reads better on `color`. */
DvColor dv_color_contrast(DvColor color);

/* `share` of the way from one colour to the other. */
DvColor dv_color_mix(DvColor from, DvColor to, double share);

/* As a pixel of a Cairo image. */
uint32_t dv_color_pack(DvColor color);

static inline DvColor dv_color_fade(DvColor color, double alpha)
{
    color.alpha *= alpha;
    return color;
}
