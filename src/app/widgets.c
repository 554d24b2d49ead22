#include "app/widgets.h"

#include "base/text.h"

static const PangoFontDescription *get_font(GtkWidget *widget)
{
    return pango_context_get_font_description(gtk_widget_get_pango_context(widget));
}

double dv_widget_get_em(GtkWidget *widget)
{
    /* The size of libadwaita's captions. */
    const double size = 0.82 * pango_font_description_get_size(get_font(widget)) / PANGO_SCALE;
    const double dpi = pango_cairo_context_get_resolution(gtk_widget_get_pango_context(widget));
    return pango_font_description_get_size_is_absolute(get_font(widget)) ? size
                                                                         : size * (dpi > 0 ? dpi : 96) / 72;
}

DvCanvas dv_widget_begin_canvas(GtkWidget *widget, cairo_t *cr)
{
    DvCanvas canvas =
        dv_canvas_begin(cr, pango_font_description_get_family(get_font(widget)), dv_widget_get_em(widget),
                        adw_style_manager_get_dark(adw_style_manager_get_default()));
    canvas.words = g_string_new(NULL);
    canvas.high_contrast = adw_style_manager_get_high_contrast(adw_style_manager_get_default());
    pango_cairo_context_set_font_options(
        pango_layout_get_context(canvas.layout),
        pango_cairo_context_get_font_options(gtk_widget_get_pango_context(widget)));
    return canvas;
}

DvBox dv_widget_get_box(GtkWidget *widget)
{
    return (DvBox){0, 0, gtk_widget_get_width(widget), gtk_widget_get_height(widget)};
}

GdkRectangle dv_widget_get_screen(GtkWidget *widget)
{
    g_autoptr(GdkMonitor) monitor =
        g_list_model_get_item(gdk_display_get_monitors(gtk_widget_get_display(widget)), 0);
    GdkRectangle screen = {0, 0, 1366, 768};
    if (monitor)
        gdk_monitor_get_geometry(monitor, &screen);
    return screen;
}

void dv_widget_set_class(GtkWidget *widget, const char *css_class, bool on)
{
    if (on)
        gtk_widget_add_css_class(widget, css_class);
    else
        gtk_widget_remove_css_class(widget, css_class);
}

