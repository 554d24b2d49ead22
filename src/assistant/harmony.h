/* Makes one suite of models whose inputs or classes differ. docs/own-models.md has the rules. */
#pragma once

#include "io/hub/config.h"
#include "suite/adaptation.h"

/* What is known of one model. */
typedef struct {
    const char *name;
    DvShape size;              /* Zeros if it has none of its own */
    int n_classes;             /* 0 if it has not loaded */
    const DvHubConfig *config; /* Or NULL */
    DvAdaptation *adaptation;  /* To be filled in */
} DvMember;

/* Sets each model's resize, and the framing as far as their configs state it. Returns the suite's input, or
 * zeros if no model has a size of its own. */
DvShape dv_harmony_fit_inputs(const DvMember *members, int count, DvFraming *framing);

/* Warns of each model whose config fits pictures in another way than the suite does. */
void dv_harmony_warn_of_fits(const DvMember *members, int count, DvFit fit);

/* Marks the background class of each model that has one more than the others. */
void dv_harmony_find_backgrounds(const DvMember *members, int count);

/* Sets `classes` to the names in the first config that has any, or leaves it. Refuses configs that give the
 * same names in different orders. */
bool dv_harmony_name_classes(const DvMember *members, int count, GStrv *classes, GError **error);
