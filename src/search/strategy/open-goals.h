/* What a strategy still has to reach, as a bit for each of its goals: neurons, cells or kinds of mistake.
 * That depends on the earlier seeds, so the ascent's record holds it, and a replay needs no coverage. */
#pragma once

#include "search/ascent.h"

static inline gsize dv_bits_count_bytes(gsize bits)
{
    return (bits + 7) / 8;
}

static inline bool dv_bits_get(const guint8 *bits, gsize index)
{
    return bits[index / 8] >> index % 8 & 1;
}

static inline void dv_bits_set(guint8 *bits, gsize index, bool value)
{
    bits[index / 8] = (guint8)((bits[index / 8] & ~(1U << index % 8)) | (guint)value << index % 8);
}

/* Makes these the open ones, from the next step on. */
void dv_open_goals_note(DvAscent *ascent, const guint8 *bits, gsize count);

bool dv_open_goals_are_noted(const DvAscent *ascent);

/* Those for the next step. It refuses a record that has none for `count` goals. */
const guint8 *dv_open_goals_get(const DvAscent *ascent, gsize count, GError **error);

/* To and from the "replay" of a record. */
void dv_open_goals_describe(const DvAscent *ascent, cJSON *replay);
bool dv_open_goals_restore(DvAscent *ascent, const cJSON *replay, GError **error);
