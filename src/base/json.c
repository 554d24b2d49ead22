#include "base/json.h"

#include <locale.h>
#include <math.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/text.h"

/* cJSON reads and prints numbers with the C library, so the thread changes to the C locale around it. */
static locale_t enter_c_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void leave_c_locale(locale_t previous)
{
    freelocale(uselocale(previous));
}

static int line_at(const char *text, const char *place)
{
    int line = 1;
    for (const char *c = text; c < place; c++)
        line += *c == '\n';
    return line;
}

static bool is_deeper_than(const cJSON *json, int depth)
{
    for (const cJSON *child = json->child; child; child = child->next)
        if (depth == 0 || is_deeper_than(child, depth - 1))
            return true;
    return false;
}

cJSON *dv_json_parse(const char *text, gsize size, GError **error)
{
    const char *end = text;
    if (!g_utf8_validate_len(text, size, &end))
        return dv_refuse_null(error, _("Line %d is not UTF-8 text. Save the file as JSON in UTF-8."),
                              line_at(text, end));

    const locale_t previous = enter_c_locale();
    g_autoptr(cJSON) json = cJSON_ParseWithLengthOpts(text, size, &end, false);
    leave_c_locale(previous);

    while (json && end < text + size && g_ascii_isspace(*end))
        end++;
    if (!json || end < text + size)
        return dv_refuse_null(
            error,
            _("The JSON is broken or cut short at line %d. Look there for a missing or extra "
              "comma, quotation mark or bracket."),
            line_at(text, end));
    if (!cJSON_IsObject(json) || is_deeper_than(json, DV_MAX_JSON_DEPTH))
        return dv_refuse_null(error, _("The JSON must be one object, { … }, nested at most %d deep."),
                              DV_MAX_JSON_DEPTH);
    return g_steal_pointer(&json);
}

static bool check_format(const cJSON *json, int newest, GError **error)
{
    int format = 0;
    if (!dv_json_get_int(json, "format", DV_REQUIRED, 1, G_MAXINT, &format, error))
        return false;
    if (format > newest)
        return dv_refuse(
            error, _("The file has format %d, and this Diverge reads up to format %d. Upgrade Diverge."),
            format, newest);
    return true;
}

cJSON *dv_json_load(const char *path, int newest_format, GError **error)
{
    g_autoptr(GBytes) bytes = dv_file_read(path, DV_MAX_JSON_BYTES, error);
    if (!bytes)
        return NULL;

    gsize size = 0;
    const char *text = g_bytes_get_data(bytes, &size);
    g_autoptr(cJSON) json = dv_json_parse(text, size, error);
    if (!json || !check_format(json, newest_format, error))
        return dv_refuse_null_in(error, path);
    return g_steal_pointer(&json);
}

char *dv_json_print(const cJSON *json, bool indented)
{
    const locale_t previous = enter_c_locale();
    g_autofree char *text = indented ? cJSON_Print(json) : cJSON_PrintUnformatted(json);
    leave_c_locale(previous);

    g_autofree char *valid = dv_text_from_bytes(text);
    return g_strconcat(valid, "\n", NULL);
}

GBytes *dv_json_encode(const cJSON *json)
{
    char *text = dv_json_print(json, true);
    return g_bytes_new_take(text, strlen(text));
}

bool dv_json_save(const cJSON *json, const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = dv_json_encode(json);
    return dv_file_write(path, bytes, error);
}

bool dv_json_check_keys(const cJSON *object, const char *const *known, GError **error)
{
    if (!cJSON_IsObject(object))
        return dv_refuse(error, _("This must be an object, { … }."));

    for (const cJSON *item = object->child; item; item = item->next) {
        const char *nearest = dv_text_nearest(known, item->string);
        if (nearest && !g_str_equal(nearest, item->string))
            return dv_refuse(error, _("The key “%s” is not known. Did you mean “%s”?"), item->string,
                             nearest);
        if (nearest && cJSON_GetObjectItemCaseSensitive(object, nearest) != item)
            return dv_refuse(error, _("The key “%s” is given twice. Remove one."), nearest);
    }
    return true;
}

/* The key's value, or NULL if it is left out or null. */
static const cJSON *find(const cJSON *object, const char *key)
{
    const cJSON *item = cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
    return cJSON_IsNull(item) ? NULL : item;
}

static bool may_lack(const char *key, DvNeed need, GError **error)
{
    return need == DV_OPTIONAL || dv_refuse(error, _("The key “%s” is missing. Add it."), key);
}

bool dv_json_get_string(const cJSON *object, const char *key, DvNeed need, const char **value, GError **error)
{
    const cJSON *item = find(object, key);
    if (!item)
        return may_lack(key, need, error);
    if (!cJSON_IsString(item) || !*item->valuestring)
        return dv_refuse(error, _("“%s” must be some text in quotation marks."), key);
    *value = item->valuestring;
    return true;
}

bool dv_json_get_bool(const cJSON *object, const char *key, DvNeed need, bool *value, GError **error)
{
    const cJSON *item = find(object, key);
    if (!item)
        return may_lack(key, need, error);
    if (!cJSON_IsBool(item))
        return dv_refuse(error, _("“%s” must be true or false."), key);
    *value = cJSON_IsTrue(item);
    return true;
}

bool dv_json_get_object(const cJSON *object, const char *key, DvNeed need, const cJSON **value,
                        GError **error)
{
    const cJSON *item = find(object, key);
    if (!item)
        return may_lack(key, need, error);
    if (!cJSON_IsObject(item))
        return dv_refuse(error, _("“%s” must be an object, { … }."), key);
    *value = item;
    return true;
}

