#include "app/assistant/assistant.h"

#include "app/assistant/label-chooser.h"
#include "app/assistant/model-card.h"
#include "app/assistant/rules-table.h"
#include "app/toasts.h"
#include "base/text.h"
#include "draw/answers.h"

static const char *const rivals[] = {"auto", "int8-per-channel", "int8", "float16", "pruned", "label", "seed",
                                     NULL};
static const char *const rival_labels[] = {N_("Each other"),
                                           N_("An int8 twin, per channel"),
                                           N_("An int8 twin, per layer"),
                                           N_("A float16 twin"),
                                           N_("A twin pruned by half"),
                                           N_("The seed's label"),
                                           N_("The first answer"),
                                           NULL};
static const char *const fit_labels[] = {N_("Stretch to fit"), N_("Crop the middle"), NULL};

struct _DvAssistant {
    AdwWindow parent;
    GtkEntry *name, *hub, *size, *gap;
    AdwBin *rules, *label_choices;
    GtkWidget *fit_row, *gap_row;
    GtkLabel *seeds, *labels, *classes, *hint, *status, *warnings;
    GtkDropDown *rival, *fit, *task;
    GtkStack *stack;
    GtkDrawingArea *answers;
    GtkWidget *cards, *preview, *results, *save, *save_twin, *size_row, *spinner, *clear_labels,
        *clear_classes;

    DvAssistantModel *model;
    int n_cards;
    bool showing;
};

G_DEFINE_FINAL_TYPE(DvAssistant, dv_assistant, ADW_TYPE_WINDOW)

static void on_name(DvAssistant *self)
{
    dv_assistant_model_set_name(self->model, gtk_editable_get_text(GTK_EDITABLE(self->name)));
}

static void on_hub(DvAssistant *self)
{
    g_autofree char *name = g_strdup(gtk_editable_get_text(GTK_EDITABLE(self->hub)));
    gtk_widget_activate_action(GTK_WIDGET(self), "win.add-from-hub", "s", g_strstrip(name));
}

static void on_size(DvAssistant *self)
{
    g_autofree char *text = g_strdup(gtk_editable_get_text(GTK_EDITABLE(self->size)));
    dv_entry_print(self->size, "%s", g_strstrip(text));
    dv_assistant_model_set_size(self->model, text);
}

static void on_rival(DvAssistant *self)
{
    if (self->model && !self->showing)
        dv_assistant_model_set_rival(self->model, rivals[gtk_drop_down_get_selected(self->rival)]);
}

static void on_fit(DvAssistant *self)
{
    if (self->model && !self->showing)
        dv_assistant_model_set_fit(self->model, (DvFit)gtk_drop_down_get_selected(self->fit));
}

static void on_task(DvAssistant *self)
{
    if (self->model && !self->showing)
        dv_assistant_model_set_task(self->model, DV_DRAFT_CLASSIFY + gtk_drop_down_get_selected(self->task));
}

static void on_gap(DvAssistant *self)
{
    g_autofree char *text = dv_entry_dup_number(self->gap);
    dv_entry_print_number(self->gap, text);
    dv_assistant_model_set_gap(self->model, text);
}

static void on_save(DvAssistant *self)
{
    gtk_widget_activate_action(GTK_WIDGET(self), "win.save-suite", NULL);
}

static void on_clear(DvAssistant *self, GtkWidget *button)
{
    dv_assistant_model_add(self->model,
                           button == self->clear_labels ? DV_DRAFT_PART_LABELS : DV_DRAFT_PART_CLASSES, NULL);
}

static void draw_answers(DvAssistant *self, const DvCanvas *canvas, DvBox box)
{
    const DvPreprocessingProbe *probe = dv_assistant_model_get(self->model)->probe;
    if (probe)
        dv_answers_draw(canvas, box.width, probe);
}

static void show_path(GtkLabel *label, const char *path, const char *otherwise)
{
    g_autofree char *name = path ? g_filename_display_basename(path) : NULL;
    g_autofree char *whole = path ? g_filename_display_name(path) : NULL;
    dv_label_print(label, "%s", name ? name : otherwise);
    gtk_widget_set_tooltip_text(GTK_WIDGET(label), whole);
    dv_widget_set_class(GTK_WIDGET(label), "dim-label", !path);
}

static void show_draft(DvAssistant *self, const DvDraft *draft, const DvPreprocessingProbe *probe)
{
    const char *twin = dv_draft_get_twin(draft);
    g_autofree char *name = dv_draft_dup_name(draft);
    gtk_entry_set_placeholder_text(self->name, name);
    const DvSource *seeds = probe && probe->columns ? &probe->seeds : &draft->seeds;
    show_path(self->seeds, seeds->path, _("None yet"));
    show_path(self->labels, seeds->labels,
              probe && probe->n_labelled > 0 ? _("Found with the seeds") : _("None"));
    show_path(self->classes, draft->classes,
              !probe || !probe->classes   ? _("Their numbers")
              : probe->has_config_classes ? _("From a model's config")
                                          : _("From the labels"));
    gtk_widget_set_visible(self->clear_labels, seeds->labels != NULL);
    gtk_widget_set_visible(self->clear_classes, draft->classes != NULL);
    gtk_widget_set_visible(self->save_twin, twin != NULL);
    gtk_drop_down_set_selected(self->rival, MAX(0, dv_text_index(rivals, draft->oracle ? draft->oracle
                                                                         : twin        ? twin
                                                                                       : "auto")));
    gtk_drop_down_set_selected(self->fit, draft->has_fit || !probe ? draft->fit : probe->framing.fit);
    gtk_stack_set_visible_child_name(self->stack, draft->n_models > 0 ? "models" : "empty");
    for (; self->n_cards < draft->n_models; self->n_cards++)
        gtk_box_append(GTK_BOX(self->cards), dv_model_card_new(self->model, self->n_cards));
}

