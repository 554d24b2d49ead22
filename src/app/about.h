/* The About window, with the credits of papers and data. */
#pragma once

#include <adwaita.h>

void dv_about_show(GtkWindow *parent);
