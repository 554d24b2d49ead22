/* The cells that some inputs have hit under one rule, as a bit each. A model's cells are numbered through its
 * layers and neurons in order. */
#pragma once

#include "coverage/activation-reader.h"
#include "coverage/rule.h"

typedef struct {
    const DvSuite *suite;
    DvCoverageRule rule;
    gsize starts[DV_MAX_MODELS + 1]; /* Of each model's words */
    guint64 words[];
} DvTally;

/* For any rule but the plain one. Free a tally with g_free(). */
DvTally *dv_tally_new(const DvSuite *suite, DvCoverageRule rule, GError **error);
DvTally *dv_tally_copy(const DvTally *tally);
gsize dv_tally_count_bytes(const DvTally *tally);

/* Adds the cells that the reader's input hits. */
bool dv_tally_take(DvTally *tally, DvActivationReader *reader, GError **error);

/* Makes `*tally`, which may be NULL or have another rule, hold those cells alone. */
bool dv_tally_measure(DvTally **tally, DvCoverageRule rule, DvActivationReader *reader, GError **error);

/* These two take tallies of one rule. `known` may be NULL. */
void dv_tally_join(DvTally *tally, const DvTally *other);
gint64 dv_tally_count_new(const DvTally *tally, const DvTally *known, int model);

gint64 dv_tally_count_in_layer(const DvTally *tally, int model, const DvLayer *layer);

/* Adds to the count of each of a layer's channels its cells that `known`, which may be NULL, lacks. */
void dv_tally_count_channels(const DvTally *tally, const DvTally *known, int model, const DvLayer *layer,
                             float *counts);

/* One model's bits as Base64, the first cell in the lowest bit of the first byte. Free the result. */
char *dv_tally_encode(const DvTally *tally, int model);

static inline bool dv_tally_has(const DvTally *tally, int model, gint64 cell)
{
    return tally->words[tally->starts[model] + cell / 64] >> cell % 64 & 1;
}

/* The tally if it has that rule, and else NULL. */
static inline const DvTally *dv_tally_under(const DvTally *tally, DvCoverageRule rule)
{
    return tally && dv_rules_equal(tally->rule, rule) ? tally : NULL;
}
