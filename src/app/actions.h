/* Each of these gives a window the actions of one page or task. Keys, menus, lessons, tests and D-Bus all
 * reach them. */
#pragma once

#include "app/shell.h"

void dv_explore_actions_add(GtkWindow *window);
void dv_lens_actions_add(GtkWindow *window);
void dv_tune_actions_add(GtkWindow *window);
void dv_findings_actions_add(GtkWindow *window);
void dv_coverage_actions_add(GtkWindow *window);
void dv_improve_actions_add(GtkWindow *window);
void dv_export_actions_add(GtkWindow *window);
