/* The main window's actions that open the assistant and drive it. */
#pragma once

#include "app/model/assistant-model.h"
#include "app/shell.h"

typedef void (*DvDropsFunc)(GtkWidget *assistant, GtkWindow *window);

/* `open` gets the window and the file of a suite that has been made. `accept_drops` gets each new assistant.
 */
void dv_assistant_actions_add(GtkWindow *window, DvSavedFunc open, DvDropsFunc accept_drops);
DvAssistantModel *dv_assistant_get_model(GtkWindow *window);
/* Opens the assistant if need be, and gives it a file. */
void dv_assistant_take(GtkWindow *window, const char *path);
bool dv_assistant_is_open(GtkWindow *window);
/* Drops its draft too. Returns TRUE, as a handler of "close-request" does. */
gboolean dv_assistant_close(GtkWindow *window);
