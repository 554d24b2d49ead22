#include "draw/heatmap.h"

#include "coverage/census.h"

typedef enum {
    IN_FULL,
    IN_SHORT,
    IN_BRIEF,
} Wording;

/* A model's counts. Free the result. */
static char *describe_model(const DvHeatmap *heatmap, int k, Wording wording)
{
    const DvSuite *suite = heatmap->coverage->suite;
    if (heatmap->mode == DV_HEAT_SHARED) {
        const DvOverlap overlap =
            dv_neurons_overlap(suite, k, heatmap->neurons, heatmap->seed_neurons, heatmap->rule);
        return wording == IN_BRIEF
                   ? g_strdup_printf(_("%d in both"), overlap.both)
                   : g_strdup_printf(_("%d and %d, %d in both"), overlap.first, overlap.second, overlap.both);
    }
    const double covered = (double)dv_coverage_count(heatmap->coverage, heatmap->rule, k);
    const double total = (double)dv_rule_count_in_model(heatmap->rule, &suite->models[k]);
    if (heatmap->mode == DV_HEAT_UNCOVERED)
        return g_strdup_printf(wording == IN_BRIEF ? _("%.0f of %.0f") : _("%.0f of %.0f not covered"),
                               total - covered, total);
    const double gain = dv_heatmap_count_new(heatmap, k);
    if (wording == IN_FULL && covered > 0)
        return g_strdup_printf(_("%.0f of %.0f neurons are covered; this input would add %.0f"), covered,
                               total, gain);
    return g_strdup_printf(wording == IN_FULL    ? _("This input would cover %.0f of its %.0f neurons")
                           : wording == IN_SHORT ? _("%.0f new neurons, of %.0f")
                                                 : _("%.0f new of %.0f"),
                           gain, total);
}

void dv_heatmap_draw_title(const DvHeatmap *heatmap, const DvCanvas *canvas, DvBox box, int model,
                           const char *more)
{
    const char *name = heatmap->coverage->suite->models[model].name;
    const double y = box.y + box.height / 2;
    const double em = canvas->em;
    const DvTextStyle faint = {.strength = 0.65};
    DvTextStyle bold = {.bold = true, .size = 1.1, .keeps_end = true};
    const double room = box.width - 1.9 * em - dv_canvas_measure(canvas, bold, name);
    g_autofree char *counts = NULL;
    double width = INFINITY;
    for (Wording wording = IN_FULL; wording <= IN_BRIEF && width > room; wording++) {
        g_free(counts);
        counts = describe_model(heatmap, model, wording);
        width = dv_canvas_measure(canvas, faint, counts);
    }

    /* The name gives way to the count, down to a few letters. */
    const bool has_count = 4.9 * em + width <= box.width;
    bold.room = box.width - (has_count ? 1.9 * em + width : 1.3 * em);
    dv_canvas_marker(canvas, box.x + 0.45 * em, y, 0.36 * em, model);
    const double used = 1.9 * em + dv_canvas_text(canvas, box.x + 1.3 * em, y, bold, name);
    if (has_count)
        dv_canvas_text(canvas, box.x + used, y + 0.5, faint, counts);
    const DvTextStyle note = {.align = 1, .strength = 0.55, .size = 0.92};
    if (more && used + width + em + dv_canvas_measure(canvas, note, more) <= box.width)
        dv_canvas_text(canvas, box.x + box.width, y + 0.5, note, more);
}

static void draw_panel(const DvHeatmap *heatmap, const DvHeatPanel *panel, const DvCanvas *canvas, int k,
                       double reach)
{
    const DvTextStyle style = {
        .strength = 0.65, .size = 0.92, .room = panel->labels.width - 4, .keeps_end = true};
    int most = 1;
    for (guint i = 0; i < panel->bands->len; i++)
        most = MAX(most, panel->strips[i].per_cell);
    g_autofree char *note =
        g_strdup_printf(dv_heatmap_shows_strongest(heatmap) ? _("a cell: the strongest of up to %d")
                                                            : _("a cell: the mean of up to %d"),
                        most);
    dv_heatmap_draw_title(heatmap, canvas, panel->title, k, most > 1 ? note : NULL);
    for (guint i = 0; i < panel->bands->len; i++) {
        const DvHeatStrip *strip = &panel->strips[i];
        const double height = MIN(strip->rows * strip->cell_height, 3.2 * canvas->em);
        dv_heatmap_draw_strip(heatmap, canvas, k, strip, reach);
        if (panel->labels.width > 0)
            dv_canvas_text(canvas, panel->labels.x, strip->y + (height - 1) / 2, style,
                           g_array_index(panel->bands, DvBand, i).name);
    }
    for (guint i = 0; i < panel->bands->len; i++)
        dv_heatmap_mark_strip(heatmap, canvas, k, &panel->strips[i]);
}

void dv_heatmap_draw(const DvHeatmap *heatmap, const DvHeatLayout *layout, const DvCanvas *canvas)
{
    const double reach = dv_heatmap_find_reach(heatmap);
    for (int k = 0; k < layout->suite->n_models; k++)
        draw_panel(heatmap, &layout->panels[k], canvas, k, reach);
}

DvNeuronId dv_heatmap_find(const DvHeatmap *heatmap, const DvHeatLayout *layout, double x, double y)
{
    const DvNeuronId id = dv_heat_layout_find(layout, x, y);
    return id.model < 0 ? id : dv_heatmap_pick(heatmap, dv_heat_layout_get_strip(layout, id), id);
}
