#include "app/tune/saved-view.h"

#include "settings/saved.h"

struct _DvSavedView {
    GtkBox parent;
    GtkLabel *flags;
    GtkEditable *name;
    GtkWidget *list;

    const DvSetup *setup;
};

static void on_save(DvSavedView *self)
{
    g_autofree char *name = g_strstrip(g_strdup(gtk_editable_get_text(self->name)));
    gtk_widget_activate_action(GTK_WIDGET(self), "win.save-settings", "s", name);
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

/* The rows stay as long as the names do, since one of them may have the focus. */
static void on_changed(DvSavedView *self)
{
    if (!gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;
    g_autofree char *flags = g_strchug(dv_choices_to_flags(&self->setup->choices));
    dv_label_print(self->flags, "%s", *flags ? flags : _("All as the suite has them"));

    g_auto(GStrv) names = dv_saved_settings_list();
    const char *const *listed = g_object_get_data(G_OBJECT(self->list), "names");
    if (listed && g_strv_equal(listed, (const char *const *)names))
        return;
    dv_widget_unparent_children(self->list);
    for (char **name = names; *name; name++)
        gtk_box_append(GTK_BOX(self->list), make_row(*name));
    g_object_set_data_full(G_OBJECT(self->list), "names", g_steal_pointer(&names),
                           (GDestroyNotify)g_strfreev);
}

void dv_saved_view_bind(DvSavedView *self, DvSetupModel *setup)
{
    self->setup = dv_setup_model_get(setup);
    g_signal_connect_after(self, "map", G_CALLBACK(on_changed), NULL);
    dv_view_model_watch(DV_VIEW_MODEL(setup), G_CALLBACK(on_changed), self);
}

DV_DEFINE_VIEW(DvSavedView, dv_saved_view, GTK_TYPE_BOX, "saved-view", NULL, (flags, name, list), (on_save),
               ())
