/* The choice of which findings to export. */
#pragma once

#include "app/shell.h"

/* Lists those that the window has, the likeliest first, and sets `scopes` to what each row stands for. If
 * there is none, it says so and returns false. */
bool dv_scopes_list(GtkWindow *window, GtkDropDown *drop_down, DvScope scopes[DV_N_SCOPES]);
