/* How a person looks at the pictures of a step, and the marks that this puts on them. */
#pragma once

#include "draw/viewport.h"

/* How Now is compared with the seed. */
typedef enum {
    DV_COMPARE_NOT,
    DV_COMPARE_BY_WIPE,
    DV_COMPARE_BY_BLINK,
} DvComparing;

typedef struct {
    DvViewport viewport;
    DvComparing comparing;
    double wipe; /* The share of the frame, from its left, that shows the seed */
    int gain;    /* The change is shown this many times as strong */
    bool reads;  /* There is a pixel to read out: */
    int column, row;
} DvViewing;

#define DV_PLAIN_VIEWING ((DvViewing){{.zoom = 1}, .wipe = 0.5, .gain = 1})

/* A text that reads on any picture, in the upper corner of `frame` that `align` chooses: 0 or 1. */
void dv_viewing_draw_badge(const DvCanvas *canvas, DvBox frame, double align, const char *text);

/* Where the wipe's line is. */
double dv_viewing_place_wipe(const DvViewing *viewing, DvBox frame);
void dv_viewing_draw_wipe(const DvViewing *viewing, const DvCanvas *canvas, DvBox frame);

/* The zoom, and where the part that shows lies in the whole. Nothing while the whole shows. */
void dv_viewing_draw_locator(const DvViewing *viewing, const DvCanvas *canvas, DvBox frame);

/* Marks the pixel, and gives its values, less those of `base` unless that is NULL. */
void dv_viewing_draw_pixel(const DvViewing *viewing, const DvCanvas *canvas, DvBox frame, DvShape shape,
                           const float *values, const float *base, bool with_place);
