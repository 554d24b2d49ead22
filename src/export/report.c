#include "export/report.h"

#include <math.h>

#include "draw/matrix.h"
#include "draw/plots.h"
#include "draw/tile.h"
#include "draw/why-words.h"
#include "export/explanation.h"
#include "export/html.h"
#include "export/report-parts.h"
#include "suite/words.h"

/* Beyond either of these, a browser and a reader are both better served by a selection. */
#define MOST_CASES 200
#define MOST_BYTES (40u << 20)

#define LEADING_CASES 4
#define MOST_TAGS 12

/* One of the one or two runs. */
typedef struct {
    const DvCatalog *catalog;
    char *name;
    GArray *breaks;
} Side;

typedef struct {
    GString *page;
    const DvDescription *run; /* The first side's */
    Side sides[2];
    int n_sides;
    double reach;
} Report;

/* Of the broken seeds' distances, or −1. */
static double find_median(const Side *side)
{
    const int broken = dv_breakage_count(side->breaks, INFINITY);
    const DvBreak *breaks = (gconstpointer)side->breaks->data;
    return broken > 0 ? (breaks[(broken - 1) / 2].distance + breaks[broken / 2].distance) / 2 : -1;
}

/* One side's figures, in the order of the labels in add_totals(), and then each model's coverage. */
static GPtrArray *format_totals(const Side *side)
{
    const DvCatalog *catalog = side->catalog;
    const int broken = dv_breakage_count(side->breaks, INFINITY);
    const double median = find_median(side);
    const double seconds = dv_json_peek_number(catalog->run->summary, "seconds", -1);
    guint split = 0;
    guint groups = 0;
    for (guint i = 0; i < catalog->misses->len; i++)
        split += g_array_index(catalog->misses, DvMiss, i).outcome == DV_ASCENT_ALREADY_DISAGREED;
    for (guint i = 0; i < catalog->findings->len; i++)
        groups += ((const DvFinding *)catalog->findings->pdata[i])->group == (int)i;

    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(cells, g_strdup_printf("%u", catalog->findings->len + catalog->misses->len));
    g_ptr_array_add(cells, g_strdup_printf("%u", split));
    g_ptr_array_add(cells, g_strdup_printf("%u", catalog->findings->len));
    g_ptr_array_add(cells, g_strdup_printf("%u", groups));
    g_ptr_array_add(cells, g_strdup_printf("%.1f%%", 100.0 * broken / MAX(side->breaks->len, 1)));
    g_ptr_array_add(cells, median < 0 ? g_strdup("–") : g_strdup_printf("%.2f", median));
    g_ptr_array_add(cells, seconds < 0 ? g_strdup("–") : g_strdup_printf("%.1f", seconds));
    const cJSON *coverage = cJSON_GetObjectItemCaseSensitive(catalog->run->summary, "coverage");
    for (int k = 0; k < DV_MAX_MODELS; k++) {
        const cJSON *counts = cJSON_GetArrayItem(coverage, k);
        const double covered = dv_json_peek_number(counts, "covered", 0);
        const double total = dv_json_peek_number(counts, "total", 0);
        g_ptr_array_add(cells, counts ? g_strdup_printf(_("%.0f of %.0f"), covered, total) : g_strdup("–"));
    }
    return cells;
}

