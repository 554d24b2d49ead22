#include "export/export.h"
#include "cli/filters.h"
#include "cli/interrupt.h"

static bool parse_format(const char *text, const char *path, int *format, GError **error)
{
    *format = dv_export_guess_format(path);
    if (!text && *format < 0)
        return dv_refuse(
            error, _("Say what to write with --format: run, images, npy, csv, html, png, svg, pdf or gif."));
    return dv_parse_choice("--format", text, dv_export_format_names, format, error);
}

static void report(const DvInvocation *call, const DvExport *export)
{
    const DvSelection *selection = export->selection;
    g_autofree char *damage = dv_catalog_describe_damage(selection->catalog);
    g_autofree char *name = g_filename_display_name(export->path);
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "out", export->path);
    cJSON_AddStringToObject(json, "format", dv_export_format_names[export->format]);
    cJSON_AddNumberToObject(json, "findings", selection->hits->len);
    if (damage)
        dv_warn("%s", damage);
    if (call->json)
        dv_print_json(call, json);
    else
        g_print(_("Wrote %s. Findings selected: %u of %d.\n"), name, selection->hits->len, selection->total);
}

static bool run(DvInvocation *call, GError **error)
{
    g_autofree char *path = NULL;
    g_autofree char *format = NULL;
    g_autofree char *figure = NULL;
    g_autofree char *other = NULL;
    g_autofree char *suite = NULL;
    gboolean replace = FALSE;
    g_auto(DvFilters) filters = {0};
    const GOptionEntry own[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &path, N_("The file or new folder to write."), N_("PATH")},
        {"format", 0, 0, G_OPTION_ARG_STRING, &format,
         N_("What to write, if the name's ending does not say."), "run|images|npy|csv|html|png|svg|pdf|gif"},
        {"figure", 0, 0, G_OPTION_ARG_STRING, &figure, N_("What a PNG, SVG or PDF shows."),
         "finding|heatmap|confidence|by-model|by-class|matrix"},
        {"compare", 0, 0, G_OPTION_ARG_FILENAME, &other,
         N_("Another run, to set beside this one in the HTML report."), N_("FOLDER")},
        {"replace", 0, 0, G_OPTION_ARG_NONE, &replace, N_("Replace that file if it exists."), NULL},
        {"suite", 0, 0, G_OPTION_ARG_FILENAME, &suite, N_("Where the run's suite is, if it has moved."),
         N_("SUITE")},
        {"seeds", 0, 0, G_OPTION_ARG_FILENAME, &call->seeds,
         N_("Where the run's seeds are, if they have moved."), N_("PATH")},
    };
    g_autoptr(GArray) options =
        g_array_append_vals(g_array_new(true, true, sizeof(GOptionEntry)), own, G_N_ELEMENTS(own));
    dv_filters_add_options(&filters, options);
    GCancellable *cancellable = dv_interrupt_catch();
    int kind = 0;
    int subject = DV_SUBJECT_FINDING;
    if (!dv_invocation_parse(call, &g_array_index(options, GOptionEntry, 0), error))
        return false;
    if (!path)
        return dv_refuse(error, _("Say where it should go, with --out PATH."));
    if (!parse_format(format, path, &kind, error) ||
        !dv_parse_choice("--figure", figure, dv_subject_names, &subject, error))
        return false;
    if (other && kind != DV_EXPORT_HTML)
        return dv_refuse(error,
                         _("Only the HTML report can set two runs side by side. Leave out --compare."));

    g_autoptr(DvCatalog) catalog = dv_catalog_open(call->arguments[0], cancellable, error);
    g_autoptr(DvCatalog) beside = catalog && other ? dv_catalog_open(other, cancellable, error) : NULL;
    const DvSort sort = kind == DV_EXPORT_HTML ? DV_SORT_DISTANCE : DV_SORT_ORDER;
    g_autoptr(DvSelection) selection =
        catalog && (beside || !other) ? dv_filters_apply(&filters, catalog, sort, error) : NULL;
    if (!selection)
        return false;
    const DvExport export = {selection,   (DvExportFormat)kind, path,  replace,     beside,
                             cancellable, (DvSubject)subject,   suite, call->seeds, call->device};
    if (!dv_export(&export, error))
        return false;
    report(call, &export);
    return true;
}

const DvCommand dv_export_command = {
    .name = "export",
    .arguments = N_("FOLDER --out PATH"),
    .summary = N_("Write a run's findings, or some of them, as a report, a data set or figures."),
    .least_arguments = 1,
    .most_arguments = 1,
    .takes = DV_TAKES_DEVICE,
    .run = run,
};
