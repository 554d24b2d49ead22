/* Fits a picture to a suite's input, as Pillow and torchvision do. */
#pragma once

#include "base/json.h"
#include "graph/interpolation.h"
#include "graph/shape.h"

typedef enum {
    DV_FIT_STRETCH, /* All of the picture, in whatever proportions */
    DV_FIT_CROP,    /* The largest part in its middle that has the right ones */
    DV_FIT_EXACT,   /* Another size is refused */
} DvFit;

/* Of those that a suite can choose. */
extern const char *const dv_fit_names[];

#define DV_LEAST_CROP_SHARE 0.05

typedef struct {
    DvFit fit;
    DvInterpolation interpolation;
    double share; /* Unless it is 0, the picture is scaled to the size over this, and its middle is cut out */
    bool rounds_down; /* Half of an odd margin, as in transformers. torchvision rounds it to even */
} DvFraming;

/* From the keys "resize", "interpolation", "crop_share" and "crop_rounds_down". Those that are left out leave
 * it as it is. */
bool dv_framing_read(const cJSON *json, DvFraming *framing, GError **error);
void dv_framing_add_to_json(DvFraming framing, cJSON *json);
/* A number that differs between framings. It is the fit alone if the rest are the defaults. */
guint64 dv_framing_digest(DvFraming framing);
/* The length to which a side is scaled so that `length` is its share. */
double dv_framing_scale_side(int length, double share);

/* Both have the same channels. The result holds whole numbers. */
void dv_resize(const guint8 *from, DvShape from_shape, DvFraming framing, float *to, DvShape to_shape);
