/* Shows the models' notices and the engine's warnings. A notice takes the place of the last. Warnings wait
 * their turn, and each is shown once, until something else is opened. */
#pragma once

#include <adwaita.h>

/* From now on, what any thread gives to dv_warn() goes to the application's active window. */
void dv_toasts_take_warnings(void);
void dv_toasts_attach(GtkWindow *window, AdwToastOverlay *overlay);
/* For a dialog that covers the window: while that is on screen, warnings are added to its label instead. */
void dv_toasts_divert(GtkWindow *window, GtkLabel *label);
