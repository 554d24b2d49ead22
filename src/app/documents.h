/* Opening and saving, as actions of the window. Whatever would drop Explore's unsaved findings asks first. */
#pragma once

#include "app/main-window.h"

void dv_documents_add(DvMainWindow *window);
/* Whether a path looks like a suite, a run's folder or an exploration. */
bool dv_documents_is_one(const char *path);
/* One of those, or a model for the assistant. `seeds` may be NULL, and is for a suite. */
void dv_documents_open(DvMainWindow *self, const char *path, const char *seeds);

/* As dv_documents_open(), for seeds that have a file of labels. */
void dv_documents_open_with(DvMainWindow *self, const char *path, const DvSource *seeds);
