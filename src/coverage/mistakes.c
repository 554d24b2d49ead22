#include "coverage/mistakes.h"

GArray *dv_mistakes_new(void)
{
    return g_array_new(false, false, sizeof(DvMistake));
}

static int compare(DvMistake a, DvMistake b)
{
    return a.model != b.model ? a.model - b.model : a.from != b.from ? a.from - b.from : a.to - b.to;
}

/* Sets `place` to where it is, or would go. */
static bool find(const GArray *mistakes, DvMistake mistake, guint *place)
{
    *place = 0;
    for (guint end = mistakes->len; *place < end;) {
        const guint middle = (*place + end) / 2;
        if (compare(g_array_index(mistakes, DvMistake, middle), mistake) < 0)
            *place = middle + 1;
        else
            end = middle;
    }
    return *place < mistakes->len && compare(g_array_index(mistakes, DvMistake, *place), mistake) == 0;
}

void dv_mistakes_add(GArray *mistakes, DvMistake mistake)
{
    guint place = 0;
    if (!find(mistakes, mistake, &place))
        g_array_insert_val(mistakes, place, mistake);
}

bool dv_mistakes_have(const GArray *mistakes, DvMistake mistake)
{
    return find(mistakes, mistake, &(guint){0});
}
