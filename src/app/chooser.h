/* Asks for a file or a folder. */
#pragma once

#include <gtk/gtk.h>

typedef void (*DvChosenFunc)(GtkWindow *window, const char *path, const char *detail);

typedef struct {
    const char *title, *button; /* Translated */
    GtkFileChooserAction action;
    const char *name;            /* To suggest when saving */
    const char *const *suffixes; /* Of the files to list, or NULL for all */
    const char *detail;          /* To hand on with the path */
    const char *folder;          /* To start in, or NULL */
} DvChooser;

/* Calls `chosen` unless the person cancels or the window goes first. */
void dv_chooser_show(GtkWindow *window, DvChooser chooser, DvChosenFunc chosen);
