/* Checks a run's findings from their saved files alone, trusting nothing that the search computed. */
#pragma once

#include "findings/description.h"

typedef struct {
    int findings, confirmed;
    bool other_models; /* The suite's are not the run's, or another runtime answers for one */
    bool labels_compared;

    /* A sentence for each finding that is not confirmed, unless other models agree on it, and for whatever
     * else is wrong with the folder. */
    GPtrArray *problems;

    /* The ids of the findings on which the models now agree: on the right class, or on a wrong one. The right
     * class is a person's verdict, else the seed's label, else what the models gave the seed. */
    GPtrArray *mended, *agreed_wrongly;
} DvVerification;

/* With the run's own models, a finding is confirmed if they agree on its seed and clearly disagree on it as
 * recorded, and it keeps its constraint, the feasible set and its distances. With `seeds`, its copy of the
 * seed must match them too, and so must its label if `with_labels`. With other models, it is confirmed if
 * they disagree on it in any way. Either way the folder must agree with itself. Fails only if the checking
 * cannot be done. */
bool dv_verify(const DvDescription *run, const DvSuite *suite, DvDevice device, const DvSeeds *seeds,
               bool with_labels, DvVerification *result, GError **error);

void dv_verification_clear(DvVerification *verification);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvVerification, dv_verification_clear)
