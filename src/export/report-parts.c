#include "export/report-parts.h"

#include "base/file.h"
#include "config.h"
#include "draw/changes.h"
#include "draw/picture.h"
#include "export/html.h"
#include "io/image.h"
#include "settings/relevance.h"

#define MOST_CHANGES 6

static void add_changes(GString *page, DvInput seed, DvInput input)
{
    g_autoptr(GArray) changes = dv_vector_list_changes(seed.features, seed.vector, input.vector);
    dv_html_add(page, "<table class=\"changes\"><tr><th>%s</th><th>%s</th><th>%s</th></tr>", _("Feature"),
                _("Before"), _("After"));
    for (guint i = 0; i < MIN(changes->len, MOST_CHANGES); i++) {
        const DvChange *change = &g_array_index(changes, DvChange, i);
        g_autofree char *before = dv_feature_format(seed.features, change->before);
        g_autofree char *after = dv_feature_format(seed.features, change->after);
        dv_html_add(page, "<tr><td>%s</td><td>%s</td><td>%s</td></tr>",
                    seed.features->all[change->index].name, before, after);
    }
    g_autofree char *count = g_strdup_printf(_("%u in all"), changes->len);
    if (changes->len > MOST_CHANGES)
        dv_html_add(page, "<tr><td class=\"quiet\">%s</td></tr>", count);
    dv_html_add(page, "</table>");
}

static void add_pictures(GString *page, DvShape shape, const float *seed, const float *input)
{
    g_autofree uint32_t *packed = dv_picture_dup_change(
        false, shape, seed, input, 255 * dv_distances_measure(seed, input, dv_shape_size(shape)).linf);
    g_autofree float *change = g_new(float, 3 * (gsize)dv_shape_positions(shape));
    for (int i = 0; i < 3 * dv_shape_positions(shape); i++)
        change[i] = (float)(packed[i / 3] >> (16 - 8 * (i % 3)) & 255);
    dv_html_add(page, "<div>");
    dv_html_add_image(page, "image/png", dv_image_encode_png(shape, seed), _("Seed"));
    dv_html_add_image(page, "image/png", dv_image_encode_png(shape, input), _("Finding"));
    dv_html_add_image(page, "image/png", dv_image_encode_png((DvShape){shape.height, shape.width, 3}, change),
                      _("Change"));
    dv_html_add(page, "</div>");
}

void dv_report_add_change(GString *page, DvInput seed, DvInput input)
{
    if (seed.features)
        add_changes(page, seed, input);
    else
        add_pictures(page, seed.shape, seed.pixels, input.pixels);
}

const char *dv_report_explain_cases(const DvDescription *run)
{
    return run->features
               ? dv_changes_get_caveat(dv_json_peek_string(run->json, "note", NULL))
               : _("Each has its seed, the finding, and the change: orange is lighter, blue darker.");
}

void dv_report_add_input(GString *page, DvInput input)
{
    if (!input.features)
        dv_html_add_image(page, "image/png", dv_image_encode_png(input.shape, input.pixels), _("Seed"));
}

void dv_report_add_settings(GString *page, const DvDescription *run, const DvDescription *other_run)
{
    const DvSettings *ours = &run->choices.values;
    const DvSettings *theirs = &other_run->choices.values;
    dv_html_add(page, "<h2>%s</h2><div class=\"settings\">", _("Settings"));
    for (const DvSetting *setting = dv_setting_table; setting < dv_setting_table + DV_N_SETTINGS; setting++) {
        char *(*const format)(const DvSetting *, double) =
            setting->kind == DV_KIND_TEXT ? dv_setting_describe : dv_setting_format;
        g_autofree char *value = format(setting, dv_setting_get(setting, ours));
        g_autofree char *other = format(setting, dv_setting_get(setting, theirs));
        if ((!dv_setting_matters(setting, ours) && !dv_setting_matters(setting, theirs)) ||
            !dv_setting_is_in_scope(setting, &run->task, run->features))
            continue;
        if (dv_setting_get(setting, ours) == dv_setting_get(setting, theirs))
            dv_html_add(page, "<div><span>--%s</span><span>%s</span></div>\n", setting->name, value);
        else
            dv_html_add(page, "<div class=\"differs\"><span>--%s</span><span>%s | %s</span></div>\n",
                        setting->name, value, other);
    }
    dv_html_add(page, "</div>\n");
}

char *dv_report_name_run(const DvDescription *run)
{
    g_autofree char *path = dv_path_resolve(NULL, run->folder);
    return g_filename_display_basename(path);
}

void dv_report_add_sources(GString *page, const DvDescription *const *runs, int count)
{
    dv_html_add(page, "<footer>");
    for (int i = 0; i < count; i++) {
        const DvDescription *run = runs[i];
        g_autofree char *name = dv_report_name_run(run);
        for (int k = 0; k < run->n_models; k++)
            dv_html_add(page, "%s, %s: SHA-256 %s<br>\n", name, run->model_names[k], run->checksums[k]);
        if (run->runtime)
            dv_html_add(page, "%s, %s: %s %s<br>\n", name, run->model_names[run->n_models - 1], run->runtime,
                        run->runtime_version);
    }
    dv_html_add(page, "Diverge %s</footer>\n", DV_VERSION);
}
