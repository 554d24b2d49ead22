/* Models that give any number of tags. They disagree if they differ in one of them.
 *
 * At each moment one tag is *in question*: that which makes the best finding or, while none does, that which
 * is being pushed. An ascent's `answers` and `seed_class` are the answers to that tag, which is a choice
 * between two classes. So whatever shows or counts a classifier's mistakes does the same for tags. */
#pragma once

#include "search/ascent.h"
#include "search/task/tag-set.h"

static inline int dv_tags_get_in_question(const DvAscent *ascent)
{
    return dv_answer_get_tag(ascent->seed_class);
}

/* A model's logit for each tag, at the ascent's input. */
const float *dv_tags_get_logits(const DvAscent *ascent, int model);

/* What each model gives that input, and what they gave the seed. Free the result. */
DvTagSets *dv_tags_dup_sets(const DvAscent *ascent);
