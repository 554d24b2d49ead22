/* A lesson's conditions and texts, against the facts. */
#include "teach/lesson.h"

#include <math.h>

#include "base/text.h"

#define BEFORE "before."

typedef struct {
    char name[64], comparison[3];
    const char *value;
    bool negated;
} Test;

static bool parse(const char *word, Test *test)
{
    static const char *const comparisons[] = {"", "=", "!=", "<", "<=", ">", ">=", NULL};
    *test = (Test){.negated = *word == '!'};
    const char *name = word + test->negated;
    const char *sign = name + strcspn(name, "=!<>");
    test->value = sign + strspn(sign, "=!<>");
    g_strlcpy(test->name, name, MIN(sizeof test->name, (gsize)(sign - name) + 1));
    g_strlcpy(test->comparison, sign, MIN(sizeof test->comparison, (gsize)(test->value - sign) + 1));
    return test->value - sign <= 2 && dv_text_index(comparisons, test->comparison) >= 0 &&
           !*sign == !*test->value;
}

static const cJSON *look_up(const cJSON *facts, const char *name)
{
    return g_str_has_prefix(name, BEFORE)
               ? cJSON_GetObjectItemCaseSensitive(cJSON_GetObjectItemCaseSensitive(facts, "before"),
                                                  name + strlen(BEFORE))
               : cJSON_GetObjectItemCaseSensitive(facts, name);
}

/* A fact that is missing fails every comparison. */
static bool compare(const Test *test, const cJSON *facts)
{
    const cJSON *fact = look_up(facts, test->name);
    const cJSON *other = look_up(facts, test->value);
    if (!fact || !*test->comparison)
        return fact && (cJSON_IsString(fact) || fact->valuedouble != 0);

    double value = cJSON_GetNumberValue(other);
    if (!other && !dv_text_to_number(test->value, &value))
        value = NAN;
    const bool by_text = cJSON_IsString(fact);
    const char *text = other && cJSON_IsString(other) ? other->valuestring : test->value;
    const double order = by_text ? g_strcmp0(fact->valuestring, text) : fact->valuedouble - value;
    if (*test->comparison == '!')
        return order < 0 || order > 0;
    return (order < 0 && strchr(test->comparison, '<')) || (order > 0 && strchr(test->comparison, '>')) ||
           (order == 0 && strchr(test->comparison, '='));
}

bool dv_condition_holds(const char *condition, const cJSON *facts)
{
    g_auto(GStrv) words = g_strsplit_set(condition ? condition : "", " \t\r\n", -1);
    for (int i = 0; words[i]; i++) {
        Test test;
        if (*words[i] && (!parse(words[i], &test) || compare(&test, facts) == test.negated))
            return false;
    }
    return true;
}

static bool check_fact(const char *name, const char *const *facts, GError **error)
{
    const char *own = g_str_has_prefix(name, BEFORE) ? name + strlen(BEFORE) : name;
    const char *nearest = dv_text_nearest(facts, own);
    return dv_text_index(facts, own) >= 0 ||
           (nearest ? dv_refuse(error, _("There is no fact “%s”. Did you mean “%s”?"), own, nearest)
                    : dv_refuse(error, _("There is no fact “%s”. The manual's page on teaching lists them."),
                                own));
}

bool dv_condition_check(const char *condition, const char *const *facts, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(condition, " \t\r\n", -1);
    for (int i = 0; words[i]; i++) {
        Test test;
        if (!*words[i])
            continue;
        if (!parse(words[i], &test) || !*test.name)
            return dv_refuse(error, _("“%s” is no test. Write one such as found or step>=3, without spaces."),
                             words[i]);
        if (!check_fact(test.name, facts, error) ||
            (g_str_has_prefix(test.value, BEFORE) && !check_fact(test.value, facts, error)))
            return false;
    }
    return true;
}

/* The name between the next braces from `*text`, which moves on to the first of them. NULL if there are none.
 */
static char *find_name(const char **text)
{
    const char *open = strchr(*text, '{');
    const char *close = open ? strchr(open, '}') : NULL;
    *text = close ? open : *text + strlen(*text);
    return close ? g_strndup(open + 1, close - open - 1) : NULL;
}

bool dv_lesson_check_text(const char *text, const char *const *facts, GError **error)
{
    for (;; text++) {
        g_autofree char *name = find_name(&text);
        if (!name || !check_fact(name, facts, error))
            return !name;
    }
}

char *dv_lesson_fill(const char *text, const cJSON *facts)
{
    GString *filled = g_string_new(NULL);
    for (const char *rest = _(text); *rest;) {
        const char *start = rest;
        g_autofree char *name = find_name(&rest);
        g_string_append_len(filled, start, rest - start);
        if (!name)
            break;
        const cJSON *fact = look_up(facts, name);
        if (cJSON_IsNumber(fact))
            g_string_append_printf(filled, "%.10g", dv_round_to_digits(fact->valuedouble, "%.2f"));
        else
            g_string_append(filled, cJSON_IsString(fact) ? fact->valuestring : "–");
        rest += strlen(name) + 2;
    }
    return g_string_free(filled, FALSE);
}

char *dv_scene_reply(const DvScene *scene, const cJSON *facts)
{
    for (guint i = 0; i < scene->replies->len; i++) {
        const DvReply *reply = scene->replies->pdata[i];
        if (dv_condition_holds(reply->when, facts))
            return dv_lesson_fill(reply->text, facts);
    }
    return NULL;
}

void dv_vocabulary_clear(DvVocabulary *vocabulary)
{
    g_strfreev((GStrv)vocabulary->facts);
    g_strfreev((GStrv)vocabulary->controls);
    g_strfreev((GStrv)vocabulary->actions);
    g_strfreev((GStrv)vocabulary->types);
}
