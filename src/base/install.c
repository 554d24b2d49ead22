#include "base/install.h"

#include <locale.h>

#include "base/file.h"
#include "config.h"

static char *dup_program_dir(void)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    return program ? g_path_get_dirname(program) : g_strdup(DV_BINDIR);
}

char *dv_install_dup_data_dir(void)
{
    const char *chosen = g_getenv("DIVERGE_DATA_DIR");
    if (chosen && *chosen)
        return g_strdup(chosen);

    /* A build folder has a link to the suites beside the programs. */
    g_autofree char *program_dir = dup_program_dir();
    g_autofree char *beside = g_build_filename(program_dir, "models", "digits", "suite.json", NULL);
    if (g_file_test(beside, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&program_dir);
    return dv_path_resolve(program_dir, DV_BINDIR_TO_DATADIR);
}

/* A build folder has it beside the programs, under the name `built`. */
static char *find(const char *built, const char *installed)
{
    g_autofree char *program_dir = dup_program_dir();
    g_autofree char *beside = g_build_filename(program_dir, built, NULL);
    return g_file_test(beside, G_FILE_TEST_EXISTS) ? g_steal_pointer(&beside)
                                                   : dv_path_resolve(program_dir, installed);
}

char *dv_install_dup_plugin(const char *name)
{
    g_autofree char *installed = g_build_filename(DV_BINDIR_TO_PLUGINDIR, name, NULL);
    return find(name, installed);
}

char *dv_install_dup_schema_dir(void)
{
    g_autofree char *file = find("resources/gschemas.compiled", DV_BINDIR_TO_DATADIR "/gschemas.compiled");
    return g_path_get_dirname(file);
}

void dv_install_init_locale(void)
{
    g_autofree char *locale_dir = find("po", DV_BINDIR_TO_LOCALEDIR);

    /* Where no locale is set, as under cron or sudo, messages still hold λ and quotation marks. */
    setlocale(LC_ALL, "");
    if (g_str_equal(setlocale(LC_CTYPE, NULL), "C"))
        setlocale(LC_CTYPE, "C.UTF-8");
    bindtextdomain(GETTEXT_PACKAGE, locale_dir);
    bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
    textdomain(GETTEXT_PACKAGE);
}
