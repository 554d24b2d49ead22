/* What is dropped on the window or pasted into it. Models go to the assistant, with all that came with them;
 * an image or a folder becomes the seeds; anything else is opened. */
#pragma once

#include "app/shell.h"

/* Adds the actions "drop" (paths) and "paste". */
void dv_intake_add(GtkWindow *window);
void dv_intake_accept_drops(GtkWidget *widget, GtkWindow *window);
