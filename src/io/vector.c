#include "io/vector.h"

#include "base/random.h"
#include "base/shared.h"

#include <math.h>

static int compare_entries(gconstpointer a, gconstpointer b)
{
    return ((const DvEntry *)a)->index - ((const DvEntry *)b)->index;
}

DvVector *dv_vector_new(GArray *entries, const char *others)
{
    guint sorted = 1;
    while (sorted < entries->len &&
           g_array_index(entries, DvEntry, sorted - 1).index <= g_array_index(entries, DvEntry, sorted).index)
        sorted++;
    if (sorted < entries->len)
        g_array_sort(entries, compare_entries); /* It is stable */
    guint count = 0;
    for (guint i = 0; i < entries->len; i++) {
        const DvEntry *entry = &g_array_index(entries, DvEntry, i);
        if (entry->value != 0 && (i + 1 == entries->len || entry[1].index != entry->index))
            g_array_index(entries, DvEntry, count++) = *entry;
    }
    DvVector *vector = g_atomic_rc_box_alloc0(sizeof *vector + sizeof(DvEntry) * count);
    vector->count = (int)count;
    vector->others = others && *others ? g_strdup(others) : NULL;
    if (count > 0)
        memcpy(vector->entries, entries->data, sizeof(DvEntry) * count);
    return vector;
}

static void vector_clear(DvVector *vector)
{
    g_free(vector->others);
}

DV_DEFINE_SHARED(DvVector, vector, vector_clear)

GArray *dv_vector_begin(const DvVector *from)
{
    GArray *entries = g_array_new(false, false, sizeof(DvEntry));
    return from ? g_array_append_vals(entries, from->entries, from->count) : entries;
}

double dv_vector_get(const DvVector *vector, int index)
{
    const DvEntry *entry =
        bsearch(&(DvEntry){.index = index}, vector->entries, vector->count, sizeof(DvEntry), compare_entries);
    return entry ? entry->value : 0;
}

bool dv_vector_equal(const DvVector *a, const DvVector *b)
{
    bool same = a->count == b->count && g_strcmp0(a->others, b->others) == 0;
    for (int i = 0; same && i < a->count; i++)
        same = a->entries[i].index == b->entries[i].index && a->entries[i].value == b->entries[i].value;
    return same;
}

guint64 dv_vector_digest(const DvVector *vector)
{
    DvRandom digest = {0};
    for (int i = 0; i < vector->count; i++) {
        const union {
            double value;
            guint64 bits;
        } number = {vector->entries[i].value};
        digest.state = dv_random_next(&digest) ^ (guint64)vector->entries[i].index;
        digest.state = dv_random_next(&digest) ^ number.bits;
    }
    return dv_random_next(&digest);
}

static int compare_changes(gconstpointer a, gconstpointer b)
{
    const double first = fabs(((const DvChange *)a)->size);
    const double second = fabs(((const DvChange *)b)->size);
    return (first < second) - (first > second);
}

GArray *dv_vector_list_changes(const DvFeatures *features, const DvVector *before, const DvVector *after)
{
    GArray *changes = g_array_new(false, false, sizeof(DvChange));
    for (int i = 0, j = 0; i < before->count || j < after->count;) {
        const int was = i < before->count ? before->entries[i].index : G_MAXINT;
        const int is = j < after->count ? after->entries[j].index : G_MAXINT;
        DvChange change = {MIN(was, is), was <= is ? before->entries[i++].value : 0,
                           is <= was ? after->entries[j++].value : 0, 0};
        const double deviation = features->all[change.index].deviation;
        change.size = (change.after - change.before) / (deviation > 0 ? deviation : 1);
        if (change.after != change.before)
            g_array_append_val(changes, change);
    }
    g_array_sort(changes, compare_changes);
    return changes;
}

int dv_vector_count_on(const DvVector *vector, const DvFeatureGroup *group)
{
    int count = 0;
    for (guint k = 0; k < group->members->len; k++)
        count += dv_vector_get(vector, g_array_index(group->members, int, k)) != 0;
    return count;
}

DvSpread dv_vectors_measure(const GPtrArray *vectors, int index)
{
    DvSpread spread = {0, 0, INFINITY, -INFINITY, true};
    double squares = 0;
    for (guint i = 0; i < vectors->len; i++) {
        const double value = dv_vector_get(vectors->pdata[i], index);
        const double away = value - spread.mean;
        spread.mean += away / (i + 1);
        squares += away * (value - spread.mean);
        spread.low = MIN(spread.low, value);
        spread.high = MAX(spread.high, value);
        spread.whole &= value == floor(value);
    }
    spread.deviation = squares > 1e-40 ? sqrt(squares / vectors->len) : 1;
    return spread;
}
