/* Sets of tags, and how records hold them. */
#pragma once

#include "runtime/runner.h"

/* A set for each model, and then the seed's. It is one piece of memory, to be freed with g_free(). */
typedef struct {
    int n_models, n_tags;
    guint8 bits[];
} DvTagSets;

/* In place of a model: the tags that the models gave the seed. */
#define DV_SEED_TAGS (-1)

/* What the models give, by each one's logits or for one item of a runner's batch. The seed's set is empty. */
DvTagSets *dv_tag_sets_from_logits(const DvSuite *suite, const float *const *logits);
DvTagSets *dv_tag_sets_measure(const DvRunner *runner, int item);

bool dv_tag_sets_have(const DvTagSets *sets, int model, int tag);
void dv_tag_sets_add(DvTagSets *sets, int model, int tag);

/* Whether a tag belongs to the input, if the seed's tags are right but for a person's `verdict`. That is an
 * answer to one tag, or negative. */
bool dv_tag_sets_expect(const DvTagSets *sets, int tag, int verdict);

/* Whether the models differ in a tag. */
bool dv_tag_sets_differ(const DvTagSets *sets, int tag);

/* One set, as a list of indices. */
cJSON *dv_tag_sets_to_json(const DvTagSets *sets, int model);
/* From the keys "seed_tags" and "tags". */
DvTagSets *dv_tag_sets_read(const cJSON *record, int n_models, int n_tags, GError **error);

/* "cat, sofa", "cat +1" if `most` is 1, or "no tag". `answers` are the names of a suite's or a run's classes.
 * Free the result. */
char *dv_tag_sets_describe(const DvTagSets *sets, int model, const char *const *answers, int most);
