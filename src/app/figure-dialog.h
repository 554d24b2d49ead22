/* The dialog that makes a figure for a paper, with a preview. */
#pragma once

#include <adwaita.h>

G_DECLARE_FINAL_TYPE(DvFigureDialog, dv_figure_dialog, DV, FIGURE_DIALOG, AdwWindow)

/* Without findings, it gives a notice instead. */
void dv_figure_dialog_show(GtkWindow *window);