void dv_widget_set_name_for_readers(GtkWidget *widget, const char *name)
{
    gtk_accessible_update_property(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
}

typedef struct {
    void (*draw)(gpointer view, const DvCanvas *canvas, DvBox box);
    gpointer view;
} Drawing;

static void on_draw(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
    const Drawing *drawing = data;
    g_auto(DvCanvas) canvas = dv_widget_begin_canvas(GTK_WIDGET(area), cr);
    drawing->draw(drawing->view, &canvas, (DvBox){0, 0, width, height});
    const char *summary = canvas.words->len ? canvas.words->str : _("Nothing is shown here yet.");
    if (g_strcmp0(summary, g_object_get_data(G_OBJECT(area), DV_SUMMARY_KEY)) != 0)
        gtk_accessible_update_property(GTK_ACCESSIBLE(area), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, summary,
                                       -1);
    g_object_set_data_full(G_OBJECT(area), DV_SUMMARY_KEY, g_strdup(summary), g_free);
}

void dv_widget_set_drawing(gpointer area, GCallback draw, gpointer view)
{
    const Drawing drawing = {(void (*)(gpointer, const DvCanvas *, DvBox))draw, view};
    gtk_drawing_area_set_draw_func(area, on_draw, DV_COPY(drawing), g_free);
}

void dv_widget_draw_model(gpointer area, GCallback draw, gpointer view, DvViewModel *model)
{
    dv_widget_set_drawing(area, draw, view);
    dv_view_model_watch(model, G_CALLBACK(gtk_widget_queue_draw), area);
}

void dv_canvas_summarise(const DvCanvas *canvas, char *summary)
{
    g_string_assign(canvas->words, summary);
    g_free(summary);
}

static GtkWidget *find(GtkWidget *within, const char *name, bool on_screen)
{
    if (on_screen && !gtk_widget_get_visible(within))
        return NULL;
    GtkWidget *found = g_str_equal(gtk_widget_get_name(within), name) ? within : NULL;
    for (GtkWidget *child = gtk_widget_get_first_child(within); child && !found;
         child = gtk_widget_get_next_sibling(child))
        found = find(child, name, on_screen);
    return found;
}

GtkWidget *dv_widget_find(GtkWidget *within, const char *name)
{
    GtkWidget *shown = find(within, name, true);
    return shown ? shown : find(within, name, false);
}

void dv_widget_ignore_wheel(GtkWidget *control)
{
    g_autoptr(GListModel) controllers = gtk_widget_observe_controllers(control);
    for (guint i = 0; i < g_list_model_get_n_items(controllers); i++) {
        g_autoptr(GtkEventController) controller = g_list_model_get_item(controllers, i);
        if (GTK_IS_EVENT_CONTROLLER_SCROLL(controller))
            gtk_event_controller_set_propagation_phase(controller, GTK_PHASE_NONE);
    }
}

void dv_widget_listen(GtkWidget *widget, gpointer controller, ...)
{
    va_list pairs;
    va_start(pairs, controller);
    for (const char *signal = va_arg(pairs, const char *); signal; signal = va_arg(pairs, const char *))
        g_signal_connect_swapped(controller, signal, va_arg(pairs, GCallback), widget);
    va_end(pairs);
    gtk_widget_add_controller(widget, controller);
}

void dv_widget_unparent_children(GtkWidget *widget)
{
    while (gtk_widget_get_first_child(widget))
        gtk_widget_unparent(gtk_widget_get_first_child(widget));
}

int dv_widget_measure_least(GtkWidget *widget, GtkOrientation orientation)
{
    int least = 0;
    gtk_widget_measure(widget, orientation, -1, &least, NULL, NULL, NULL);
    return least;
}

void dv_widget_place(GtkWidget *child, int x, int y, int width, int height)
{
    GtkAllocation place = {x, y, MAX(width, dv_widget_measure_least(child, GTK_ORIENTATION_HORIZONTAL)), 0};
    gtk_widget_measure(child, GTK_ORIENTATION_VERTICAL, place.width, &place.height, NULL, NULL, NULL);
    place.height = MAX(place.height, height);
    if (gtk_widget_get_direction(child) == GTK_TEXT_DIR_RTL)
        place.x = gtk_widget_get_width(gtk_widget_get_parent(child)) - x - place.width;
    gtk_widget_size_allocate(child, &place, -1);
}

void dv_label_print(GtkLabel *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_str_equal(text, gtk_label_get_text(label)))
        gtk_label_set_text(label, text);
}

void dv_headline_print(GtkLabel *label, const char *text)
{
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(GTK_WIDGET(label), text);
    const int room = gtk_widget_get_width(GTK_WIDGET(label));
    int width = 0;
    pango_layout_get_pixel_size(layout, &width, NULL);

    /* In twentieths, so that it seldom changes. */
    const int twentieths = room > 0 && width > room ? MAX(19 * room / width, 12) : 20;
    if (twentieths != GPOINTER_TO_INT(g_object_get_data(G_OBJECT(label), "dv-twentieths"))) {
        g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
        pango_attr_list_insert(attributes, pango_attr_scale_new(twentieths / 20.0));
        gtk_label_set_attributes(label, attributes);
        g_object_set_data(G_OBJECT(label), "dv-twentieths", GINT_TO_POINTER(twentieths));
    }
    dv_label_print(label, "%s", text);
}

void dv_label_show(GtkLabel *label, const char *text)
{
    dv_label_print(label, "%s", text ? text : "");
    gtk_widget_set_visible(GTK_WIDGET(label), text && *text);
}

static void on_mapping(GtkWidget *page, DvViewModel *model)
{
    dv_view_model_set_active(model, gtk_widget_get_mapped(page));
}

void dv_widget_activate_model(GtkWidget *page, DvViewModel *model)
{
    g_signal_connect_object(page, "map", G_CALLBACK(on_mapping), model, G_CONNECT_AFTER);
    g_signal_connect_object(page, "unmap", G_CALLBACK(on_mapping), model, G_CONNECT_AFTER);
}