static void add_totals(const Report *report)
{
    static const char *const labels[] = {
        N_("Attempts"),     N_("Already disagreed"),        N_("Findings"), N_("Groups of near-duplicates"),
        N_("Seeds broken"), N_("Their median L2 distance"), N_("Seconds")};
    const int n_labels = G_N_ELEMENTS(labels);
    g_autoptr(GPtrArray) ours = format_totals(&report->sides[0]);
    g_autoptr(GPtrArray) theirs = format_totals(&report->sides[report->n_sides - 1]);
    const DvDescription *run = report->run;
    GString *page = report->page;
    dv_html_add(page, "<h2>%s</h2><div class=\"lead\"><table class=\"figures\">", _("Totals"));
    if (report->n_sides > 1)
        dv_html_add(page, "<thead><tr><td></td><th>%s</th><th>%s</th></tr></thead>", report->sides[0].name,
                    report->sides[1].name);
    for (int row = 0; row < n_labels + run->n_models; row++) {
        g_autofree char *label =
            row < n_labels ? g_strdup(_(labels[row]))
                           : g_strdup_printf(_("Neurons covered in %s"), run->model_names[row - n_labels]);
        dv_html_add(page, "<tr><th>%s</th>", label);
        for (int s = 0; s < report->n_sides; s++)
            dv_html_add(page, "<td>%s</td>", (const char *)(s == 0 ? ours : theirs)->pdata[row]);
        dv_html_add(page, "</tr>\n");
    }
    dv_html_add(page, "</table>");

    const char *title =
        dv_settings_use_oracle(&run->choices.values) ? _("Seeds broken") : _("Seeds with a boundary case");
    DvChart *chart = dv_plot_breakage(run, title, report->reach);
    for (int s = 0; s < report->n_sides; s++)
        dv_plot_add_breakage(chart, report->sides[s].name, s, report->sides[s].breaks, DV_UNSET, DV_UNSET);
    dv_html_add_chart(page, chart);
    g_autofree char *rule = dv_rule_describe(dv_settings_get_coverage_rule(&run->choices.values));
    dv_html_add(page, "</div><p class=\"quiet\">%s</p>\n", rule);
}

static void add_breakage(const Report *report)
{
    dv_html_add(report->page, "<h2>%s</h2><p>%s</p><div class=\"charts\">", _("How easily the seeds broke"),
                _("Nearly every seed breaks in the end, so look at how far it had to move. Each curve is a "
                  "share of the seeds on which the models first agreed; the further left, the weaker."));
    if (report->n_sides > 1)
        dv_html_add(report->page, "<b>%s</b><b>%s</b>", report->sides[0].name, report->sides[1].name);
    for (int i = 0; i < (report->run->task.regress ? 1 : 2) * report->n_sides; i++) {
        const Side *side = &report->sides[i % report->n_sides];
        DvChart *chart = (i < report->n_sides ? dv_plot_breakage_by_model : dv_plot_breakage_by_class)(
            side->catalog->run, side->breaks, report->reach);
        dv_html_add_chart(report->page, chart);
    }
    dv_html_add(report->page, "</div>\n");
}

static void add_matrix(GString *page, const DvSelection *selection)
{
    const DvMatrix *matrix = &selection->matrix;
    const char *const *names = selection->catalog->run->classes;
    dv_html_add(page, "<h2>%s</h2><table class=\"matrix\"><caption>%s</caption><tr><td></td>",
                _("Who says what"),
                matrix->of_tags ? _("Rows: the tag. Columns: whether the dissenter gives it.")
                                : _("Rows: the others say. Columns: the dissenter says."));
    for (int column = 0; column < dv_matrix_count_columns(matrix); column++)
        dv_html_add(page, "<th>%s</th>", dv_matrix_name_column(matrix, names, column));
    for (int row = 0; row < matrix->side; row++) {
        dv_html_add(page, "</tr>\n<tr><th>%s</th>", dv_matrix_name_row(matrix, names, row));
        for (int column = 0; column < dv_matrix_count_columns(matrix); column++) {
            const int count = matrix->counts[row][column];
            const DvColor fill =
                !matrix->of_tags && row == column
                    ? dv_palette_paper(false)
                    : dv_palette_ramp(false, DV_RAMP_VALUE, sqrt((double)count / MAX(matrix->most, 1)));
            dv_html_add(page, "<td style=\"background:#%06x;color:#%06x\">%.0d</td>",
                        dv_color_pack(fill) & 0xffffff, dv_color_pack(dv_color_contrast(fill)) & 0xffffff,
                        count);
        }
    }
    dv_html_add(page, "</tr></table>\n");
}

