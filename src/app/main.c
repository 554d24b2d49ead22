/* diverge: the window. */
#include <signal.h>

#include "app/application.h"
#include "base/file.h"
#include "base/install.h"

int main(int argc, char **argv)
{
    dv_file_fill_standard_streams();
    dv_install_init_locale();
    signal(SIGXFSZ, SIG_IGN); /* A limit on file size is then an error that can be reported. */
    g_set_application_name("Diverge");
    g_autoptr(GError) error = NULL;
    g_autoptr(GtkApplication) application = dv_application_new(&error);
    if (!application) {
        g_printerr("diverge: %s\n", error->message);
        return 1;
    }
    return g_application_run(G_APPLICATION(application), argc, argv);
}
