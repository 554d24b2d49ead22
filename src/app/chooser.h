/* Asks for a file or a folder. */
#pragma once

#include <gtk/gtk.h>

typedef void (*DvChosenFunc)(GtkWindow *window, const char *path);

typedef struct {
    const char *title, *button; /* Translated */
    GtkFileChooserAction action;
    const char *name;   /* To suggest when saving */
    const char *suffix; /* Of the files to list, or NULL for all */
} DvChooser;

/* Calls `chosen` unless the person cancels or the window goes first. */
void dv_chooser_show(GtkWindow *window, DvChooser chooser, DvChosenFunc chosen);