static void add_case(GString *page, const DvSelection *selection, DvHit hit)
{
    const DvDescription *run = selection->catalog->run;
    const DvFinding *finding = hit.finding;
    const DvMark mark = dv_marks_get(selection->marks, finding->id);
    g_autofree char *says = dv_finding_narrate(run, finding);
    g_autofree char *facts =
        g_strdup_printf(ngettext("%s, L2 %.2f, %d step", "%s, L2 %.2f, %d steps", finding->steps),
                        finding->id, finding->distances.l2, finding->steps);
    g_autofree char *verdict = mark.verdict >= 0
                                   ? g_strdup_printf(_("Verdict: %s"), run->classes[mark.verdict])
                                   : g_strdup(_("Verdict: not a fair input"));
    g_autofree char *alike =
        g_strdup_printf(ngettext("%d more is like it", "%d more are like it", hit.alike - 1), hit.alike - 1);

    dv_html_add(page, "<figure>");
    g_auto(DvInput) seed = {0};
    g_auto(DvInput) input = {0};
    if (!dv_finding_load_pair(finding, run, &seed, &input, NULL))
        dv_html_add(page, "<p class=\"quiet\">%s</p>", _("Its files are missing from the run."));
    else
        dv_report_add_change(page, seed, input);
    dv_html_add(page, "<figcaption><b>%s%s</b><span class=\"quiet\">%s</span>", mark.star ? "★ " : "", says,
                facts);
    for (int k = 0; finding->tags && k < run->n_models; k++) {
        g_autofree char *tags = dv_tag_sets_describe(finding->tags, k, run->classes, MOST_TAGS);
        dv_html_add(page, "<span class=\"quiet\">%s: %s</span>", run->model_names[k], tags);
    }
    if (hit.alike > 1)
        dv_html_add(page, "<span class=\"quiet\">%s</span>", alike);
    if (mark.verdict != DV_NO_VERDICT)
        dv_html_add(page, "<span>%s</span>", verdict);
    if (*mark.note)
        dv_html_add(page, "<q>%s</q>", mark.note);
    dv_html_add(page, "</figcaption></figure>\n");
}

static bool is_marked(const DvSelection *selection, guint place)
{
    const DvMark mark = dv_marks_get(selection->marks, dv_selection_get(selection, place)->id);
    return mark.star || *mark.note;
}

GPtrArray *dv_report_list_cases(const DvSelection *selection)
{
    GPtrArray *cases = g_ptr_array_new();
    for (int marked = 1; marked >= 0; marked--)
        for (guint i = 0; i < selection->hits->len && cases->len < MOST_CASES; i++)
            if (is_marked(selection, i) == marked)
                g_ptr_array_add(cases, &g_array_index(selection->hits, DvHit, i));
    return cases;
}

static void add_whys(GString *page, const DvSelection *selection, const GPtrArray *whys)
{
    g_autoptr(GPtrArray) hits = dv_report_list_cases(selection);
    if (whys->len > 0)
        dv_html_add(page, "<h2>%s</h2>", _("Why"));
    for (guint i = 0; i < whys->len; i++) {
        g_autoptr(DvFigure) figure = dv_figure_of_why(whys->pdata[i]);
        g_auto(DvNarration) narration = dv_why_narrate(whys->pdata[i]);
        g_autofree char *name =
            g_strdup_printf(_("Finding %s"), ((const DvHit *)hits->pdata[i])->finding->id);
        dv_html_add(page, "<div class=\"why\"><span class=\"quiet\">%s</span>", name);
        dv_html_add_image(page, "image/png", dv_figure_encode(figure, DV_FIGURE_PNG), narration.headline);
        dv_html_add(page, "</div>\n");
    }
}

static void add_leading_cases(GString *page, const DvSelection *selection)
{
    g_autoptr(GPtrArray) hits = dv_report_list_cases(selection);
    if (hits->len == 0)
        return;
    dv_html_add(page, "<div class=\"cases large\">");
    for (guint i = 0; i < MIN(hits->len, LEADING_CASES); i++)
        add_case(page, selection, *(const DvHit *)hits->pdata[i]);
    dv_html_add(page, "</div><p class=\"quiet\">%s %s</p>\n",
                dv_report_explain_cases(selection->catalog->run),
                _("A disagreement is an error only against a label or a person's verdict."));
}

/* Those after the leading ones. */
static void add_cases(GString *page, const DvSelection *selection)
{
    g_autoptr(GPtrArray) hits = dv_report_list_cases(selection);
    g_autoptr(GString) cases = g_string_new(NULL);
    int shown = (int)MIN(hits->len, LEADING_CASES);
    for (; shown < (int)hits->len && cases->len < MOST_BYTES; shown++)
        add_case(cases, selection, *(const DvHit *)hits->pdata[shown]);
    g_autofree char *count = g_strdup_printf(
        _("Shown here: %d of the run's %d, those with a star or a note first."), shown, selection->total);
    dv_html_add(page, "<h2>%s</h2><p>%s</p><div class=\"cases\">", _("More cases"), count);
    g_string_append_printf(page, "%s</div>\n", cases->str);
}

