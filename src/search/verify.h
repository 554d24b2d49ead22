/* Checks a run's findings from their saved files alone, trusting nothing that the search computed. */
#pragma once

#include "search/run-reader.h"

typedef struct {
    int findings, confirmed;
    GPtrArray *problems; /* One sentence for each finding that is not confirmed */
} DvVerification;

/* A finding is confirmed if the models agree on its seed and clearly disagree on it as recorded, and it keeps
 * its constraint and its distances. With `seeds`, its copy of the seed must match them too. Fails only if the
 * checking cannot be done. */
bool dv_verify(DvRunReader *reader, const DvBackend *backend, const DvSeeds *seeds, DvVerification *result,
               GError **error);

void dv_verification_clear(DvVerification *verification);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvVerification, dv_verification_clear)
