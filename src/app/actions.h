/* Each of these gives a window the actions of one page or task. Keys, menus, lessons, tests and D-Bus all
 * reach them. */
#pragma once

#include "app/shell.h"

void dv_explore_actions_add(GtkWindow *window);
void dv_picture_actions_add(GtkWindow *window);
void dv_lens_actions_add(GtkWindow *window);
void dv_history_actions_add(GtkWindow *window);
void dv_inspector_actions_add(GtkWindow *window);
void dv_tune_actions_add(GtkWindow *window);
void dv_network_actions_add(GtkWindow *window);
void dv_findings_actions_add(GtkWindow *window);
void dv_coverage_actions_add(GtkWindow *window);
void dv_improve_actions_add(GtkWindow *window);
void dv_compare_actions_add(GtkWindow *window);
void dv_export_actions_add(GtkWindow *window);

/* The single keys that drive the timeline while `page` is on screen. */
void dv_keys_add(GtkWindow *window, GtkWidget *page);
/* The actions for figures, and the menu of a right click on one, which `content` holds. */
void dv_figures_add(GtkWindow *window, GtkWidget *content);
/* Fills a menu with the figures of a page. */
void dv_figures_list(GMenu *menu, const char *page);
