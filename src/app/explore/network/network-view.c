#include "app/explore/network/network-view.h"

#include "app/explore/heat-bar.h"
#include "app/explore/network/graph-view.h"
#include "app/explore/network/layer-view.h"
#include "app/model/lenses/network-lens.h"

struct _DvNetworkView {
    GtkBox parent;
    DvHeatBar *bar;
    GtkWidget *search, *panes, *fold, *unfold;
    GtkLabel *count;
    DvGraphView *graph;
    DvLayerView *layer;
    DvNetworkLens *lens;
    const DvNetworkState *state;
};

static void on_search(DvNetworkView *self)
{
    dv_network_lens_search(self->lens, gtk_editable_get_text(GTK_EDITABLE(self->search)));
}

static void on_next(DvNetworkView *self)
{
    dv_network_lens_go_to_found(self->lens, 1);
}

static void on_previous(DvNetworkView *self)
{
    dv_network_lens_go_to_found(self->lens, -1);
}

static void on_stop(DvNetworkView *self)
{
    gtk_editable_set_text(GTK_EDITABLE(self->search), "");
    gtk_widget_grab_focus(GTK_WIDGET(self->graph));
}

static void on_zoom_in(DvNetworkView *self)
{
    dv_graph_view_zoom(self->graph, 1);
}

static void on_zoom_out(DvNetworkView *self)
{
    dv_graph_view_zoom(self->graph, -1);
}

static void on_fit(DvNetworkView *self)
{
    dv_graph_view_zoom(self->graph, 0);
}

static bool is_in_layer(DvNetworkView *self)
{
    return gtk_widget_get_state_flags(GTK_WIDGET(self->layer)) & GTK_STATE_FLAG_FOCUS_WITHIN;
}

/* These keys work wherever the focus is, unless it is where text is typed. */
static bool takes_keys(GtkWidget *widget)
{
    return gtk_widget_get_mapped(widget) &&
           !dv_key_is_taken(gtk_root_get_focus(gtk_widget_get_root(widget)), 0);
}

static gboolean on_zoom_key(GtkWidget *widget, GVariant *arguments, gpointer steps)
{
    DvNetworkView *self = DV_NETWORK_VIEW(widget);
    if (takes_keys(widget) && is_in_layer(self))
        dv_layer_view_zoom(self->layer, GPOINTER_TO_INT(steps));
    else if (takes_keys(widget))
        dv_graph_view_zoom(self->graph, GPOINTER_TO_INT(steps));
    return takes_keys(widget);
}

static gboolean on_search_key(GtkWidget *widget, GVariant *arguments, gpointer data)
{
    return takes_keys(widget) && gtk_widget_grab_focus(DV_NETWORK_VIEW(widget)->search);
}

static gboolean on_key(DvNetworkView *self, guint key)
{
    if (key != GDK_KEY_Escape || self->state->opened.model < 0)
        return GDK_EVENT_PROPAGATE;
    dv_network_lens_close(self->lens);
    return GDK_EVENT_STOP;
}

static void add_shortcuts(DvNetworkView *self)
{
    static const struct {
        const char *keys;
        GtkShortcutFunc call;
        int steps;
    } shortcuts[] = {
        {"plus|equal|KP_Add", on_zoom_key, 1},
        {"minus|KP_Subtract", on_zoom_key, -1},
        {"0|KP_0", on_zoom_key, 0},
        {"slash|<Control>f", on_search_key, 0},
    };
    GtkShortcutController *controller = GTK_SHORTCUT_CONTROLLER(gtk_shortcut_controller_new());
    gtk_shortcut_controller_set_scope(controller, GTK_SHORTCUT_SCOPE_GLOBAL);
    for (gsize i = 0; i < G_N_ELEMENTS(shortcuts); i++)
        gtk_shortcut_controller_add_shortcut(
            controller, gtk_shortcut_new(gtk_shortcut_trigger_parse_string(shortcuts[i].keys),
                                         gtk_callback_action_new(shortcuts[i].call,
                                                                 GINT_TO_POINTER(shortcuts[i].steps), NULL)));
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(controller));
}

static bool has_blocks(const DvSuite *suite)
{
    bool found = false;
    for (int k = 0; k < suite->n_models; k++)
        found |= dv_suite_get_blocks(suite, k)->n_blocks > dv_suite_get_blocks(suite, k)->n_vertices + 1;
    return found;
}

static void on_changed(DvNetworkView *self)
{
    const DvFolds *folds = self->state->folds;
    if (!folds)
        return;
    if (self->state->opened.model < 0 && is_in_layer(self))
        gtk_widget_grab_focus(GTK_WIDGET(self->graph));
    const int rank = dv_folds_rank_found(folds, self->state->cursor);
    g_autofree char *count = !folds->is_searching ? NULL
                             : rank > 0           ? g_strdup_printf(_("%d of %d"), rank, folds->n_found)
                                                  : g_strdup_printf(_("%d found"), folds->n_found);
    dv_label_show(self->count, count);
    dv_widget_set_class(self->search, "error", folds->is_searching && folds->n_found == 0);
    gtk_widget_set_visible(self->fold, has_blocks(folds->suite));
    gtk_widget_set_visible(self->unfold, has_blocks(folds->suite));
}

void dv_network_view_bind(DvNetworkView *self, DvExploreModel *model)
{
    self->lens = dv_explore_model_get_lens(model, &dv_network_lens_kind);
    self->state = dv_network_lens_get(self->lens);
    add_shortcuts(self);
    dv_heat_bar_bind(self->bar, model);
    dv_graph_view_bind(self->graph, model, self->panes);
    dv_layer_view_bind(self->layer, model);
    dv_view_model_watch(DV_VIEW_MODEL(self->lens), G_CALLBACK(on_changed), self);
}

DV_DEFINE_VIEW(DvNetworkView, dv_network_view, GTK_TYPE_BOX, "network-view", NULL,
               (bar, search, count, fold, unfold, panes, graph, layer),
               (on_fit, on_key, on_next, on_previous, on_search, on_stop, on_zoom_in, on_zoom_out),
               (dv_graph_view, dv_heat_bar, dv_layer_view))
