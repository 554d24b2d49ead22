#include "export/comparison-report.h"

#include "base/file.h"
#include "compare/evidence.h"
#include "compare/verdict.h"
#include "draw/compare-plots.h"
#include "export/html.h"
#include "export/report-parts.h"

#define MOST_CLASSES 20
#define LEADING_CASES 4

/* Those from `from` up to `to`. */
static void add_cases(GString *page, const DvComparison *of, const GArray *cases, guint from, guint to,
                      const char *style)
{
    dv_html_add(page, "<div class=\"cases %s\">", style);
    for (guint i = from; i < MIN(to, cases->len); i++) {
        const DvCase *entry = &g_array_index(cases, DvCase, i);
        g_autofree char *facts = dv_case_describe(of, entry);
        dv_html_add(page, "<figure>");
        if (entry->id)
            dv_report_add_change(page, entry->before, entry->after);
        else
            dv_report_add_input(page, entry->before);
        dv_html_add(page, "<figcaption>");
        for (int k = 0; k < 2; k++) {
            g_autofree char *answer = dv_case_describe_answer(of, entry, k);
            dv_html_add(page, "<b>%s</b>", answer);
        }
        dv_html_add(page, "<span class=\"quiet\">%s</span></figcaption></figure>\n", facts);
    }
    dv_html_add(page, "</div>\n");
}

static void add_part(GString *page, const DvComparison *of, DvEvidencePart part)
{
    g_autofree char *text = dv_evidence_describe(of, part);
    if (text)
        dv_html_add(page, "<h2>%s</h2><p>%s</p>\n", dv_evidence_get_title(part), text);
}

static void add_chart(GString *page, DvChart *chart)
{
    if (!chart)
        return;
    dv_html_add(page, "<div class=\"chart\">");
    dv_html_add_chart(page, chart);
    dv_html_add(page, "</div>\n");
}

static void add_classes(GString *page, const DvComparison *of)
{
    g_autoptr(GArray) classes = dv_evidence_list_classes(of, MOST_CLASSES);
    if (classes->len == 0)
        return;
    dv_html_add(page,
                "<table "
                "class=\"figures\"><caption>%s</caption><thead><tr><td></td><th>%s</th><th>%s</th><th>%s</"
                "th><th>p</th></tr></thead>",
                _("Accuracy by class"), _("Seeds"), _("Reference"), _("Candidate"));
    for (guint i = 0; i < classes->len; i++) {
        const DvScorecard *card = &of->by_class[g_array_index(classes, int, i)];
        g_autofree char *ours = dv_evidence_format_share(card->right[DV_REFERENCE], card->labelled);
        g_autofree char *theirs = dv_evidence_format_share(card->right[DV_CANDIDATE], card->labelled);
        dv_html_add(page, "<tr><th>%s</th><td>%d</td><td>%s</td><td>%s</td><td>%.2g</td></tr>\n",
                    of->suite->classes[g_array_index(classes, int, i)], card->labelled, ours, theirs,
                    dv_scorecard_test(card, DV_CANDIDATE));
    }
    dv_html_add(page, "</table>\n");
}

static GBytes *encode(const DvComparison *of)
{
    g_auto(DvVerdict) verdict = dv_verdict_reach(of);
    GString *page = dv_html_begin(verdict.headline);
    dv_html_add(page, "<header class=\"%s\"><h1>%s</h1><ul>", dv_conclusion_names[verdict.conclusion],
                verdict.headline);
    for (guint i = 0; i < verdict.reasons->len; i++)
        dv_html_add(page, "<li>%s</li>\n", (const char *)verdict.reasons->pdata[i]);
    dv_html_add(page, "</ul></header>\n");
    if (of->splits->len > 0) {
        dv_html_add(page, "<h2>%s</h2>", _("Seeds on which they already disagree"));
        add_cases(page, of, of->splits, 0, DV_MOST_CASES, "");
    }
    if (of->deepest->len > 0) {
        dv_html_add(page, "<h2>%s</h2><p>%s</p>", _("The deepest splits"), dv_report_explain_cases(of->run));
        add_cases(page, of, of->deepest, 0, LEADING_CASES, "large");
    }

    add_part(page, of, DV_PART_UNCHANGED);
    add_classes(page, of);
    add_part(page, of, DV_PART_SEARCH);
    add_chart(page, dv_plot_depths(of));
    add_cases(page, of, of->deepest, LEADING_CASES, DV_MOST_CASES, "");
    add_part(page, of, DV_PART_LAYERS);
    add_chart(page, dv_plot_layer_differences(of));
    add_part(page, of, DV_PART_RUNTIME);
    dv_report_add_settings(page, of->run, of->run);
    dv_report_add_sources(page, (const DvDescription *[]){of->run}, 1);
    return dv_html_end(page);
}

bool dv_comparison_save(const DvComparison *comparison, GError **error)
{
    g_autoptr(cJSON) json = dv_comparison_to_json(comparison);
    return dv_file_write_in(comparison->run->folder, DV_COMPARISON_REPORT, encode(comparison), error) &&
           dv_file_write_in(comparison->run->folder, "comparison.json", dv_json_encode(json), error);
}
