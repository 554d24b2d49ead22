#include "app/widgets.h"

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
    const DvCanvas canvas =
        dv_canvas_begin(cr, pango_font_description_get_family(get_font(widget)), dv_widget_get_em(widget),
                        adw_style_manager_get_dark(adw_style_manager_get_default()));
    pango_cairo_context_set_font_options(
        pango_layout_get_context(canvas.layout),
        pango_cairo_context_get_font_options(gtk_widget_get_pango_context(widget)));
    return canvas;
}

DvBox dv_widget_get_box(GtkWidget *widget)
{
    return (DvBox){0, 0, gtk_widget_get_width(widget), gtk_widget_get_height(widget)};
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

GListModel *dv_list_translate(const char *const *names)
{
    GtkStringList *list = gtk_string_list_new(NULL);
    for (int i = 0; names[i]; i++)
        gtk_string_list_append(list, _(names[i]));
    return G_LIST_MODEL(list);
}
