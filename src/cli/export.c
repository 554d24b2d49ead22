#include "export/export.h"
#include "cli/filters.h"
#include "cli/interrupt.h"
#include "export/report.h"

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

static void warn_of_idle_flags(const DvFlags *flags, int kind, int subject, bool explains)
{
    const char *format = dv_export_format_names[kind];
    const bool is_still = kind >= DV_EXPORT_PNG && kind != DV_EXPORT_GIF;
    for (const char *const *name = DV_NAMES("figure", "width", "no-caption"); !is_still && *name; name++)
        dv_flags_warn_if_given(flags, *name, "format", format);
    if (is_still && !dv_subject_has_caption(subject))
        dv_flags_warn_if_given(flags, "no-caption", "figure", dv_subject_names[subject]);
    if (kind != DV_EXPORT_HTML)
        dv_flags_warn_if_given(flags, "explain", "format", format);
    if (kind == DV_EXPORT_GIF || (kind == DV_EXPORT_HTML && explains) ||
        (is_still && subject < DV_SUBJECT_GRID))
        return;

    /* Nothing is replayed. */
    for (const char *const *name = (const char *const[]){"suite", "seeds", NULL}; *name; name++)
        dv_flags_warn_if_given(flags, *name, is_still ? "figure" : "format",
                               is_still ? dv_subject_names[subject] : format);
}

static bool run(DvInvocation *call, GError **error)
{
    char *path = NULL;
    char *other = NULL;
    char *suite = NULL;
    char *length = NULL;
    bool replace = false;
    bool omits_caption = false;
    DvWidth width = {0};
    int kind = DV_UNSET;
    int subject = DV_SUBJECT_FINDING;
    int explained = 0;
    DvFilters filters = {0};
    const DvFlag flags[] = {
        {"out", N_("The file or new folder to write."), N_("PATH"), .path = &path,
         .if_missing = N_("Say where it should go, with --out PATH.")},
        {"format", N_("What to write, if the name's ending does not say."), .whole = &kind,
         .choices = dv_export_format_names},
        {"figure", N_("What a PNG, SVG or PDF shows."), .whole = &subject, .choices = dv_subject_names},
        {"width", N_("A figure's width: in pixels, or a length such as 85mm or 3.3in."), N_("WIDTH"),
         .text = &length},
        {"no-caption", N_("Leave the caption off a grid, a strip or a figure of why."), .on = &omits_caption},
        {"compare", N_("Another run, to set beside this one in the HTML report."), N_("FOLDER"),
         .path = &other},
        {"explain", N_("Say why, for this many of the HTML report's first cases."), .whole = &explained,
         .high = DV_MOST_EXPLAINED},
        DV_REPLACE_FLAG(replace),
        {"suite", N_("Where the run's suite is, if it has moved."), N_("SUITE"), .path = &suite},
        {"seeds", N_("Where the run's seeds are, if they have moved."), N_("PATH"),
         .path = &call->seeds.path},
        DV_NO_MORE_FLAGS,
    };
    GCancellable *cancellable = dv_interrupt_catch();
    dv_flags_add_list(call->flags, flags);
    dv_filters_add_flags(&filters, call->flags);
    if (!dv_invocation_parse(call, NULL, error) || (length && !dv_width_parse(length, &width, error)))
        return false;
    kind = kind == DV_UNSET ? dv_export_guess_format(path) : kind;
    if (kind < 0)
        return dv_refuse(
            error, _("Say what to write with --format: run, images, npy, csv, html, png, svg, pdf or gif."));
    if (other && kind != DV_EXPORT_HTML)
        return dv_refuse(error,
                         _("Only the HTML report can set two runs side by side. Leave out --compare."));
    warn_of_idle_flags(call->flags, kind, subject, explained > 0);

    g_autoptr(DvCatalog) catalog = dv_catalog_open(call->arguments[0], cancellable, error);
    g_autoptr(DvCatalog) beside = catalog && other ? dv_catalog_open(other, cancellable, error) : NULL;
    const DvSort sort = kind == DV_EXPORT_HTML ? DV_SORT_DISTANCE : DV_SORT_ORDER;
    g_autoptr(DvSelection) selection =
        catalog && (beside || !other) ? dv_filters_apply(&filters, catalog, sort, error) : NULL;
    if (!selection)
        return false;
    const DvExport export = {
        selection, (DvExportFormat)kind, path,         replace,   beside, cancellable,  (DvSubject)subject,
        suite,     call->seeds.path,     call->device, explained, width,  omits_caption};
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
