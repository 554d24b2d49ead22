#include "io/cell.h"

#include "base/text.h"

/* Whether the text from a mark on could be a group of thousands, as in 1,234. */
static bool could_group(const char *cell, const char *mark)
{
    const char *digits = cell + strspn(cell, "+-");
    const gsize lead = strspn(digits, G_CSET_DIGITS);
    return lead >= 1 && lead <= 3 && *digits != '0' && strspn(mark + 1, G_CSET_DIGITS) == 3 &&
           (!mark[4] || strchr(".,' ", mark[4]));
}

static bool read_plain(const char *cell, char decimal, double *number)
{
    static const char *const words[] = {"false", "true", "no", "yes"};
    for (gsize i = 0; g_ascii_isalpha(*cell) && i < G_N_ELEMENTS(words); i++) {
        *number = (double)(i % 2);
        if (g_ascii_strcasecmp(cell, words[i]) == 0)
            return true;
    }
    char plain[400];
    const bool minus = g_str_has_prefix(cell, "−");
    gsize length = 0;
    cell += minus ? strlen("−") : 0;
    if (strlen(cell) >= sizeof plain || cell[strspn(cell, G_CSET_DIGITS "+-eE.,' ")])
        return false;
    for (const char *c = cell; *c; c++) {
        if (*c == decimal || !strchr(".,' ", *c))
            plain[length++] = *c == decimal ? '.' : *c;
        else if (!could_group(cell, c) || memchr(plain, '.', length))
            return false;
    }
    plain[length] = '\0';
    if (!dv_text_to_number(plain, number))
        return false;
    *number = minus ? -*number : *number;
    return true;
}

/* Takes away a currency's sign that stands before or after the digits, with the space beside it. */
static void drop_currency(GString *text)
{
    const char *digit = strpbrk(text->str, G_CSET_DIGITS);
    const char *start = text->str + strspn(text->str, "+-");
    const char *last = g_utf8_find_prev_char(text->str, text->str + text->len);
    if (digit && g_unichar_type(g_utf8_get_char(start)) == G_UNICODE_CURRENCY_SYMBOL) {
        const char *next = g_utf8_next_char(start);
        g_string_erase(text, start - text->str, next - start + (*next == ' '));
    } else if (digit && g_unichar_type(g_utf8_get_char(last)) == G_UNICODE_CURRENCY_SYMBOL) {
        g_string_truncate(text, last - text->str - (last[-1] == ' '));
    }
}

/* Most cells are a few digits, perhaps with the decimal mark among them. Up to 15 make an exact double, as
 * does their power of ten, so the quotient is rounded rightly. */
static bool read_short(const char *cell, char decimal, double *number)
{
    double digits = 0;
    double scale = 1;
    int count = 0;
    const char *mark = NULL;
    for (const char *c = cell + (*cell == '-'); *c; c++) {
        if (*c == decimal && !mark) {
            mark = c;
            continue;
        }
        if (*c < '0' || *c > '9' || ++count > 15)
            return false;
        digits = 10 * digits + (*c - '0');
        scale *= mark ? 10 : 1;
    }
    *number = (*cell == '-' ? -digits : digits) / scale;
    return count > 0;
}

bool dv_cell_to_number(const char *cell, char decimal, double *number)
{
    if (read_short(cell, decimal, number))
        return true;
    if (!strchr(cell, '$') && g_str_is_ascii(cell))
        return read_plain(cell, decimal, number);
    if (!g_utf8_validate(cell, -1, NULL))
        return false;

    /* French groups thousands with a narrow space, and Swiss German with an apostrophe. */
    g_autoptr(GString) plain = g_string_new(cell);
    g_string_replace(plain, "\u202f", " ", 0);
    g_string_replace(plain, "\u00a0", " ", 0);
    g_string_replace(plain, "’", "'", 0);
    drop_currency(plain);
    return read_plain(plain->str, decimal, number);
}

void dv_mark_votes_add(DvMarkVotes *votes, const char *cell)
{
    double number = 0;
    if (!strpbrk(cell, ".,"))
        return;
    const bool with_comma = dv_cell_to_number(cell, ',', &number);
    votes->for_comma += with_comma - dv_cell_to_number(cell, '.', &number);
    votes->any_comma |= with_comma && strchr(cell, ',');
}

char dv_mark_votes_decide(DvMarkVotes votes, char delimiter)
{
    return votes.for_comma > 0 || (votes.for_comma == 0 && votes.any_comma && delimiter == ';') ? ',' : '.';
}

char dv_rows_find_decimal_mark(const GArray *rows, int first, int last)
{
    DvMarkVotes votes = {0};
    char delimiter = ',';
    for (guint r = 0; r < rows->len; r++) {
        const DvRow *row = &g_array_index(rows, DvRow, r);
        delimiter = row->delimiter;
        for (int i = 0; i <= last && row->fields[i]; i++)
            if (i >= first)
                dv_mark_votes_add(&votes, row->fields[i]);
    }
    return dv_mark_votes_decide(votes, delimiter);
}
