#include "base/text.h"

#include <langinfo.h>
#include <math.h>

/* The kind of UTF-16, by its byte-order mark or by the zeros in its first letters; or NULL. */
static const char *find_wide_encoding(const char *data, gsize size)
{
    if (size >= 2 && (memcmp(data, "\xff\xfe", 2) == 0 || memcmp(data, "\xfe\xff", 2) == 0))
        return "UTF-16";
    if (size < 4 || !data[0] == !data[1] || !data[0] != !data[2] || !data[1] != !data[3])
        return NULL;
    return data[0] ? "UTF-16LE" : "UTF-16BE";
}

/* The rule is fixed, because detectors go by statistics and misread short files: uchardet takes "Müller" in
 * UTF-8 for Latin-1, and ICU takes "año,niño" in Windows-1252 for Latin-2. libmagic goes by rules too, but
 * refuses UTF-16 that has no mark. */
char *dv_text_decode(GBytes *bytes, DvEncodings allowed)
{
    gsize size = 0;
    const char *data = g_bytes_get_size(bytes) > 0 ? g_bytes_get_data(bytes, &size) : "";
    const char *wide = find_wide_encoding(data, size);
    gsize length = size;
    g_autofree char *text = NULL;
    if (wide) {
        text = g_convert(data, (gssize)size, "UTF-8", wide, NULL, &length, NULL);
    } else if (g_utf8_validate_len(data, size, NULL)) {
        text = g_strndup(data, size);
    } else if (allowed == DV_UNICODE_OR_WESTERN) {
        text = g_convert(data, (gssize)size, "UTF-8", "WINDOWS-1252", NULL, &length, NULL);
        if (!text) /* Five bytes mean nothing in Windows-1252 */
            text = g_convert(data, (gssize)size, "UTF-8", "ISO-8859-1", NULL, &length, NULL);
    }
    if (!text || strlen(text) != length)
        return NULL;
    return g_str_has_prefix(text, "\ufeff") ? g_strdup(text + strlen("\ufeff")) : g_steal_pointer(&text);
}

#define STAND_INS 0x10FE00

char *dv_text_from_bytes(const char *bytes)
{
    GString *text = g_string_new(NULL);
    for (const char *bad = NULL; !g_utf8_validate(bytes, -1, &bad); bytes = bad + 1)
        g_string_append_unichar(g_string_append_len(text, bytes, bad - bytes), STAND_INS + (guchar)*bad);
    return g_string_free(g_string_append(text, bytes), FALSE);
}

char *dv_text_to_bytes(const char *text)
{
    GString *bytes = g_string_new(NULL);
    while (*text) {
        const gunichar byte = g_utf8_get_char_validated(text, -1) - STAND_INS;
        const bool stands_in = byte >= 0x80 && byte <= 0xFF;
        g_string_append_c(bytes, (char)(stands_in ? byte : (guchar)*text));
        text = stands_in ? g_utf8_next_char(text) : text + 1;
    }
    return g_string_free(bytes, FALSE);
}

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
    return g_strjoinv(", ", (char **)names);
}

int dv_text_compare(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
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

/* The characters that are kept, and an ellipsis for each run of two or more others. */
static GString *join_kept(const gunichar *letters, const bool *kept, glong length)
{
    GString *text = g_string_new(NULL);
    for (glong i = 0; i < length; i++)
        if (kept[i] || i == 0 || kept[i - 1])
            g_string_append_unichar(text, kept[i] || i + 1 == length || kept[i + 1] ? letters[i] : 0x2026);
    return text;
}

char *dv_text_shorten_among(const char *name, const char *const *among, int most)
{
    glong length = 0;
    g_autofree gunichar *letters = g_utf8_to_ucs4_fast(name, -1, &length);
    if (length <= most)
        return g_strdup(name);
    g_autofree bool *kept = g_new0(bool, length + 1);
    kept[0] = true;
    for (; *among; among++) {
        glong same = 0;
        for (const char *other = *among; *other && g_utf8_get_char(other) == letters[same];
             other = g_utf8_next_char(other))
            same++;
        if (g_str_equal(name, *among))
            continue;
        /* A last letter or digit alone would say little. */
        const glong tail = MIN(5, most / 3);
        kept[MIN(same, length - 1)] = true;
        for (glong i = length - tail; same >= length - tail && i < length; i++)
            kept[i] = true;
    }

    /* What is kept grows to the right for as long as there is room. */
    GString *text = join_kept(letters, kept, length);
    for (bool grows = true; grows;) {
        grows = false;
        for (glong i = length - 1; i > 0 && g_utf8_strlen(text->str, -1) < most; i--) {
            if (kept[i] || !kept[i - 1])
                continue;
            grows = kept[i] = true;
            g_string_free(text, TRUE);
            text = join_kept(letters, kept, length);
        }
    }
    return g_string_free(text, FALSE);
}
