#include "app/explore/rival-chooser.h"

#include "base/text.h"
#include "settings/relevance.h"

#define MOST_LETTERS 26

struct _DvRivalChooser {
    GtkBox parent;
    GtkLabel *name;
    GtkPopover *popover;
    GtkEditable *search;
    GtkListView *list;
    DvTimelineModel *model;
    const DvTimeline *timeline;
};

/* Of DvRivalClass. Only models of one class have an unlike one. */
static int count_ways(const DvSuite *suite)
{
    return suite->task.tags ? 1 : 2;
}

static const char *name_way(DvRivalClass way)
{
    return _(dv_setting_find("rival")->choice_labels[way]);
}

static void on_changed(DvRivalChooser *self)
{
    const DvSetup *setup = self->timeline->setup;
    const DvSettings *settings = &setup->params.settings;
    const DvSetting *setting = dv_setting_find("to-class");
    const char *const *classes = (const char *const *)setup->suite->classes;
    const int rival = dv_ascent_get_rival(dv_timeline_get_frame(self->timeline, 0)->ascent, settings);
    const bool matters = dv_setting_matters(setting, settings) &&
                         dv_setting_is_in_scope(setting, &setup->suite->task, setup->suite->features) &&
                         (setup->suite->n_classes > 2 || rival != DV_UNSET);
    g_autofree char *name = rival == DV_UNSET ? g_strdup(name_way(DV_TOWARD_NEAREST))
                                              : dv_text_shorten_among(classes[rival], classes, MOST_LETTERS);
    dv_label_print(self->name, "%s", name);
    gtk_widget_set_visible(GTK_WIDGET(self), matters);
}

/* To choose a class is to want nothing else, from the seed on. */
static void on_activated(DvRivalChooser *self, guint place)
{
    g_autoptr(GObject) chosen =
        g_list_model_get_item(G_LIST_MODEL(gtk_list_view_get_model(self->list)), place);
    const DvSetup *setup = self->timeline->setup;
    if (!chosen)
        return;
    const int class = GPOINTER_TO_INT(g_object_get_data(chosen, "dv-place")) - count_ways(setup->suite);
    const bool is_unlike = class + count_ways(setup->suite) == DV_TOWARD_UNLIKE && class < 0;
    DvChoices choices = setup->choices;
    dv_choices_set(&choices, dv_setting_find("to-class"), MAX(class, DV_UNSET));
    dv_choices_set(&choices, dv_setting_find("rival"), is_unlike ? DV_TOWARD_UNLIKE : DV_TOWARD_NEAREST);
    dv_choices_set(&choices, dv_setting_find("only-to-class"),
                   (class >= 0 || is_unlike) && !setup->suite->task.tags &&
                       setup->params.settings.strategy != DV_STRATEGY_DEEPEST);
    gtk_popover_popdown(self->popover);
    gtk_root_set_focus(gtk_widget_get_root(GTK_WIDGET(self)), NULL);
    if (dv_setup_model_set_choices(self->timeline->setup_model, &choices))
        dv_timeline_model_restart(self->model);
}

static void on_entered(DvRivalChooser *self)
{
    on_activated(self, 0);
}

static void add_name(GListStore *store, const char *name)
{
    g_autoptr(GtkStringObject) item = gtk_string_object_new(name);
    g_object_set_data(G_OBJECT(item), "dv-place",
                      GUINT_TO_POINTER(g_list_model_get_n_items(G_LIST_MODEL(store))));
    g_list_store_append(store, item);
}

/* The list is made when it is first wanted, which keeps a thousand classes out of the start. */
static void on_shown(DvRivalChooser *self)
{
    const DvSuite *suite = self->timeline->setup->suite;
    gtk_editable_set_text(self->search, "");
    if (gtk_list_view_get_model(self->list))
        return;
    GListStore *store = g_list_store_new(GTK_TYPE_STRING_OBJECT);
    for (int i = -count_ways(suite); i < suite->n_classes; i++)
        add_name(store, i < 0 ? name_way(i + count_ways(suite)) : suite->classes[i]);
    GtkStringFilter *filter =
        gtk_string_filter_new(gtk_property_expression_new(GTK_TYPE_STRING_OBJECT, NULL, "string"));
    g_object_bind_property(self->search, "text", filter, "search", G_BINDING_DEFAULT);
    g_autoptr(GtkNoSelection) shown = gtk_no_selection_new(
        G_LIST_MODEL(gtk_filter_list_model_new(G_LIST_MODEL(store), GTK_FILTER(filter))));
    g_autoptr(GtkListItemFactory) factory = dv_list_make_name_factory(-1);
    gtk_list_view_set_factory(self->list, factory);
    gtk_list_view_set_model(self->list, GTK_SELECTION_MODEL(shown));
}

void dv_rival_chooser_bind(DvRivalChooser *self, DvTimelineModel *timeline)
{
    self->model = timeline;
    self->timeline = dv_timeline_model_get(timeline);
    g_signal_connect_swapped(self->search, "stop-search", G_CALLBACK(gtk_popover_popdown), self->popover);
    dv_view_model_watch(DV_VIEW_MODEL(timeline), G_CALLBACK(on_changed), self);
}

DV_DEFINE_VIEW(DvRivalChooser, dv_rival_chooser, GTK_TYPE_BOX, "rival-chooser", NULL,
               (name, popover, search, list), (on_activated, on_entered, on_shown), ())