bool dv_json_get_array(const cJSON *object, const char *key, DvNeed need, const cJSON **value, GError **error)
{
    const cJSON *item = find(object, key);
    if (!item)
        return may_lack(key, need, error);
    if (!cJSON_IsArray(item))
        return dv_refuse(error, _("“%s” must be a list, [ … ]."), key);
    *value = item;
    return true;
}

static bool is_between(const cJSON *item, double low, double high)
{
    return cJSON_IsNumber(item) && item->valuedouble >= low && item->valuedouble <= high;
}

static bool is_whole_between(const cJSON *item, int low, int high)
{
    return is_between(item, low, high) && item->valuedouble == floor(item->valuedouble);
}

bool dv_json_get_int(const cJSON *object, const char *key, DvNeed need, int low, int high, int *value,
                     GError **error)
{
    const cJSON *item = find(object, key);
    if (!item)
        return may_lack(key, need, error);
    if (!is_whole_between(item, low, high))
        return dv_refuse(error, _("“%s” must be a whole number from %d to %d."), key, low, high);
    *value = (int)item->valuedouble;
    return true;
}

bool dv_json_get_number(const cJSON *object, const char *key, DvNeed need, double low, double high,
                        double *value, GError **error)
{
    const cJSON *item = find(object, key);
    if (!item)
        return may_lack(key, need, error);
    if (!is_between(item, low, high))
        return dv_refuse(error, _("“%s” must be a number from %g to %g."), key, low, high);
    *value = item->valuedouble;
    return true;
}

bool dv_json_get_choice(const cJSON *object, const char *key, DvNeed need, const char *const *names,
                        int *value, GError **error)
{
    const char *name = NULL;
    if (!dv_json_get_string(object, key, need, &name, error))
        return false;
    if (!name)
        return true;

    const int index = dv_text_index(names, name);
    if (index < 0) {
        g_autofree char *list = dv_text_join(names);
        return dv_refuse(error, _("“%s” cannot be “%s”. Choose from: %s."), key, name, list);
    }
    *value = index;
    return true;
}

bool dv_json_to_ints(const cJSON *array, int count, int *values)
{
    const cJSON *item = cJSON_IsArray(array) ? array->child : NULL;
    int read = 0;
    for (; read < count && item && is_whole_between(item, 0, G_MAXINT); item = item->next)
        values[read++] = (int)item->valuedouble;
    return read == count && !item;
}

bool dv_json_get_ints(const cJSON *object, const char *key, int count, int *values, GError **error)
{
    const cJSON *array = NULL;
    if (!dv_json_get_array(object, key, DV_REQUIRED, &array, error))
        return false;
    return dv_json_to_ints(array, count, values) ||
           dv_refuse(error, _("“%s” must be a list of whole numbers, of length %d."), key, count);
}

bool dv_json_get_floats(const cJSON *object, const char *key, DvNeed need, int count, float *values,
                        GError **error)
{
    const cJSON *item = find(object, key);
    if (!item)
        return may_lack(key, need, error);

    const int given = cJSON_IsArray(item) ? cJSON_GetArraySize(item) : 1;
    const cJSON *number = cJSON_IsArray(item) ? item->child : item;
    for (int i = 0; i < count; i++, number = given == 1 ? number : number->next) {
        if ((given != 1 && given != count) || !is_between(number, -G_MAXFLOAT, G_MAXFLOAT))
            return dv_refuse(error, _("“%s” must be one number, or one for each channel or feature (%d)."),
                             key, count);
        values[i] = (float)number->valuedouble;
    }
    return true;
}

bool dv_json_get_names(const cJSON *json, const char *key, GStrv *names, GError **error)
{
    const cJSON *array = NULL;
    if (!dv_json_get_array(json, key, DV_OPTIONAL, &array, error))
        return false;
    if (!array)
        return true;

    *names = g_new0(char *, cJSON_GetArraySize(array) + 1);
    int count = 0;
    for (const cJSON *item = array->child; item; item = item->next) {
        if (!cJSON_IsString(item))
            return dv_refuse(error, _("Each entry of “%s” must be text in quotation marks."), key);
        (*names)[count++] = g_utf8_make_valid(item->valuestring, -1);
    }
    return true;
}

const char *dv_json_peek_string(const cJSON *object, const char *key, const char *fallback)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, key);
    return cJSON_IsString(item) ? item->valuestring : fallback;
}

double dv_json_peek_number(const cJSON *object, const char *key, double fallback)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, key);
    return is_between(item, -1e15, 1e15) ? item->valuedouble : fallback;
}

void dv_json_set(cJSON *object, const char *key, cJSON *item)
{
    if (cJSON_GetObjectItemCaseSensitive(object, key))
        cJSON_ReplaceItemInObjectCaseSensitive(object, key, item);
    else
        cJSON_AddItemToObject(object, key, item);
}

cJSON *dv_json_append_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

void dv_json_append_float(cJSON *array, float value)
{
    static const char *const formats[] = {"%.6g", "%.7g", "%.8g", "%.9g"};
    double shortest = value;
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        shortest = dv_round_to_digits(value, formats[i]);
        if ((float)shortest == value)
            break;
    }
    cJSON_AddItemToArray(array, cJSON_CreateNumber(shortest));
}

bool dv_json_check_all_keys(const cJSON *object, const char *const *known, GError **error)
{
    if (!dv_json_check_keys(object, known, error))
        return false;
    g_autofree char *list = dv_text_join(known);
    for (const cJSON *item = object->child; item; item = item->next)
        if (dv_text_index(known, item->string) < 0)
            return dv_refuse(error, _("The key “%s” is not known. Choose from: %s."), item->string, list);
    return true;
}
