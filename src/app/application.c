#include "app/application.h"

#include "app/documents.h"
#include "base/file.h"
#include "config.h"
#include "resources.h"

static void on_about(GSimpleAction *action, GVariant *parameter, gpointer application)
{
    AdwAboutWindow *about = g_object_new(
        ADW_TYPE_ABOUT_WINDOW, "transient-for", gtk_application_get_active_window(application),
        "destroy-with-parent", TRUE, "application-name", "Diverge", "application-icon", DV_APPLICATION_ID,
        "version", DV_VERSION, "license-type", GTK_LICENSE_MIT_X11, "comments",
        _("Changes an input, step by step, until neural networks that should agree on it no longer do. The "
          "method is "
          "DeepXplore's (Pei, Cao, Yang and Jana, 2017)."),
        NULL);
    adw_about_window_add_legal_section(about, _("MNIST digits"), NULL, GTK_LICENSE_CUSTOM,
                                       "Yann LeCun, Corinna Cortes, Christopher J. C. Burges. CC BY-SA 3.0");
    gtk_window_present(GTK_WINDOW(about));
}

static void on_shortcuts(GSimpleAction *action, GVariant *parameter, gpointer application)
{
    g_autoptr(GtkBuilder) builder = gtk_builder_new_from_resource(DV_UI("shortcuts"));
    GtkWindow *shortcuts = GTK_WINDOW(gtk_builder_get_object(builder, "shortcuts"));
    gtk_window_set_transient_for(shortcuts, gtk_application_get_active_window(application));
    gtk_window_present(shortcuts);
}

static void on_quit(GSimpleAction *action, GVariant *parameter, gpointer application)
{
    GtkWindow *window = gtk_application_get_active_window(application);
    if (window)
        gtk_window_close(window);
}

static void on_startup(GtkApplication *application)
{
    static const GActionEntry entries[] = {
        {.name = "about", .activate = on_about},
        {.name = "shortcuts", .activate = on_shortcuts},
        {.name = "quit", .activate = on_quit},
    };
    static const char *const accelerators[][3] = {
        {"win.new-suite", "<Control>n"},  {"win.open", "<Control>o"},
        {"win.export", "<Control>e"},     {"app.shortcuts", "<Control>question"},
        {"win.save", "<Control>s"},       {"win.page::explore", "<Alt>1"},
        {"win.page::tune", "<Alt>2"},     {"win.page::findings", "<Alt>3"},
        {"win.page::coverage", "<Alt>4"}, {"win.page::improve", "<Alt>5"},
        {"app.quit", "<Control>q"},       {"window.close", "<Control>w"},
    };
    g_autoptr(GPropertyAction) style =
        g_property_action_new("color-scheme", adw_style_manager_get_default(), "color-scheme");
    g_action_map_add_action(G_ACTION_MAP(application), G_ACTION(style));
    g_action_map_add_action_entries(G_ACTION_MAP(application), entries, G_N_ELEMENTS(entries), application);
    for (gsize i = 0; i < G_N_ELEMENTS(accelerators); i++)
        gtk_application_set_accels_for_action(application, accelerators[i][0], &accelerators[i][1]);
}

/* Either may be NULL. A window that is open keeps its suite unless another is named. */
static void show(GtkApplication *application, const char *suite, const char *seeds)
{
    GtkWindow *window = gtk_application_get_active_window(application);
    const bool is_first = !window;
    if (is_first)
        window = GTK_WINDOW(dv_main_window_new(application));
    if (is_first || suite || seeds)
        dv_documents_open(DV_MAIN_WINDOW(window), suite ? suite : "digits", seeds);
    gtk_window_present(window);
}

static void on_activate(GtkApplication *application)
{
    show(application, NULL, NULL);
}

/* A second instance hands over its command line, whose paths start from its own folder. */
static int on_command_line(GtkApplication *application, GApplicationCommandLine *line)
{
    GVariantDict *options = g_application_command_line_get_options_dict(line);
    const char *folder = g_application_command_line_get_cwd(line);
    g_autofree const char **names = NULL;
    const char *seeds = NULL;
    g_variant_dict_lookup(options, G_OPTION_REMAINING, "^a&ay", &names);
    g_variant_dict_lookup(options, "seeds", "^&ay", &seeds);
    if (names && names[0] && names[1]) {
        g_application_command_line_printerr(line, "%s\n",
                                            _("Name one suite, run or exploration. Add --help for more."));
        return 2;
    }

    g_auto(GStrv) bundled = dv_suite_list_bundled();
    const char *name = names ? names[0] : NULL;
    g_autofree char *suite = !name || g_strv_contains((const char *const *)bundled, name)
                                 ? g_strdup(name)
                                 : dv_path_resolve(folder, name);
    g_autofree char *seeds_path = seeds ? dv_path_resolve(folder, seeds) : NULL;
    show(application, suite, seeds_path);
    return 0;
}

static int on_local_options(GApplication *application, GVariantDict *options)
{
    if (!g_variant_dict_contains(options, "version"))
        return -1;
    g_print("Diverge %s\n", DV_VERSION);
    return 0;
}

GtkApplication *dv_application_new(void)
{
    const GOptionEntry options[] = {
        {"seeds", 0, 0, G_OPTION_ARG_FILENAME, NULL,
         _("An image, a folder of images, or an IDX, npy or CIFAR file, in place of the suite's seeds."),
         _("PATH")},
        {"version", 0, 0, G_OPTION_ARG_NONE, NULL, _("Print the version."), NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, NULL, NULL,
         _("[SUITE | RUN_FOLDER | EXPLORATION]")},
        G_OPTION_ENTRY_NULL,
    };
    dv_get_resource(); /* Naming it is what links the resources in from their static library. */
    AdwApplication *application = adw_application_new(DV_APPLICATION_ID, G_APPLICATION_HANDLES_COMMAND_LINE);
    g_application_add_main_option_entries(G_APPLICATION(application), options);
    g_signal_connect(application, "handle-local-options", G_CALLBACK(on_local_options), NULL);
    g_signal_connect(application, "startup", G_CALLBACK(on_startup), NULL);
    g_signal_connect(application, "activate", G_CALLBACK(on_activate), NULL);
    g_signal_connect(application, "command-line", G_CALLBACK(on_command_line), NULL);
    return GTK_APPLICATION(application);
}
