#include "findings/shards.h"

#define MOST_LISTED 1000
#define SHARD_COUNT "shard_count"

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

/* Of how many shards its own or its missing ones are. The first release's merges do not say, and give 0. */
static int count_shards(const DvDescription *run)
{
    const double recorded = dv_json_peek_number(run->summary, SHARD_COUNT, 0);
    return !get_missing(run)                       ? run->choices.values.shard_count
           : recorded >= 1 && recorded <= G_MAXINT ? (int)recorded
                                                   : 0;
}

/* Shard 0 of 2 holds shards 0 and 2 of 4, and a merge that lacks it lacks both. */
static bool holds(const DvDescription *run, int shard, int of)
{
    const cJSON *missing = get_missing(run);
    const int own = count_shards(run);
    if (own == 0)
        return !lists(missing, shard);
    return of % own == 0 && (missing ? !lists(missing, shard) && !lists(missing, shard % own)
                                     : shard % own == run->choices.values.shard_index);
}

/* The largest count among the runs that share out the seeds of `run`. */
static int find_finest(const DvDescription *const *runs, int count, const DvDescription *run)
{
    int of = 1;
    for (int i = 0; i < count; i++)
        of = choose_alike(run, runs[i]) ? MAX(of, count_shards(runs[i])) : of;
    return of;
}

static void add_missing(cJSON *missing, const DvDescription *const *runs, int count, const DvDescription *run)
{
    const int of = find_finest(runs, count, run);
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

static bool knows_counts(const DvDescription *const *runs, int count)
{
    for (int i = 0; i < count; i++)
        if (count_shards(runs[i]) == 0)
            return false;
    return true;
}

void dv_shards_add_missing(cJSON *totals, const DvDescription *const *runs, int count)
{
    cJSON *missing = cJSON_AddArrayToObject(totals, DV_MISSING_SHARDS);
    for (int i = 0; i < count; i++)
        if (i == 0 || get_missing(runs[i]) || !choose_alike(runs[i], runs[i - 1]))
            add_missing(missing, runs, count, runs[i]);
    if (count > 1 && !knows_counts(runs, count))
        dv_warn(_(
            "A merge of the first release does not say of how many shards it lacks some, so all are taken to "
            "be shares of the same number. To be sure, merge the shards themselves."));
    if (missing->child && knows_counts(runs, count))
        cJSON_AddNumberToObject(totals, SHARD_COUNT, find_finest(runs, count, runs[0]));
}
