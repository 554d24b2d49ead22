#include "app/device-button.h"

#include "app/widgets.h"
#include "base/text.h"

struct _DvDeviceButton {
    AdwBin parent;
    GtkMenuButton *button;
    GtkWidget *status;
    GtkLabel *heading, *reason;
    DvSession *session;
    GSimpleAction *action;
};

G_DEFINE_FINAL_TYPE(DvDeviceButton, dv_device_button, ADW_TYPE_BIN)

static void on_changed(DvDeviceButton *self, DvChanges changes)
{
    const DvState *state = dv_session_get_state(self->session);
    const DvPlace place = state->place;
    if (!(changes & DV_CHANGED_DEVICE))
        return;
    g_simple_action_set_state(self->action, g_variant_new_string(dv_device_names[state->device]));
    gtk_menu_button_set_label(self->button, place.gpu ? _("GPU") : place.backend ? _("CPU") : _("Device"));
    if (place.gpu)
        dv_label_print(self->heading, _("Exploring on %s"), place.gpu);
    else
        gtk_label_set_text(self->heading, place.backend ? _("Exploring on the CPU") : _("No Suite Is Open"));

    const bool replays = state->device == DV_DEVICE_AUTO && place.backend && !place.gpu;
    const char *reason = place.reason ? place.reason
                         : replays    ? _("What is replayed here was made on the CPU.")
                                      : NULL;
    dv_label_print(self->reason, "%s", reason ? reason : "");
    gtk_widget_set_visible(GTK_WIDGET(self->reason), reason != NULL);
}

static void on_device(GSimpleAction *action, GVariant *name, DvSession *session)
{
    const int device = dv_text_index(dv_device_names, g_variant_get_string(name, NULL));
    if (device >= 0)
        dv_session_set_device(session, device);
    else
        dv_session_notify(session, _("“%s” cannot be “%s”. Choose from: %s."), "device",
                          g_variant_get_string(name, NULL), "auto, cpu, cuda");
}

void dv_device_button_bind(DvDeviceButton *self, GActionMap *window, DvSession *session)
{
    g_autoptr(GSimpleAction) action =
        g_simple_action_new_stateful("device", G_VARIANT_TYPE_STRING, g_variant_new_string("auto"));
    self->session = session;
    self->action = action;
    g_signal_connect(action, "change-state", G_CALLBACK(on_device), session);
    g_action_map_add_action(window, G_ACTION(action));
    dv_session_watch(session, G_CALLBACK(on_changed), self);
}

static void dv_device_button_class_init(DvDeviceButtonClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class, DV_UI("device-button"));
    gtk_widget_class_bind_template_child(widget_class, DvDeviceButton, button);
    gtk_widget_class_bind_template_child(widget_class, DvDeviceButton, status);
    gtk_widget_class_bind_template_child(widget_class, DvDeviceButton, heading);
    gtk_widget_class_bind_template_child(widget_class, DvDeviceButton, reason);
}

static void dv_device_button_init(DvDeviceButton *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_popover_menu_add_child(GTK_POPOVER_MENU(gtk_menu_button_get_popover(self->button)), self->status,
                               "status");
}
