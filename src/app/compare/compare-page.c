#include "app/compare/compare-page.h"

#include "app/compare/comparison-view.h"
#include "suite/words.h"

struct _DvComparePage {
    GtkBox parent;
    GtkLabel *reference, *candidate, *seeds, *labels, *classes, *preprocessing, *runtime, *stage, *stale;
    GtkSpinButton *count;
    GtkStack *stack;
    AdwStatusPage *status;
    DvComparisonView *result;
    GtkProgressBar *progress;
    GtkWidget *start, *stop, *exits;
    DvCompareModel *model;
    const DvCompareState *comparing;
    const DvSetup *setup;
};

static void show_file(GtkLabel *label, const char *path, const char *lack)
{
    g_autofree char *name = path ? g_filename_display_basename(path) : NULL;
    g_autofree char *whole = path ? g_filename_display_name(path) : NULL;
    dv_label_print(label, "%s", name ? name : lack);
    gtk_widget_set_tooltip_text(GTK_WIDGET(label), whole);
}

static void show_choices(DvComparePage *self)
{
    static const char *const runtimes[] = {[DV_RUNTIME_OWN] = "Diverge",
                                           [DV_RUNTIME_ONNX] = "ONNX Runtime",
                                           [DV_RUNTIME_COMMAND] = N_("A command")};
    const DvCompareState *comparing = self->comparing;
    const DvSuite *suite = comparing->paths[DV_COMPARE_SEEDS] ? NULL : self->setup->suite;
    g_autofree char *usual =
        suite ? g_strdup_printf(_("Those of %s"), dv_suite_translate(suite->name)) : NULL;
    show_file(self->reference, comparing->paths[DV_COMPARE_REFERENCE], _("Choose the Original…"));
    show_file(self->candidate, comparing->paths[DV_COMPARE_CANDIDATE], _("Choose the Copy…"));
    show_file(self->seeds, comparing->paths[DV_COMPARE_SEEDS], usual ? usual : _("Choose…"));
    show_file(self->labels, comparing->paths[DV_COMPARE_LABELS], _("The seeds' own"));
    show_file(self->classes, comparing->paths[DV_COMPARE_CLASSES], _("Automatic"));
    dv_label_print(self->preprocessing, "%s",
                   g_str_equal(comparing->preprocessing, "auto") ? _("Automatic") : comparing->preprocessing);
    dv_label_print(self->runtime, "%s", _(runtimes[comparing->runtime->kind]));
    gtk_spin_button_set_value(self->count, comparing->count);
}

static void on_changed(DvComparePage *self)
{
    const DvCompareState *comparing = self->comparing;
    DvViewModel *model = DV_VIEW_MODEL(self->model);
    const bool is_busy = dv_view_model_is_busy(model);
    const char *failure = is_busy ? NULL : dv_view_model_get_failure(model);
    const bool has_both = comparing->paths[DV_COMPARE_REFERENCE] && comparing->paths[DV_COMPARE_CANDIDATE];
    const bool shows_result = comparing->result && !is_busy;
    g_autofree char *so_far =
        g_strdup_printf(_("Seeds tried so far: %.0f. With a split: %.0f."), (double)comparing->so_far.seeds,
                        (double)comparing->so_far.found);
    g_autofree char *description = g_markup_escape_text(
        is_busy    ? so_far
        : failure  ? failure
        : has_both ? _("Check that the reference is the original, and press Compare.")
                   : _("Drop a model and its quantised, pruned or converted copy here. Diverge says whether "
                       "the copy behaves like the original, and in which layer it departs."),
        -1);
    adw_status_page_set_title(self->status, is_busy   ? _("Comparing")
                                            : failure ? _("They Could Not Be Compared")
                                                      : _("Compare a Model with Its Copy"));
    adw_status_page_set_description(self->status, description);
    gtk_stack_set_visible_child_name(self->stack, shows_result ? "result" : "status");
    gtk_widget_set_visible(self->exits, shows_result);
    gtk_widget_set_visible(GTK_WIDGET(self->stage), is_busy);
    gtk_widget_set_visible(GTK_WIDGET(self->stale), shows_result && comparing->is_stale);
    gtk_widget_set_opacity(GTK_WIDGET(self->result), comparing->is_stale ? 0.5 : 1);
    show_choices(self);
}

static void on_count(DvComparePage *self)
{
    if (self->model)
        dv_compare_model_set_count(self->model, gtk_spin_button_get_value_as_int(self->count));
}

GtkWidget *dv_compare_page_new(DvCompareModel *model, DvSetupModel *setup)
{
    DvComparePage *self = g_object_new(dv_compare_page_get_type(), NULL);
    self->model = model;
    self->comparing = dv_compare_model_get(model);
    self->setup = dv_setup_model_get(setup);
    dv_view_model_hold(DV_VIEW_MODEL(setup), self);
    dv_comparison_view_bind(self->result, model);
    dv_widgets_bind_job(DV_VIEW_MODEL(model), self->progress, self->stop, self->start);
    g_object_bind_property(model, "stage", self->stage, "label", G_BINDING_SYNC_CREATE);
    dv_widget_ignore_wheel(GTK_WIDGET(self->count));
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
    return GTK_WIDGET(self);
}

DV_DEFINE_VIEW(DvComparePage, dv_compare_page, GTK_TYPE_BOX, "compare-page", NULL,
               (reference, candidate, seeds, labels, classes, preprocessing, runtime, stage, stale, count,
                stack, status, result, progress, start, stop, exits),
               (on_count), (dv_comparison_view))
