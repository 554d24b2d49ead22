/* Data that the program makes up, where the real data may not be bundled. It is written as a folder that
 * serves as seeds, with labels. An item depends on the random seed and its place alone. */
#pragma once

#include "base/random.h"

#include <glib.h>
#include <stdbool.h>

typedef enum {
    DV_SYNTHETIC_ROADS,
    DV_SYNTHETIC_PDF,
    DV_SYNTHETIC_APPS,
} DvSynthetic;

extern const char *const dv_synthetic_names[];

typedef struct {
    DvSynthetic kind;
    int count, rng_seed;
    int vocabulary; /* For apps: how many features there are */
    double malware; /* For apps and PDF rows: their share */
} DvSynthesis;

/* With the defaults. */
DvSynthesis dv_synthesis_make(DvSynthetic kind);

/* Makes the folder if need be. */
bool dv_synthesize(const DvSynthesis *synthesis, const char *folder, GError **error);

/* ---- For the kinds ---- */

bool dv_synthesize_roads(const DvSynthesis *synthesis, const char *folder, GError **error);
bool dv_synthesize_pdf(const DvSynthesis *synthesis, const char *folder, GError **error);
bool dv_synthesize_apps(const DvSynthesis *synthesis, const char *folder, GError **error);

/* Takes the bytes. It does not wait for the disk, since there may be a hundred thousand files. */
bool dv_synthetic_write(const char *folder, const char *name, GBytes *taken, GError **error);

static inline bool dv_random_chance(DvRandom *random, double share)
{
    return dv_random_between(random, 0, 1) < share;
}
