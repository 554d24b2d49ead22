#include "findings/shards.h"

#define MOST_LISTED 1000

static const cJSON *get_missing(const DvDescription *run)
{
    const cJSON *missing = cJSON_GetObjectItemCaseSensitive(run->summary, DV_MISSING_SHARDS);
    return cJSON_GetArraySize(missing) > 0 ? missing : NULL;
}

bool dv_shards_are_missing(const DvDescription *run)
{
    return get_missing(run) != NULL;
}

static bool lists(const cJSON *numbers, int shard)
{
    for (const cJSON *number = numbers ? numbers->child : NULL; number; number = number->next)
        if (cJSON_GetNumberValue(number) == shard)
            return true;
    return false;
}

/* Shards complete each other only if they share out the same seeds. */
static bool choose_alike(const DvDescription *run, const DvDescription *other)
{
    const DvSettings *a = &run->choices.values;
    const DvSettings *b = &other->choices.values;
    return a->from_seed == b->from_seed && a->to_seed == b->to_seed && a->from_class == b->from_class &&
           a->first == b->first && a->sample == b->sample;
}

/* Shard 0 of 2 holds shards 0 and 2 of 4. A merge's settings no longer say of how many its shards were. */
static bool holds(const DvDescription *run, int shard, int of)
{
    const DvSettings *settings = &run->choices.values;
    if (get_missing(run))
        return !lists(get_missing(run), shard);
    return of % settings->shard_count == 0 && shard % settings->shard_count == settings->shard_index;
}

static void add_missing(cJSON *missing, const DvDescription *const *runs, int count, const DvDescription *run)
{
    int of = 1;
    for (int i = 0; i < count; i++)
        of = choose_alike(run, runs[i]) ? MAX(of, runs[i]->choices.values.shard_count) : of;
    int end = of;
    for (const cJSON *number = get_missing(run) ? get_missing(run)->child : NULL; number;
         number = number->next)
        end = MAX(end, MIN(number->valueint, G_MAXINT - 1) + 1);

    for (int shard = 0; shard < end && cJSON_GetArraySize(missing) < MOST_LISTED; shard++) {
        bool present = false;
        for (int i = 0; !present && i < count; i++)
            present = choose_alike(run, runs[i]) && holds(runs[i], shard, of);
        if (!present && !lists(missing, shard))
            cJSON_AddItemToArray(missing, cJSON_CreateNumber(shard));
    }
}

cJSON *dv_shards_list_missing(const DvDescription *const *runs, int count)
{
    cJSON *missing = cJSON_CreateArray();
    for (int i = 0; i < count; i++)
        if (i == 0 || get_missing(runs[i]) || !choose_alike(runs[i], runs[i - 1]))
            add_missing(missing, runs, count, runs[i]);
    return missing;
}
