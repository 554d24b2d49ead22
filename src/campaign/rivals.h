/* Sets of inputs whose coverage can be set side by side: what a search generates, what FGSM does, seeds that
 * are drawn at random, and the best of what `cover` finds. */
#pragma once

#include "settings/settings.h"

typedef enum {
    DV_RIVAL_GENERATED,
    DV_RIVAL_FGSM,
    DV_RIVAL_RANDOM,
    DV_RIVAL_COVER,
    DV_N_RIVALS,
} DvRival;

extern const char *const dv_rival_keys[], *const dv_rival_labels[];

typedef struct {
    GPtrArray *neurons; /* Of each input */
    GArray *shares;     /* Doubles: the suite's coverage after each input, under `rule` */
    DvCoverage *coverage;
    DvCoverageRule rule;
} DvSample;

typedef struct {
    DvCoverageRule rule;
    DvSample samples[DV_N_RIVALS];
} DvRivals;

/* Up to `count` of each of the first three; a search may find fewer. The suite must outlive the result. */
DvRivals *dv_rivals_gather(const DvRunner *runner, const DvSeeds *seeds, const DvSettings *settings,
                           int count, const DvRunContext *context, GError **error);
/* Adds the fourth, with the settings' constraint and rule. It runs `cover` on a fifth as many seeds, and of
 * their findings takes each time the one that adds most, until none adds anything. */
bool dv_rivals_add_cover(DvRivals *rivals, const DvRunner *runner, const DvSeeds *seeds,
                         const DvSettings *settings, int count, const DvRunContext *context, GError **error);
void dv_rivals_free(DvRivals *rivals);

/* The size of the smallest of the first three sets that is not empty, at which to compare them. */
int dv_rivals_count_common(const DvRivals *rivals);

/* The share that a set's first `count` inputs cover, or all of them if they are fewer. NAN if it is empty. */
double dv_rivals_get_share(const DvRivals *rivals, DvRival rival, int count);

/* The coverage of a set's first `count` inputs, for the plain rule at any threshold. */
DvCoverage *dv_rivals_cover(const DvRivals *rivals, DvRival rival, int count);

/* The share after each of a set's inputs. `rule` is the plain one or their own. Free the result. */
double *dv_rivals_dup_curve(const DvRivals *rivals, DvRival rival, DvCoverageRule rule);

/* The same settings, with the strategy `cover` and its budgets. */
bool dv_settings_for_cover(const DvSuite *suite, const DvSettings *like, DvSettings *settings,
                           GError **error);

/* FGSM as it is usually meant: any value may change, until one model gives up its first answer. */
bool dv_settings_for_fgsm(const DvSuite *suite, int target, DvSettings *settings, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvRivals, dv_rivals_free)