static void add_conclusion(const Report *report)
{
    const Side *side = report->sides;
    const DvDescription *run = report->run;
    const int broken = dv_breakage_count(side->breaks, INFINITY);
    int counts[DV_MAX_MODELS] = {0};
    int most = 0;
    for (guint i = 0; i < side->catalog->findings->len; i++) {
        const int model = ((const DvFinding *)side->catalog->findings->pdata[i])->dissenter;
        most = ++counts[model] > counts[most] ? model : most;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    if (broken == 0)
        g_string_printf(text, _("None of the %u seeds that were searched gave a finding."),
                        side->breaks->len);
    else
        g_string_printf(
            text, _("%d of the %u seeds that were searched gave a finding, at a median L2 distance of %.2f."),
            broken, side->breaks->len, find_median(side));
    if (counts[most] > 0 && run->n_models > 1)
        g_string_append_printf(g_string_append_c(text, ' '),
                               _("The model that gave way most often is %s, in %d of the %u findings."),
                               run->model_names[most], counts[most], side->catalog->findings->len);
    dv_html_add(report->page, "<p class=\"conclusion\">%s</p>\n", text->str);
}

static void add_warnings(GString *page, const Side *side)
{
    const DvDescription *run = side->catalog->run;
    const char *origin = dv_json_peek_string(run->json, "origin", "");
    g_autofree char *damage = dv_catalog_describe_damage(side->catalog);
    if (!run->complete)
        dv_html_add(page, "<p><b>%s:</b> %s</p>", side->name, dv_ending_describe(DV_ENDED_NOT));
    if (g_str_equal(origin, "selection") || g_str_equal(origin, "window"))
        dv_html_add(page, "<p><b>%s:</b> %s</p>", side->name,
                    _("A person chose these attempts, so their shares say little about other seeds."));
    const char *mark = dv_json_peek_string(run->json, "seeds_are", NULL);
    g_autofree char *marked = mark ? g_strdup_printf(_("The seeds are %s."), dv_suite_translate(mark)) : NULL;
    if (marked)
        dv_html_add(page, "<p><b>%s:</b> %s</p>", side->name, marked);
    if (damage)
        dv_html_add(page, "<p><b>%s</b></p>", damage);
}

GBytes *dv_report_encode(const DvSelection *selection, const DvCatalog *beside, const GPtrArray *whys)
{
    const DvDescription *run = selection->catalog->run;
    const bool of_boundaries = !dv_settings_use_oracle(&run->choices.values);
    g_autofree char *title =
        g_strdup_printf(of_boundaries ? _("Where the models of “%s” leave their training range")
                        : run->choices.values.oracle == DV_ORACLE_DISAGREEMENT
                            ? _("Where the models of “%s” disagree")
                            : _("Where the models of “%s” change their answer"),
                        run->suite_name);
    Report report = {dv_html_begin(title),
                     run,
                     {{.catalog = selection->catalog}, {.catalog = beside}},
                     .n_sides = beside ? 2 : 1};
    dv_html_add(report.page, "<h1>%s</h1><p class=\"quiet\">", title);
    for (int k = 0; k < run->n_models; k++)
        dv_html_add(report.page, "%s%s", k > 0 ? ", " : "", run->model_names[k]);
    dv_html_add(report.page, "</p>\n");

    for (Side *side = report.sides; side < report.sides + report.n_sides; side++) {
        side->name = dv_report_name_run(side->catalog->run);
        side->breaks = dv_breakage_measure(side->catalog);
        report.reach = MAX(report.reach, dv_plot_find_reach(side->breaks));
        add_warnings(report.page, side);
    }
    add_conclusion(&report);
    add_leading_cases(report.page, selection);
    add_whys(report.page, selection, whys);
    add_totals(&report);
    if (!of_boundaries) {
        add_breakage(&report);
        add_matrix(report.page, selection);
    }
    add_cases(report.page, selection);
    const DvDescription *runs[] = {run, report.sides[report.n_sides - 1].catalog->run};
    dv_report_add_settings(report.page, runs[0], runs[1]);
    dv_report_add_sources(report.page, runs, report.n_sides);

    for (Side *side = report.sides; side < report.sides + report.n_sides; side++) {
        g_free(side->name);
        g_array_unref(side->breaks);
    }
    return dv_html_end(report.page);
}
