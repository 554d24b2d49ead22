/* Opening and saving, as actions of the window. Each suite keeps its findings, so only two things would drop
 * unsaved ones, and both ask first: closing the window, and opening the shown suite afresh. */
#pragma once

#include "app/shell.h"

void dv_documents_add(GtkWindow *window);
/* Whether a path looks like a suite, a run's folder or an exploration. */
bool dv_documents_is_one(const char *path);
/* One of those, or a model for the assistant. `seeds` may be NULL, and is for a suite. */
void dv_documents_open(GtkWindow *window, const char *path, const char *seeds);
/* The same, for seeds that have a file of labels. */
void dv_documents_open_with(GtkWindow *window, const char *path, const DvSource *seeds);