void dv_widgets_bind_job(DvViewModel *model, GtkProgressBar *bar, GtkWidget *stop, GtkWidget *start)
{
    g_object_bind_property(model, "progress", bar, "fraction", G_BINDING_SYNC_CREATE);
    g_object_bind_property(model, "busy", stop, "visible", G_BINDING_SYNC_CREATE);
    g_object_bind_property(model, "busy", start, "visible", G_BINDING_SYNC_CREATE | G_BINDING_INVERT_BOOLEAN);
}

GListModel *dv_list_translate(const char *const *names)
{
    GtkStringList *list = gtk_string_list_new(NULL);
    for (int i = 0; names[i]; i++)
        gtk_string_list_append(list, _(names[i]));
    return G_LIST_MODEL(list);
}

void dv_drop_down_set_names(GtkDropDown *drop_down, const char *const *first, const char *const *names,
                            int count)
{
    g_autoptr(GtkStringList) list = gtk_string_list_new(first);
    for (int i = 0; i < count; i++)
        gtk_string_list_append(list, names[i]);
    gtk_drop_down_set_model(drop_down, G_LIST_MODEL(list));
}

void dv_drop_down_list_names(GtkDropDown *drop_down, const DvSetting *setting, const DvSuite *suite)
{
    const bool models = setting->counts == DV_COUNTS_MODELS;
    const char *names[DV_MAX_MODELS];
    for (int k = 0; k < suite->n_models; k++)
        names[k] = suite->models[k].name;
    dv_drop_down_shorten(drop_down);
    dv_drop_down_set_names(
        drop_down, (const char *const[]){setting->unset ? _(setting->unset_label) : NULL, NULL},
        models ? names : (const char *const *)suite->classes, models ? suite->n_models : suite->n_classes);
}

static void set_up_name(GtkSignalListItemFactory *factory, GtkListItem *item, gpointer letters)
{
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0F, "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                                    "max-width-chars", GPOINTER_TO_INT(letters), NULL);
    GtkExpression *name = gtk_property_expression_new(
        GTK_TYPE_STRING_OBJECT, gtk_property_expression_new(GTK_TYPE_LIST_ITEM, NULL, "item"), "string");
    gtk_expression_bind(name, label, "label", item);
    gtk_list_item_set_child(item, label);
}

GtkListItemFactory *dv_list_make_name_factory(int letters)
{
    GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
    g_signal_connect(factory, "setup", G_CALLBACK(set_up_name), GINT_TO_POINTER(letters));
    return factory;
}

void dv_drop_down_shorten(GtkDropDown *drop_down)
{
    g_autoptr(GtkExpression) text = gtk_property_expression_new(GTK_TYPE_STRING_OBJECT, NULL, "string");
    g_autoptr(GtkListItemFactory) factory = dv_list_make_name_factory(14);
    gtk_drop_down_set_expression(drop_down, text); /* For its search */
    gtk_drop_down_set_list_factory(drop_down, gtk_drop_down_get_factory(drop_down));
    gtk_drop_down_set_factory(drop_down, factory);
}

void dv_menu_append(GMenu *menu, const char *label, const char *action, const char *target)
{
    dv_menu_append_variant(menu, label, action, g_variant_new_string(target));
}

void dv_menu_append_variant(GMenu *menu, const char *label, const char *action, GVariant *target)
{
    g_autoptr(GString) plain = g_string_new(label);
    g_string_replace(plain, "_", "__", 0);
    g_autoptr(GMenuItem) item = g_menu_item_new(plain->str, NULL);
    g_menu_item_set_action_and_target_value(item, action, target);
    g_menu_append_item(menu, item);
}

/* An entry holds its Watch under this key, and what was last printed under the next. */
#define WATCH "dv-watch"
#define PRINTED "dv-printed"

typedef struct {
    void (*typed)(gpointer view);
    gpointer view;
} Watch;

