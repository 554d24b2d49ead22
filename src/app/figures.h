/* Every drawing in the window as a figure, to save or to copy: by actions, from a menu, and by a right click
 * on a widget whose name is "figure-" and the figure's. */
#pragma once

#include "app/shell.h"

/* `content` is the window's box, which holds the menu of a right click. */
void dv_figures_add(GtkWindow *window, GtkWidget *content);
/* Fills a menu with the figures of a page. */
void dv_figures_list(GMenu *menu, const char *page);
