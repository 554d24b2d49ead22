#include "io/hub/read.h"

#include "base/file.h"
#include "base/install.h"
#include "base/limits.h"
#include "io/class-list.h"
#include "io/hub/processors.h"

#define IMAGENET_CLASSES 1000

/* A stranger's text gets printed, and must not steer a terminal. C1's controls have two bytes in UTF-8. */
static void blank_controls(char *text)
{
    for (char *c = text; c && *c; c++) {
        if (*c == '\xc2' && (guchar)c[1] < 0xa0 && c[1])
            c[0] = c[1] = ' ';
        *c = g_ascii_iscntrl(*c) ? ' ' : *c;
    }
}

/* Makes all text plain. Refuses a key that is given twice, since Python takes the last and cJSON the first.
 */
static bool vet(const cJSON *json, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (const cJSON *item = json->child; item; item = item->next) {
        blank_controls(item->string);
        blank_controls(item->valuestring);
        if (item->string && !g_hash_table_add(seen, item->string))
            return dv_refuse(error, _("The key “%s” is given twice. Remove one."), item->string);
        if (item->child && !vet(item, error))
            return false;
    }
    return true;
}

static cJSON *parse(GBytes *bytes, GError **error)
{
    gsize size = 0;
    const char *text = g_bytes_get_data(bytes, &size);
    g_autoptr(cJSON) json = dv_json_parse(text ? text : "", size, error);
    return json && vet(json, error) ? g_steal_pointer(&json) : NULL;
}

static bool refuse_task(const DvHubConfig *config, GError **error)
{
    return dv_refuse(error,
                     _("This %s is no image classifier, so Diverge does not test it. Use a model that gives "
                       "one score for each class."),
                     config->architecture);
}

static bool read_timm(DvHubConfig *config, GError **error)
{
    /* The oldest files have the keys of "pretrained_cfg" at the top. */
    const cJSON *pretrained = config->json;
    config->n_classes = -1;
    if (!dv_json_get_string(config->json, "architecture", DV_REQUIRED, &config->architecture, error) ||
        !dv_json_get_object(config->json, "pretrained_cfg", DV_OPTIONAL, &pretrained, error) ||
        !dv_json_get_int(pretrained, "num_classes", DV_OPTIONAL, 0, DV_MAX_CLASSES, &config->n_classes,
                         error) ||
        !dv_json_get_int(config->json, "num_classes", config->n_classes < 0 ? DV_REQUIRED : DV_OPTIONAL, 0,
                         DV_MAX_CLASSES, &config->n_classes, error))
        return false;
    return config->n_classes > 0 ? dv_hub_read_pretrained_cfg(config, pretrained, error)
                                 : refuse_task(config, error);
}

static bool read_transformers(DvHubConfig *config, GError **error)
{
    static const char *const problems[] = {"single_label_classification", "multi_label_classification",
                                           "regression", NULL};
    const cJSON *json = config->json;
    const cJSON *architectures = NULL;
    int problem = DV_HUB_ONE_CLASS;
    int channels = 3;
    if (!dv_json_get_array(json, "architectures", DV_OPTIONAL, &architectures, error) ||
        !dv_json_get_choice(json, "problem_type", DV_OPTIONAL, problems, &problem, error) ||
        !dv_json_get_int(json, "num_channels", DV_OPTIONAL, 1, DV_MAX_WINDOW, &channels, error))
        return false;
    config->problem = (DvHubProblem)problem;
    config->architecture = architectures ? cJSON_GetStringValue(architectures->child) : NULL;
    if (config->architecture && !strstr(config->architecture, "ForImageClassification"))
        return refuse_task(config, error);

    /* The processor's size comes before this one. */
    int side = 0;
    config->size.channels = channels;
    if (cJSON_IsNumber(cJSON_GetObjectItemCaseSensitive(json, "image_size")) &&
        !dv_json_get_int(json, "image_size", DV_REQUIRED, 1, DV_HUB_LONGEST_SIDE, &side, error))
        return false;
    return side == 0 || dv_hub_set_size(config, (DvShape){side, side, channels}, error);
}

static bool read_processor_file(DvHubConfig *config, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, DV_HUB_PROCESSOR, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        config->doubt = g_strdup_printf(_("Its folder has no %s."), DV_HUB_PROCESSOR);
        return true;
    }
    g_autoptr(GBytes) bytes = dv_file_read(path, DV_MAX_JSON_BYTES, error);
    g_autoptr(cJSON) json = bytes ? parse(bytes, error) : NULL;
    return bytes && ((json && dv_hub_read_processor(config, json, error)) || dv_error_name_file(error, path));
}

/* The names that transformers makes up are none. timm leaves out those of ImageNet. */
static bool read_classes(DvHubConfig *config, const char *path, GError **error)
{
    const cJSON *by_id = NULL;
    const cJSON *listed = NULL;
    if (!dv_json_get_object(config->json, "id2label", DV_OPTIONAL, &by_id, error) ||
        !dv_json_get_array(config->json, "label_names", DV_OPTIONAL, &listed, error))
        return dv_error_name_file(error, path);
    g_auto(GStrv) ids = NULL;
    if (by_id || listed) {
        config->classes = dv_class_list_load(path, &ids, error);
        if (!config->classes)
            return false;
        int count = 0;
        for (; config->classes[count]; count++)
            blank_controls(config->classes[count]);
        if (config->n_classes > 0 && count != config->n_classes)
            return dv_refuse(error, _("%s: It has %d classes, and names %d. Give one name for each."), path,
                             config->n_classes, count);
        config->n_classes = count;
        if (count == 0 || g_str_equal(config->classes[0], "LABEL_0"))
            g_clear_pointer(&config->classes, g_strfreev);
    }
    if (config->classes || !config->is_timm || config->n_classes != IMAGENET_CLASSES)
        return true;
    g_autofree char *data_dir = dv_install_dup_data_dir();
    g_autofree char *imagenet = g_build_filename(data_dir, "data", "photos", "classes.txt", NULL);
    g_auto(GStrv) no_ids = NULL;
    config->classes = dv_class_list_load(imagenet, &no_ids, error);
    return config->classes != NULL;
}

DvHubConfig *dv_hub_config_peek(GBytes *bytes, GError **error)
{
    g_autoptr(DvHubConfig) config = g_new0(DvHubConfig, 1);
    config->json = parse(bytes, error);
    if (!config->json)
        return NULL;
    config->is_timm = cJSON_HasObjectItem(config->json, "pretrained_cfg") ||
                      (cJSON_HasObjectItem(config->json, "architecture") &&
                       cJSON_HasObjectItem(config->json, "input_size"));
    return (config->is_timm ? read_timm : read_transformers)(config, error) ? g_steal_pointer(&config) : NULL;
}

DvHubConfig *dv_hub_config_load(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, DV_HUB_CONFIG, NULL);
    g_autoptr(GBytes) bytes = dv_file_read(path, DV_MAX_JSON_BYTES, error);
    if (!bytes)
        return NULL;
    g_autoptr(DvHubConfig) config = dv_hub_config_peek(bytes, error);
    if (!config)
        return dv_refuse_null_in(error, path);
    if (!read_classes(config, path, error) ||
        (!config->is_timm && !read_processor_file(config, folder, error)))
        return NULL;
    if (config->size.width == 0)
        config->size.channels = 0;
    return g_steal_pointer(&config);
}
