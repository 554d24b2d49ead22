/* What is remembered from one start to the next, and the window that sets it. */
#pragma once

#include <gtk/gtk.h>

/* NULL if the installation lacks its schema. */
GSettings *dv_preferences_open(GError **error);

/* Gives the window its size and preferences, and from then on remembers those, its suite and its settings. */
void dv_preferences_attach(GSettings *preferences, GtkWindow *window);

/* Opens the suite of the last time with its settings, or else the digits. `seeds` may be NULL. */
void dv_preferences_reopen(GSettings *preferences, GtkWindow *window, const char *seeds);

void dv_preferences_show(GSettings *preferences, GtkWindow *parent);
