#include "app/tune/saved-view.h"

struct _DvSavedView {
    GtkBox parent;
    GtkLabel *flags;
    GtkEditable *name;
    GtkWidget *list;

    DvSession *session;
};

G_DEFINE_FINAL_TYPE(DvSavedView, dv_saved_view, GTK_TYPE_BOX)

static void on_save(DvSavedView *self)
{
    g_autofree char *name = g_strstrip(g_strdup(gtk_editable_get_text(self->name)));
    dv_session_use_saved(self->session, DV_SAVED_SAVE, name);
    gtk_editable_set_text(self->name, "");
}

static GtkWidget *make_row(const char *name)
{
    g_autofree char *removal = g_strdup_printf(_("Delete “%s”"), name);
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", name, "xalign", 0.0F, "ellipsize",
                                    PANGO_ELLIPSIZE_END, "max-width-chars", 1, NULL);
    GtkWidget *load = g_object_new(GTK_TYPE_BUTTON, "child", label, "hexpand", TRUE, "has-frame", FALSE,
                                   "tooltip-text", _("Give Explore These Settings"), NULL);
    GtkWidget *remove = g_object_new(GTK_TYPE_BUTTON, "icon-name", "user-trash-symbolic", "has-frame", FALSE,
                                     "tooltip-text", removal, NULL);
    GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
    gtk_actionable_set_action_target(GTK_ACTIONABLE(load), "s", name);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(load), "win.load-settings");
    gtk_actionable_set_action_target(GTK_ACTIONABLE(remove), "s", name);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(remove), "win.delete-settings");
    dv_widget_set_name_for_readers(load, name);
    dv_widget_set_name_for_readers(remove, removal);
    gtk_box_append(GTK_BOX(row), load);
    gtk_box_append(GTK_BOX(row), remove);
    return row;
}

static void on_changed(DvSavedView *self, DvChanges changes)
{
    const DvState *state = dv_session_get_state(self->session);
    if (changes & DV_CHANGED_PARAMS) {
        g_autofree char *flags = g_strchug(dv_choices_to_flags(&state->choices));
        dv_label_print(self->flags, "%s", *flags ? flags : _("All as the suite has them"));
    }
    if (!(changes & DV_CHANGED_SAVED))
        return;
    dv_widget_unparent_children(self->list);
    for (char **name = state->saved_settings; name && *name; name++)
        gtk_box_append(GTK_BOX(self->list), make_row(*name));
}

void dv_saved_view_bind(DvSavedView *self, DvSession *session)
{
    self->session = g_object_ref(session);
    dv_session_watch(session, G_CALLBACK(on_changed), self);
    dv_session_use_saved(session, DV_SAVED_LIST, NULL);
}

static void dv_saved_view_finalize(GObject *object)
{
    g_clear_object(&DV_SAVED_VIEW(object)->session);
    G_OBJECT_CLASS(dv_saved_view_parent_class)->finalize(object);
}

static void dv_saved_view_class_init(DvSavedViewClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = dv_saved_view_finalize;
    gtk_widget_class_set_template_from_resource(widget_class, DV_UI("saved-view"));
    gtk_widget_class_bind_template_child(widget_class, DvSavedView, flags);
    gtk_widget_class_bind_template_child(widget_class, DvSavedView, name);
    gtk_widget_class_bind_template_child(widget_class, DvSavedView, list);
    gtk_widget_class_bind_template_callback(widget_class, on_save);
}

static void dv_saved_view_init(DvSavedView *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
