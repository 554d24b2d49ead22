/* The single keys that drive the timeline. They are no accelerators, since entries and sliders need them too.
 */
#pragma once

#include "app/shell.h"

/* The keys activate the window's actions while `page` is on screen. */
void dv_keys_add(GtkWindow *window, GtkWidget *page);
