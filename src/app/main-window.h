/* The main window: its header, its pages, and what stands in for them while no suite is open. */
#pragma once

#include <adwaita.h>
#include <stdbool.h>

G_DECLARE_FINAL_TYPE(DvMainWindow, dv_main_window, DV, MAIN_WINDOW, AdwApplicationWindow)

GtkWindow *dv_main_window_new(GtkApplication *application);
bool dv_main_window_is_touring(DvMainWindow *self);
