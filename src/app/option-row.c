#include "app/option-row.h"

#include <math.h>

struct _DvOptionRow {
    GtkBox parent;
    GtkWidget *control;
    DvSession *session;
    DvOptions *options;
    int index;
    double shown;
    bool syncing;
};

G_DEFINE_FINAL_TYPE(DvOptionRow, dv_option_row, GTK_TYPE_BOX)

static const DvSetting *get_option(const DvOptionRow *self)
{
    return &self->options->table[self->index];
}

static void on_picked(DvOptionRow *self)
{
    const DvSetting *option = get_option(self);
    if (self->syncing)
        return;
    g_autofree char *text = dv_setting_format(
        option, (int)gtk_drop_down_get_selected(GTK_DROP_DOWN(self->control)) - (option->unset != NULL));
    dv_session_set_option(self->session, self->options, self->index, text);
}

static void on_typed(DvOptionRow *self)
{
    g_autofree char *text = dv_entry_dup_number(GTK_ENTRY(self->control));
    g_autofree char *usual = dv_setting_format(get_option(self), get_option(self)->defaults[0]);
    self->shown = NAN;
    dv_session_set_option(self->session, self->options, self->index, *text ? text : usual);
}

static void list_names(DvOptionRow *self, const DvSuite *suite)
{
    const DvSetting *option = get_option(self);
    const bool models = option->counts == DV_COUNTS_MODELS;
    const char *names[DV_MAX_MODELS];
    for (int k = 0; k < suite->n_models; k++)
        names[k] = suite->models[k].name;
    dv_drop_down_set_names(GTK_DROP_DOWN(self->control),
                           (const char *const[]){option->unset ? _(option->unset_label) : NULL, NULL},
                           models ? names : (const char *const *)suite->classes,
                           models ? suite->n_models : suite->n_classes);
}

static void on_changed(DvOptionRow *self, DvChanges changes)
{
    const DvSetting *option = get_option(self);
    const DvSuite *suite = dv_session_get_state(self->session)->suite;
    const double value = self->options->values[self->index];
    if (!suite || !(changes & DV_CHANGED_OPTIONS))
        return;
    self->syncing = true;
    if (option->counts != DV_COUNTS_ANYTHING && (changes & DV_CHANGED_SUITE))
        list_names(self, suite);
    g_autofree char *text = dv_setting_format(option, value);
    if (GTK_IS_DROP_DOWN(self->control))
        gtk_drop_down_set_selected(GTK_DROP_DOWN(self->control), (int)value + (option->unset != NULL));
    else if (value != self->shown)
        dv_entry_print_number(GTK_ENTRY(self->control), text);
    self->shown = value;
    self->syncing = false;
}

GtkWidget *dv_option_row_new(DvSession *session, DvOptions *options, int index)
{
    const DvSetting *option = &options->table[index];
    DvOptionRow *self = g_object_new(DV_TYPE_OPTION_ROW, "name", option->name, "spacing", 6, "tooltip-text",
                                     _(option->help), NULL);
    self->session = g_object_ref(session);
    self->options = options;
    self->index = index;
    self->shown = NAN;
    if (option->choices || option->counts != DV_COUNTS_ANYTHING) {
        self->control =
            gtk_drop_down_new(option->choices ? dv_list_translate(option->choice_labels) : NULL, NULL);
        if (!option->choices)
            dv_drop_down_shorten(GTK_DROP_DOWN(self->control));
        g_signal_connect_swapped(self->control, "notify::selected", G_CALLBACK(on_picked), self);
    } else {
        self->control =
            g_object_new(GTK_TYPE_ENTRY, "width-chars", 6, "max-width-chars", 6, "xalign", 1.0F, NULL);
        gtk_widget_add_css_class(self->control, "numeric");
        dv_entry_watch(GTK_ENTRY(self->control), G_CALLBACK(on_typed), self);
    }
    gtk_widget_add_css_class(GTK_WIDGET(self), "setting");
    gtk_box_append(GTK_BOX(self), g_object_new(GTK_TYPE_LABEL, "label", _(option->label), "xalign", 0.0F,
                                               "hexpand", TRUE, "ellipsize", PANGO_ELLIPSIZE_END, NULL));
    gtk_box_append(GTK_BOX(self), self->control);
    dv_widget_set_name_for_readers(self->control, _(option->label));
    dv_session_watch(session, G_CALLBACK(on_changed), self);
    return GTK_WIDGET(self);
}

typedef struct {
    DvSession *session;
    DvOptions *options;
    int index;
} Binding;

static void on_action(GSimpleAction *action, GVariant *text, gpointer data)
{
    const Binding *binding = data;
    dv_session_set_option(binding->session, binding->options, binding->index,
                          g_variant_get_string(text, NULL));
}

static void binding_free(gpointer data, GClosure *closure)
{
    g_free(data);
}

void dv_option_actions_add(GActionMap *map, DvSession *session, DvOptions *options, const char *prefix)
{
    for (int i = 0; i < options->count; i++) {
        g_autofree char *name = g_strconcat(prefix, "-", options->table[i].name, NULL);
        g_autoptr(GSimpleAction) action = g_simple_action_new(name, G_VARIANT_TYPE_STRING);
        g_signal_connect_data(action, "activate", G_CALLBACK(on_action),
                              g_memdup2(&(Binding){session, options, i}, sizeof(Binding)), binding_free, 0);
        g_action_map_add_action(map, G_ACTION(action));
    }
}

static void dv_option_row_finalize(GObject *object)
{
    g_clear_object(&DV_OPTION_ROW(object)->session);
    G_OBJECT_CLASS(dv_option_row_parent_class)->finalize(object);
}

static void dv_option_row_class_init(DvOptionRowClass *class)
{
    G_OBJECT_CLASS(class)->finalize = dv_option_row_finalize;
}

static void dv_option_row_init(DvOptionRow *self)
{
}
