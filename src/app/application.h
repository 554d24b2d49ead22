/* The application: one instance, with one window. */
#pragma once

#include <adwaita.h>

/* NULL if the installation is not whole. */
GtkApplication *dv_application_new(GError **error);
