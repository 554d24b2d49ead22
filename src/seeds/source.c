#include "seeds/source.h"

#include "base/file.h"
#include "io/downloads.h"

const char *const dv_label_order_names[] = {"auto", "alphabetical", "numeric", "rows", NULL};

bool dv_source_read(DvSource *source, const cJSON *json, const char *base, GError **error)
{
    static const char *const keys[] = {"path", "labels", "label_column", "label_order", NULL};
    const char *path = cJSON_GetStringValue(json);
    const char *labels = NULL;
    const char *column = NULL;
    int order = DV_LABEL_ORDER_AUTO;
    int released = 0;
    if (!path &&
        (!dv_json_check_keys(json, keys, error) ||
         !dv_json_get_string(json, "path", DV_REQUIRED, &path, error) ||
         !dv_json_get_string(json, "labels", DV_OPTIONAL, &labels, error) ||
         !dv_json_get_string(json, "label_column", DV_OPTIONAL, &column, error) ||
         !dv_json_get_choice(json, "label_order", DV_OPTIONAL, dv_label_order_names, &order, error) ||
         !dv_json_get_int(json, "released_count", DV_OPTIONAL, -1, G_MAXINT, &released, error)))
        return false;
    *source = (DvSource){.path = dv_downloads_resolve(base, path),
                         .labels = labels ? dv_downloads_resolve(base, labels) : NULL,
                         .label_column = g_strdup(column),
                         .label_order = (DvLabelOrder)order,
                         .is_stored = true,
                         .released_count = released};
    return true;
}

bool dv_source_from_json(DvSource *source, const cJSON *object, const char *key, DvNeed need,
                         const char *base, GError **error)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, key);
    const char *path = NULL;
    if (!cJSON_IsObject(item))
        return dv_json_get_string(object, key, need, &path, error) &&
               (!path || dv_source_read(source, item, base, error));
    return dv_source_read(source, item, base, error) || dv_refuse_at(error, "%s: ", key);
}

cJSON *dv_source_to_json(const DvSource *source)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "path", source->path);
    if (source->labels)
        cJSON_AddStringToObject(json, "labels", source->labels);
    if (source->label_column)
        cJSON_AddStringToObject(json, "label_column", source->label_column);
    if (source->label_order != DV_LABEL_ORDER_AUTO)
        cJSON_AddStringToObject(json, "label_order", dv_label_order_names[source->label_order]);
    if (source->released_count != 0)
        cJSON_AddNumberToObject(json, "released_count", source->released_count);
    return json;
}

DvSource dv_source_copy(const DvSource *source)
{
    DvSource copy = *source;
    copy.path = g_strdup(source->path);
    copy.labels = g_strdup(source->labels);
    copy.label_column = g_strdup(source->label_column);
    return copy;
}

DvSource dv_source_override(const DvSource *base, const DvSource *other)
{
    static const DvSource none = {0};
    other = other ? other : &none;
    const DvSource *seeds = other->path || !base ? other : base;
    const DvSource *labels = other->labels ? other : seeds;
    return (DvSource){
        .path = seeds->path ? dv_downloads_resolve(NULL, seeds->path) : NULL,
        .labels = labels->labels ? dv_downloads_resolve(NULL, labels->labels) : NULL,
        .label_column = g_strdup(other->label_column ? other->label_column : labels->label_column),
        .label_order = other->label_order != DV_LABEL_ORDER_AUTO ? other->label_order : labels->label_order,
        .is_stored = labels->is_stored,
        .released_count = other->released_count != 0 ? other->released_count : seeds->released_count,
    };
}

void dv_source_clear(DvSource *source)
{
    g_free(source->path);
    g_free(source->labels);
    g_free(source->label_column);
    *source = (DvSource){0};
}

bool dv_source_mentions_labels(const DvSource *source)
{
    return source->labels || source->label_column || source->label_order != DV_LABEL_ORDER_AUTO;
}

bool dv_source_equal(const DvSource *source, const DvSource *other)
{
    return g_strcmp0(source->path, other->path) == 0 && g_strcmp0(source->labels, other->labels) == 0 &&
           g_strcmp0(source->label_column, other->label_column) == 0 &&
           source->label_order == other->label_order;
}

static void append_flag(GString *command, const char *prefix, const char *flag, const char *word)
{
    g_autofree char *quoted = word ? dv_path_quote(word) : NULL;
    if (quoted)
        g_string_append_printf(command, " --%s%s %s", prefix, flag, quoted);
}

void dv_source_append_flags(const DvSource *source, const char *flag, const char *prefix, GString *command)
{
    append_flag(command, "", flag, source->path);
    append_flag(command, prefix, "labels", source->labels);
    append_flag(command, prefix, "label-column", source->label_column);
    if (source->label_order != DV_LABEL_ORDER_AUTO)
        g_string_append_printf(command, " --%slabel-order %s", prefix,
                               dv_label_order_names[source->label_order]);
}
