#include "search/strategy/open-goals.h"

#define KEY "goals"

typedef struct {
    int count;
    struct {
        int step; /* The first that they apply to */
        GBytes *bits;
    } entries[];
} Log;

static void retain(void *state)
{
    const Log *log = state;
    for (int i = 0; i < log->count; i++)
        g_bytes_ref(log->entries[i].bits);
}

static void release(void *state)
{
    const Log *log = state;
    for (int i = 0; i < log->count; i++)
        g_bytes_unref(log->entries[i].bits);
}

static const DvBlockKind kind = {.slot = DV_SLOT_OPEN_GOALS, .retain = retain, .release = release};

/* How many entries apply by `step`. A replay holds later ones too. */
static int count_until(const Log *log, int step)
{
    int count = 0;
    while (log && count < log->count && log->entries[count].step <= step)
        count++;
    return count;
}

/* Takes `bits`, and drops whatever was to apply from `step` on. */
static void put(DvAscent *ascent, int step, GBytes *bits)
{
    const int before = count_until(dv_blocks_peek(ascent->blocks, &kind), step - 1);
    Log *log = dv_blocks_get(ascent->blocks, &kind, sizeof *log + sizeof *log->entries * (before + 1));
    while (log->count > before)
        g_bytes_unref(log->entries[--log->count].bits);
    if (before > 0 && g_bytes_equal(bits, log->entries[before - 1].bits)) {
        g_bytes_unref(bits);
        return;
    }
    log->entries[before].step = step;
    log->entries[log->count++].bits = bits;
}

void dv_open_goals_note(DvAscent *ascent, const guint8 *bits, gsize count)
{
    put(ascent, ascent->step + 1, g_bytes_new(bits, dv_bits_count_bytes(count)));
}

bool dv_open_goals_are_noted(const DvAscent *ascent)
{
    return count_until(dv_blocks_peek(ascent->blocks, &kind), ascent->step + 1) > 0;
}

const guint8 *dv_open_goals_get(const DvAscent *ascent, gsize count, GError **error)
{
    const Log *log = dv_blocks_peek(ascent->blocks, &kind);
    const int entries = count_until(log, ascent->step + 1);
    if (entries > 0 && g_bytes_get_size(log->entries[entries - 1].bits) == dv_bits_count_bytes(count))
        return g_bytes_get_data(log->entries[entries - 1].bits, NULL);
    return dv_refuse_null(
        error,
        _("The record names a neuron that the suite does not have. Use the suite that it was made with."));
}

void dv_open_goals_describe(const DvAscent *ascent, cJSON *replay)
{
    const Log *log = dv_blocks_peek(ascent->blocks, &kind);
    const int count = count_until(log, ascent->step);
    cJSON *list = count > 0 ? cJSON_AddArrayToObject(replay, KEY) : NULL;
    for (int i = 0; i < count; i++) {
        GBytes *bits = log->entries[i].bits;
        g_autofree char *text = g_base64_encode(g_bytes_get_data(bits, NULL), g_bytes_get_size(bits));
        cJSON *json = dv_json_append_object(list);
        cJSON_AddNumberToObject(json, "step", log->entries[i].step);
        cJSON_AddStringToObject(json, "bits", text);
    }
}

bool dv_open_goals_restore(DvAscent *ascent, const cJSON *replay, GError **error)
{
    const cJSON *list = NULL;
    int step = 0;
    if (!dv_json_get_array(replay, KEY, DV_OPTIONAL, &list, error))
        return false;
    for (const cJSON *json = list ? list->child : NULL; json; json = json->next) {
        const char *text = NULL;
        gsize size = 0;
        if (!dv_json_get_int(json, "step", DV_REQUIRED, step + 1, G_MAXINT - 1, &step, error) ||
            !dv_json_get_string(json, "bits", DV_REQUIRED, &text, error))
            return false;
        guint8 *bits = g_base64_decode(text, &size);
        put(ascent, step, g_bytes_new_take(bits, size));
    }
    return true;
}
