#include "app/application.h"

#include <stdio.h>

#include "app/about.h"
#include "app/documents.h"
#include "app/main-window.h"
#include "app/preferences.h"
#include "app/toasts.h"
#include "app/widgets.h"
#include "base/file.h"
#include "base/install.h"
#include "base/manual.h"
#include "base/text.h"
#include "config.h"
#include "resources.h"

/* The application holds its GSettings under this key. */
#define PREFERENCES "dv-preferences"

#define ARGUMENTS N_("[SUITE | RUN_FOLDER | EXPLORATION | LESSON | SCENE]")

static const GOptionEntry options[] = {
    {"seeds", 0, 0, G_OPTION_ARG_FILENAME, NULL,
     N_("An image, a CSV, IDX, npy or CIFAR file, or a folder, in place of the suite's seeds."), N_("PATH")},
    {"version", 0, 0, G_OPTION_ARG_NONE, NULL, N_("Print the version."), NULL},
    {"manual", 0, 0, G_OPTION_ARG_STRING, NULL, N_("Print the man page, or the completion for a shell."),
     "man|bash|zsh|fish"},
    {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, NULL, NULL, ARGUMENTS},
    G_OPTION_ENTRY_NULL,
};

static GSettings *get_preferences(gpointer application)
{
    return g_object_get_data(application, PREFERENCES);
}

static void on_about(GSimpleAction *action, GVariant *parameter, gpointer application)
{
    dv_about_show(gtk_application_get_active_window(application));
}

static void on_help(GSimpleAction *action, GVariant *parameter, gpointer application)
{
    g_autofree char *data = dv_install_dup_data_dir();
    g_autofree char *page = g_build_filename(data, "docs", "first-steps.md", NULL);
    if (gtk_application_get_active_window(application))
        dv_shell_launch(gtk_application_get_active_window(application), page);
}

static void on_preferences(GSimpleAction *action, GVariant *parameter, gpointer application)
{
    dv_preferences_show(get_preferences(application), gtk_application_get_active_window(application));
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
        {.name = "help", .activate = on_help},
        {.name = "preferences", .activate = on_preferences},
        {.name = "shortcuts", .activate = on_shortcuts},
        {.name = "quit", .activate = on_quit},
    };
    static const char *const accelerators[][3] = {
        {"win.new-suite", "<Control>n"},
        {"win.open", "<Control>o"},
        {"win.export", "<Control>e"},
        {"win.export-figure", "<Control><Shift>e"},
        {"app.shortcuts", "<Control>question"},
        {"win.save", "<Control>s"},
        {"win.page::scenes", "<Alt>0"},
        {"win.page::explore", "<Alt>1"},
        {"win.page::tune", "<Alt>2"},
        {"win.page::findings", "<Alt>3"},
        {"win.page::coverage", "<Alt>4"},
        {"win.page::improve", "<Alt>5"},
        {"win.page::compare", "<Alt>6"},
        {"app.quit", "<Control>q"},
        {"window.close", "<Control>w"},
        {"win.present", "F11"},
        {"win.tour", "F1"},
        {"app.preferences", "<Control>comma"},
    };
    g_autoptr(GPropertyAction) style =
        g_property_action_new("color-scheme", adw_style_manager_get_default(), "color-scheme");
    g_settings_bind(get_preferences(application), "color-scheme", adw_style_manager_get_default(),
                    "color-scheme", G_SETTINGS_BIND_DEFAULT);
    g_action_map_add_action(G_ACTION_MAP(application), G_ACTION(style));
    g_action_map_add_action_entries(G_ACTION_MAP(application), entries, G_N_ELEMENTS(entries), application);
    for (gsize i = 0; i < G_N_ELEMENTS(accelerators); i++)
        gtk_application_set_accels_for_action(application, accelerators[i][0], &accelerators[i][1]);
    dv_toasts_take_warnings();
}

/* Either may be NULL. A window that is open keeps its suite unless another is named. */
static void show(GtkApplication *application, const char *suite, const char *seeds)
{
    GtkWindow *window = gtk_application_get_active_window(application);
    const bool is_first = !window;
    if (is_first) {
        window = dv_main_window_new(application);
        dv_preferences_attach(get_preferences(application), window);
    }
    if (suite || (seeds && !is_first))
        dv_documents_open(window, suite ? suite : "digits", seeds);
    else if (is_first)
        dv_preferences_reopen(get_preferences(application), window, seeds);
    gtk_window_present(window);
}

static void on_activate(GtkApplication *application)
{
    show(application, NULL, NULL);
}

/* A second instance hands over its command line, whose paths start from its own folder. */
static int on_command_line(GtkApplication *application, GApplicationCommandLine *line)
{
    GVariantDict *given = g_application_command_line_get_options_dict(line);
    const char *folder = g_application_command_line_get_cwd(line);
    g_autofree const char **names = NULL;
    const char *seeds = NULL;
    g_variant_dict_lookup(given, G_OPTION_REMAINING, "^a&ay", &names);
    g_variant_dict_lookup(given, "seeds", "^&ay", &seeds);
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

static int print_manual(const char *name)
{
    const int format = dv_text_index(dv_manual_format_names, name);
    g_autofree char *list = dv_text_join(dv_manual_format_names);
    if (format < 0) {
        g_printerr(_("“%s” cannot be “%s”. Choose from: %s."), "--manual", name, list);
        g_printerr("\n");
        return 2;
    }
    g_autoptr(DvManual) manual =
        dv_manual_new("diverge", _(ARGUMENTS), _("Find inputs on which neural networks disagree"));
    dv_manual_add_options(manual, options, false);
    manual->words = dv_suite_list_bundled();
    g_autofree char *text = dv_manual_write(manual, format);
    return fputs(text, stdout) < 0;
}

static int on_local_options(GApplication *application, GVariantDict *given)
{
    const char *format = NULL;
    if (g_variant_dict_lookup(given, "manual", "&s", &format))
        return print_manual(format);
    if (!g_variant_dict_contains(given, "version"))
        return -1;
    g_print("Diverge %s\n", DV_VERSION);
    return 0;
}

GtkApplication *dv_application_new(GError **error)
{
    GSettings *preferences = dv_preferences_open(error);
    if (!preferences)
        return NULL;
    GOptionEntry translated[G_N_ELEMENTS(options)];
    for (gsize i = 0; i < G_N_ELEMENTS(options); i++) {
        translated[i] = options[i];
        translated[i].description = options[i].description ? _(options[i].description) : NULL;
        translated[i].arg_description = options[i].arg_description ? _(options[i].arg_description) : NULL;
    }
    dv_get_resource(); /* Naming it is what links the resources in from their static library. */
    AdwApplication *application = adw_application_new(DV_APPLICATION_ID, G_APPLICATION_HANDLES_COMMAND_LINE);
    g_object_set_data_full(G_OBJECT(application), PREFERENCES, preferences, g_object_unref);
    g_application_add_main_option_entries(G_APPLICATION(application), translated);
    g_signal_connect(application, "handle-local-options", G_CALLBACK(on_local_options), NULL);
    g_signal_connect(application, "startup", G_CALLBACK(on_startup), NULL);
    g_signal_connect(application, "activate", G_CALLBACK(on_activate), NULL);
    g_signal_connect(application, "command-line", G_CALLBACK(on_command_line), NULL);
    return GTK_APPLICATION(application);
}
