/* Defining the window's widget types. A view is handed its model, and holds it through dv_view_model_watch().
 */
#pragma once

#include <adwaita.h>

#define DV_UI(name) "/org/diverge/Diverge/ui/" name ".ui"

/* Defines a widget whose template is ui/UI.ui. `clear_func`, which may be NULL, lets go of what it owns. The
 * last three are lists in brackets: the fields that are children of the template, its callbacks, and our own
 * types that it uses, by their prefixes. */
#define DV_DEFINE_VIEW(Name, name, PARENT, ui, clear_func, children, callbacks, types)                       \
    DV_DEFINE_WIDGET(Name, name, PARENT, clear_func, DV_BIND_TEMPLATE(Name, ui, children, callbacks, types), \
                     gtk_widget_init_template(GTK_WIDGET(self));)

/* Defines a drawing area that is a picture to screen readers. */
#define DV_DEFINE_DRAWING(Name, name, clear_func)                                                            \
    DV_DEFINE_WIDGET(Name, name, GTK_TYPE_DRAWING_AREA, clear_func,                                          \
                     gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_IMG); \
                     , )

/* The same for any widget, with statements for its class_init() and its init(). */
#define DV_DEFINE_WIDGET(Name, name, PARENT, clear_func, class_code, instance_code)                          \
    G_DEFINE_FINAL_TYPE(Name, name, PARENT)                                                                  \
    static void name##_dispose(GObject *object)                                                              \
    {                                                                                                        \
        void (*const clear_own)(struct _##Name *) = (clear_func);                                            \
        if (clear_own)                                                                                       \
            clear_own((struct _##Name *)object);                                                             \
        G_OBJECT_CLASS(name##_parent_class)->dispose(object);                                                \
    }                                                                                                        \
    static void name##_class_init(Name##Class *class)                                                        \
    {                                                                                                        \
        G_OBJECT_CLASS(class)->dispose = name##_dispose;                                                     \
        class_code                                                                                           \
    }                                                                                                        \
    static void name##_init(struct _##Name *self)                                                            \
    {                                                                                                        \
        instance_code                                                                                        \
    }

/* For a class_init() whose parameter is `class`. */
#define DV_BIND_TEMPLATE(Name, ui, children, callbacks, types)                                               \
    DV_FOR_EACH(DV_ENSURE_TYPE, Name, DV_SAME types)                                                         \
    gtk_widget_class_set_template_from_resource(GTK_WIDGET_CLASS(class), DV_UI(ui));                         \
    DV_FOR_EACH(DV_BIND_CHILD, Name, DV_SAME children) DV_FOR_EACH(DV_BIND_CALLBACK, Name, DV_SAME callbacks)
#define DV_ENSURE_TYPE(Name, type) g_type_ensure(type##_get_type());
#define DV_BIND_CHILD(Name, field) gtk_widget_class_bind_template_child(GTK_WIDGET_CLASS(class), Name, field);
#define DV_BIND_CALLBACK(Name, func) gtk_widget_class_bind_template_callback(GTK_WIDGET_CLASS(class), func);

/* Applies a macro to each of up to 32 words. Each scan of the result expands one more. */
#define DV_FOR_EACH(macro, Name, ...)                                                                        \
    __VA_OPT__(DV_SCAN(DV_SCAN(DV_SCAN(DV_SCAN(DV_APPLY(macro, Name, __VA_ARGS__))))))
#define DV_SCAN(...) DV_SAME(DV_SAME(DV_SAME(DV_SAME(DV_SAME(DV_SAME(DV_SAME(__VA_ARGS__)))))))
#define DV_SAME(...) __VA_ARGS__
#define DV_APPLY(...) DV_APPLY_FIRST(__VA_ARGS__)
#define DV_APPLY_FIRST(macro, Name, first, ...)                                                              \
    macro(Name, first) __VA_OPT__(DV_APPLY_LATER DV_NO_ARGUMENTS(macro, Name, __VA_ARGS__))
#define DV_APPLY_LATER() DV_APPLY_FIRST
#define DV_NO_ARGUMENTS ()
