#include "base/text.h"

#include <glib.h>
#include <langinfo.h>
#include <math.h>

int dv_text_index(const char *const *names, const char *name)
{
    for (int i = 0; names[i]; i++)
        if (g_str_equal(names[i], name))
            return i;
    return -1;
}

/* Whether at most `edits` insertions, deletions, changes or swaps of letters turn a into b. */
static bool is_within(const char *a, const char *b, int edits)
{
    while (*a && g_ascii_tolower(*a) == g_ascii_tolower(*b)) {
        a++;
        b++;
    }
    if (!*a || !*b)
        return strlen(a) + strlen(b) <= (size_t)edits;
    if (edits == 0)
        return false;
    return is_within(a + 1, b, edits - 1) || is_within(a, b + 1, edits - 1) ||
           is_within(a + 1, b + 1, edits - 1) ||
           (a[0] == b[1] && a[1] == b[0] && is_within(a + 2, b + 2, edits - 1));
}

const char *dv_text_nearest(const char *const *names, const char *name)
{
    const int most = strlen(name) > 5 ? 2 : 1;
    for (int edits = 0; edits <= most; edits++)
        for (int i = 0; names[i]; i++)
            if (is_within(names[i], name, edits))
                return names[i];
    return NULL;
}

char *dv_text_join(const char *const *names)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; names[i]; i++)
        g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", names[i]);
    return g_string_free(text, FALSE);
}

bool dv_text_to_number(const char *text, double *number)
{
    char *end = NULL;
    *number = g_ascii_strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*number);
}

bool dv_text_has_ending(const char *name, const char *const *endings)
{
    const char *dot = strrchr(name, '.');
    g_autofree char *ending = g_ascii_strdown(dot ? dot + 1 : "", -1);
    return dv_text_index(endings, ending) >= 0;
}

char *dv_text_fold(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *lower = g_utf8_casefold(valid, -1);
    return g_strdelimit(g_utf8_normalize(lower, -1, G_NORMALIZE_ALL_COMPOSE), "\\", '/');
}

const char *dv_text_from_number(char text[G_ASCII_DTOSTR_BUF_SIZE], double number)
{
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strtod(g_ascii_formatd(text, G_ASCII_DTOSTR_BUF_SIZE, formats[i], number), NULL) ==
            number)
            break;
    return text;
}

double dv_round_to_digits(double number, const char *format)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_ascii_strtod(g_ascii_formatd(text, sizeof text, format, number), NULL);
}

char *dv_text_localise(const char *text)
{
    double number = 0;
    GString *local = g_string_new(text);
    if (dv_text_to_number(text, &number) && g_str_equal(nl_langinfo(RADIXCHAR), ","))
        g_string_replace(local, ".", ",", 1);
    return g_string_free(local, FALSE);
}
