#include "seeds/name-index.h"

#include <math.h>
#include <string.h>

typedef char *(*Spelling)(const char *name);

static char *spell_exactly(const char *name)
{
    return g_strdup(name);
}

/* A whole number without its padding and without the .0 of pandas or the exponent of NumPy. It stays text,
 * because ids can be too long for a double. */
static char *spell_as_number(const char *name)
{
    double number = 0;
    if ((strstr(name, "e+") || strstr(name, "E+")) && dv_text_to_number(name, &number) &&
        number == floor(number) && fabs(number) < 1e15)
        return g_strdup_printf("%.0f", number);
    const char *digits = name + (*name == '+' || *name == '-');
    const char *end = digits + strspn(digits, G_CSET_DIGITS);
    if (end == digits || (*end && (*end != '.' || end[1 + strspn(end + 1, "0")])))
        return NULL;
    digits += MIN((gssize)strspn(digits, "0"), end - digits - 1);
    return g_strdup_printf("%s%.*s", *name == '-' ? "-" : "", (int)(end - digits), digits);
}

static const Spelling spellings[] = {spell_exactly, dv_text_fold, spell_as_number};

struct DvNameIndex {
    GHashTable *tables[G_N_ELEMENTS(spellings)]; /* From a spelling to its index + 1 */
};

DvNameIndex *dv_name_index_new(void)
{
    DvNameIndex *names = g_new(DvNameIndex, 1);
    for (gsize i = 0; i < G_N_ELEMENTS(spellings); i++)
        names->tables[i] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return names;
}

void dv_name_index_free(DvNameIndex *names)
{
    for (gsize i = 0; i < G_N_ELEMENTS(spellings); i++)
        g_hash_table_unref(names->tables[i]);
    g_free(names);
}

static int look_up(GHashTable *table, const char *key)
{
    return key ? GPOINTER_TO_INT(g_hash_table_lookup(table, key)) - 1 : DV_NAME_UNKNOWN;
}

void dv_name_index_add(DvNameIndex *names, const char *name, int index)
{
    for (gsize i = 0; i < G_N_ELEMENTS(spellings); i++) {
        char *key = spellings[i](name);
        const int before = look_up(names->tables[i], key);
        const int now = before == DV_NAME_UNKNOWN || before == index ? index : DV_NAME_AMBIGUOUS;
        if (key)
            g_hash_table_insert(names->tables[i], key, GINT_TO_POINTER(now + 1));
    }
}

int dv_name_index_find(const DvNameIndex *names, const char *name)
{
    int index = DV_NAME_UNKNOWN;
    for (gsize i = 0; i < G_N_ELEMENTS(spellings) && index == DV_NAME_UNKNOWN; i++) {
        g_autofree char *key = spellings[i](name);
        index = look_up(names->tables[i], key);
    }
    return index;
}