static void on_entry_done(GObject *entry)
{
    const Watch *watch = g_object_get_data(entry, WATCH);
    const char *printed = g_object_get_data(entry, PRINTED);
    if (!g_str_equal(gtk_editable_get_text(GTK_EDITABLE(entry)), printed ? printed : ""))
        watch->typed(watch->view);
}

void dv_entry_watch(GtkEntry *entry, GCallback typed, gpointer view)
{
    const Watch watch = {(void (*)(gpointer))typed, view};
    g_object_set_data_full(G_OBJECT(entry), WATCH, g_memdup2(&watch, sizeof watch), g_free);
    g_signal_connect(entry, "activate", G_CALLBACK(on_entry_done), NULL);
    dv_widget_listen(GTK_WIDGET(entry), gtk_event_controller_focus_new(), "leave", G_CALLBACK(on_entry_done),
                     NULL);
}

void dv_entry_print(GtkEntry *entry, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_object_set_data_full(G_OBJECT(entry), PRINTED, text, g_free);
    gtk_editable_set_text(GTK_EDITABLE(entry), text);
}

void dv_entry_print_number(GtkEntry *entry, const char *number)
{
    g_autofree char *text = dv_text_localise(number);
    dv_entry_print(entry, "%s", text);
}

char *dv_entry_dup_number(GtkEntry *entry)
{
    return g_strstrip(g_strdelimit(g_strdup(gtk_editable_get_text(GTK_EDITABLE(entry))), ",", '.'));
}

bool dv_key_is_taken(GtkWidget *focus, GdkModifierType modifiers)
{
    return (focus && (GTK_IS_EDITABLE(focus) || gtk_widget_get_ancestor(focus, GTK_TYPE_POPOVER))) ||
           (modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK | GDK_SUPER_MASK));
}

bool dv_key_get_arrow(guint key, int *dx, int *dy)
{
    *dx = (key == GDK_KEY_Right) - (key == GDK_KEY_Left);
    *dy = (key == GDK_KEY_Down) - (key == GDK_KEY_Up);
    return *dx != 0 || *dy != 0;
}

/* A widget holds its heatmap's layout under this key, and the size that it is for under the next. */
#define HEAT_LAYOUT "dv-heat-layout"
#define HEAT_SIZE "dv-heat-size"

const DvHeatLayout *dv_widget_get_heat_layout(GtkWidget *widget, const DvSuite *suite, double margin)
{
    GObject *object = G_OBJECT(widget);
    const DvBox box = dv_box_inset(dv_widget_get_box(widget), margin);
    g_autofree char *size = g_strdup_printf("%g %g %g", box.width, box.height, dv_widget_get_em(widget));
    if (g_strcmp0(size, g_object_get_data(object, HEAT_SIZE)) != 0) {
        g_object_set_data_full(object, HEAT_SIZE, g_steal_pointer(&size), g_free);
        g_object_set_data_full(object, HEAT_LAYOUT, dv_heat_layout_new(suite, box, dv_widget_get_em(widget)),
                               (GDestroyNotify)dv_heat_layout_free);
    }
    return g_object_get_data(object, HEAT_LAYOUT);
}

/* Left and right run through all the suite's neurons in order. */
static DvNeuronId step_along(const DvSuite *suite, DvNeuronId id, int direction)
{
    const int neuron =
        CLAMP(suite->models[id.model].first_neuron + id.neuron + direction, 0, suite->n_neurons - 1);
    int model = 0;
    while (neuron >= suite->models[model].first_neuron + suite->models[model].layers->n_neurons)
        model++;
    return (DvNeuronId){model, neuron - suite->models[model].first_neuron};
}

bool dv_heat_layout_choose_by_key(DvSetupModel *model, const DvHeatLayout *layout, guint key)
{
    const DvSetup *setup = dv_setup_model_get(model);
    int dx = 0;
    int dy = 0;
    if (setup->chosen.model < 0 || !dv_key_get_arrow(key, &dx, &dy))
        return false;
    dv_setup_model_choose(model, dx != 0 ? step_along(setup->suite, setup->chosen, dx)
                                         : dv_heat_layout_step_row(layout, setup->chosen, dy));
    return true;
}