static void show_probe(DvAssistant *self, const DvPreprocessingProbe *probe)
{
    bool is_open = false;
    for (int k = 0; probe && k < probe->n_models; k++)
        is_open |= probe->models[k].has_open_size ||
                   (probe->models[k].n_classes > 0 && probe->models[k].layout == DV_LAYOUT_FLAT);
    const bool has_table = probe && probe->columns;
    gtk_widget_set_visible(self->size_row,
                           !has_table &&
                               (is_open || dv_assistant_model_get(self->model)->draft->size.channels > 0));
    gtk_widget_set_visible(self->fit_row, !has_table);
    gtk_widget_set_visible(self->gap_row, probe && probe->regress);
    gtk_widget_set_visible(GTK_WIDGET(self->rules), has_table);
    if (has_table && !adw_bin_get_child(self->rules))
        adw_bin_set_child(self->rules, dv_rules_table_new(self->model));
    gtk_widget_set_visible(self->preview, probe && probe->count > 0);
    if (!probe)
        return;
    g_autofree char *size =
        g_strdup_printf("%dx%dx%d", probe->input.width, probe->input.height, probe->input.channels);
    g_autofree char *gap = g_strdup_printf("%g", probe->gap);
    gtk_entry_set_placeholder_text(self->gap, gap);
    if (!dv_view_model_is_busy(DV_VIEW_MODEL(self->model)))
        gtk_drop_down_set_selected(self->task, probe->tags ? 2 : probe->regress);
    gtk_entry_set_placeholder_text(self->size, probe->input.channels > 0 ? size : "192x48x3");
    dv_label_print(self->hint, "%s", probe->count > 0 ? "" : _("Add seeds to see which is right"));
    gtk_drawing_area_set_content_height(
        self->answers, (int)dv_answers_get_height(probe, dv_widget_get_em(GTK_WIDGET(self))));
    gtk_widget_queue_draw(GTK_WIDGET(self->answers));
}

static void show_status(DvAssistant *self, const DvDrafting *drafting)
{
    const DvPreprocessingProbe *probe = drafting->probe;
    g_autofree char *obstacle = dv_assistant_model_dup_obstacle(self->model);
    const bool troubled = probe && probe->n_models > 0 &&
                          !dv_view_model_is_busy(DV_VIEW_MODEL(self->model)) &&
                          !dv_probe_check(probe, drafting->draft, NULL);
    if (drafting->message || obstacle)
        dv_label_print(self->status, "%s", drafting->message ? drafting->message : obstacle);
    else if (probe)
        dv_label_print(self->status,
                       ngettext("Ready, with %d seed. %s", "Ready, with %d seeds. %s", probe->n_seeds),
                       probe->n_seeds, probe->strays ? probe->strays : "");
    dv_widget_set_class(GTK_WIDGET(self->status), "error", drafting->message ? drafting->failed : troubled);
    gtk_widget_set_sensitive(self->save, !obstacle);
    gtk_widget_set_visible(self->spinner, dv_view_model_is_busy(DV_VIEW_MODEL(self->model)));
    gtk_widget_set_opacity(self->results, dv_view_model_is_busy(DV_VIEW_MODEL(self->model)) ? 0.55 : 1);
}

static void on_changed(DvAssistant *self)
{
    const DvDrafting *drafting = dv_assistant_model_get(self->model);
    if (dv_view_model_is_busy(DV_VIEW_MODEL(self->model)))
        dv_label_show(self->warnings, NULL);
    self->showing = true;
    show_draft(self, drafting->draft, drafting->probe);
    show_probe(self, drafting->probe);
    show_status(self, drafting);
    self->showing = false;
}

GtkWindow *dv_assistant_new(GtkWindow *parent, DvAssistantModel *model)
{
    DvAssistant *self = g_object_new(dv_assistant_get_type(), "transient-for", parent, NULL);
    gtk_widget_insert_action_group(GTK_WIDGET(self), "win", G_ACTION_GROUP(parent));
    self->model = model;
    dv_toasts_divert(parent, self->warnings);
    adw_bin_set_child(self->label_choices, dv_label_chooser_new(model));
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
    return GTK_WINDOW(self);
}

static void dv_assistant_class_init(DvAssistantClass *class)
{
    DV_BIND_TEMPLATE(DvAssistant, "assistant",
                     (name, hub, size, seeds, labels, classes, hint, status, warnings, rival, fit, stack,
                      answers, cards, preview, results, save, save_twin, size_row, spinner, clear_labels,
                      clear_classes, gap, gap_row, fit_row, task, rules, label_choices),
                     (on_task, on_save, on_name, on_hub, on_rival, on_fit, on_clear), ());
    gtk_widget_class_add_binding_action(GTK_WIDGET_CLASS(class), GDK_KEY_Escape, 0, "window.close", NULL);
}

static void dv_assistant_init(DvAssistant *self)
{
    g_autoptr(GListModel) rival_list = dv_list_translate(rival_labels);
    g_autoptr(GListModel) task_list =
        dv_list_translate((const char *const[]){N_("A class"), N_("A value"), N_("Tags"), NULL});
    g_autoptr(GListModel) fit_list = dv_list_translate(fit_labels);
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_drop_down_set_model(self->rival, rival_list);
    gtk_drop_down_set_model(self->fit, fit_list);
    gtk_drop_down_set_model(self->task, task_list);
    dv_entry_watch(self->gap, G_CALLBACK(on_gap), self);
    dv_widget_set_drawing(self->answers, G_CALLBACK(draw_answers), self);
    dv_entry_watch(self->size, G_CALLBACK(on_size), self);
}
