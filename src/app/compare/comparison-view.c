#include "app/compare/comparison-view.h"

#include "app/compare/case-card.h"
#include "app/explore/chart-view.h"
#include "compare/evidence.h"
#include "compare/verdict.h"
#include "draw/compare-plots.h"

/* Of each kind. The Findings page has them all. */
#define SHOWN_CASES 6

struct _DvComparisonView {
    GtkBox parent;
    GtkWidget *banner, *runtime_card, *splits_row, *deepest_row;
    GtkImage *icon;
    GtkLabel *headline, *reasons, *unchanged, *search, *layers, *runtime;
    GtkFlowBox *splits, *deepest;
    DvChartView *accuracy_chart, *depth_chart, *layer_chart;
    const DvCompareState *comparing;
    DvComparison *shown;
};

static const DvComparison *get_result(DvViewModel *model)
{
    return dv_compare_model_get(DV_COMPARE_MODEL(model))->result;
}

static DvChart *plot_accuracy(DvViewModel *model)
{
    return get_result(model) ? dv_plot_class_accuracy(get_result(model)) : NULL;
}

static DvChart *plot_depths(DvViewModel *model)
{
    return get_result(model) ? dv_plot_depths(get_result(model)) : NULL;
}

static DvChart *plot_layers(DvViewModel *model)
{
    return get_result(model) ? dv_plot_layer_differences(get_result(model)) : NULL;
}

static void show_verdict(DvComparisonView *self)
{
    static const char *const icons[] = {"emblem-ok-symbolic", "dialog-warning-symbolic",
                                        "dialog-question-symbolic"};
    g_auto(DvVerdict) verdict = dv_verdict_reach(self->shown);
    g_autoptr(GString) reasons = g_string_new(NULL);
    for (guint i = 0; i < verdict.reasons->len; i++)
        g_string_append_printf(reasons, "%s%s", i > 0 ? "\n" : "", (const char *)verdict.reasons->pdata[i]);
    dv_label_print(self->headline, "%s", verdict.headline);
    dv_label_print(self->reasons, "%s", reasons->str);
    gtk_image_set_from_icon_name(self->icon, icons[verdict.conclusion]);
    for (DvConclusion each = 0; each <= DV_CONCLUDES_NOTHING; each++)
        dv_widget_set_class(self->banner, dv_conclusion_names[each], each == verdict.conclusion);
}

static void show_cases(DvComparisonView *self, GtkWidget *row, GtkFlowBox *box, const GArray *cases)
{
    while (gtk_flow_box_get_child_at_index(box, 0))
        gtk_flow_box_remove(box, GTK_WIDGET(gtk_flow_box_get_child_at_index(box, 0)));
    for (guint i = 0; i < MIN(cases->len, SHOWN_CASES); i++) {
        GtkWidget *card = dv_case_card_new(self->shown, &g_array_index(cases, DvCase, i));
        gtk_flow_box_append(box,
                            g_object_new(GTK_TYPE_FLOW_BOX_CHILD, "child", card, "focusable", FALSE, NULL));
    }
    gtk_widget_set_visible(row, cases->len > 0);
}

static void on_changed(DvComparisonView *self)
{
    DvComparison *result = self->comparing->result;
    if (!result || result == self->shown)
        return;
    g_clear_pointer(&self->shown, dv_comparison_unref);
    self->shown = dv_comparison_ref(result);
    show_verdict(self);
    GtkLabel *const labels[] = {self->unchanged, self->search, self->layers, self->runtime};
    for (DvEvidencePart part = 0; part < DV_N_EVIDENCE_PARTS; part++) {
        g_autofree char *text = dv_evidence_describe(result, part);
        dv_label_show(labels[part], text);
    }
    show_cases(self, self->splits_row, self->splits, result->splits);
    show_cases(self, self->deepest_row, self->deepest, result->deepest);
    gtk_widget_set_visible(GTK_WIDGET(self->accuracy_chart), result->accuracy.labelled > 0);
    gtk_widget_set_visible(GTK_WIDGET(self->layer_chart), result->layers->len > 0);
    gtk_widget_set_visible(self->runtime_card, result->run->runtime != NULL);
}

void dv_comparison_view_bind(DvComparisonView *self, DvCompareModel *model)
{
    self->comparing = dv_compare_model_get(model);
    dv_chart_view_bind(self->accuracy_chart, DV_VIEW_MODEL(model), plot_accuracy, NULL);
    dv_chart_view_bind(self->depth_chart, DV_VIEW_MODEL(model), plot_depths, NULL);
    dv_chart_view_bind(self->layer_chart, DV_VIEW_MODEL(model), plot_layers, NULL);
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
}

static void clear(DvComparisonView *self)
{
    g_clear_pointer(&self->shown, dv_comparison_unref);
}

DV_DEFINE_VIEW(DvComparisonView, dv_comparison_view, GTK_TYPE_BOX, "comparison-view", clear,
               (banner, runtime_card, splits_row, deepest_row, icon, headline, reasons, unchanged, search,
                layers, runtime, splits, deepest, accuracy_chart, depth_chart, layer_chart),
               (), (dv_chart_view))
