/* A conversation with another program, over its standard input and output. No call waits for longer than the
 * limit. */
#pragma once

#include <gio/gio.h>

#include "base/error.h"

typedef struct DvDialogue DvDialogue;

/* The program gets a process group of its own, which ends with the dialogue. */
DvDialogue *dv_dialogue_start(const char *const *words, double seconds, GError **error);
void dv_dialogue_free(DvDialogue *dialogue);

/* Queues bytes, which go out while the next lines are awaited. */
void dv_dialogue_say(DvDialogue *dialogue, const char *bytes, gsize size);
/* The next line, of at most `longest` bytes and without its end. Free it. After a failure, the dialogue is of
 * no more use. */
char *dv_dialogue_hear(DvDialogue *dialogue, gsize longest, GCancellable *cancellable, GError **error);
/* Whether the program has said anything that has not been heard, or has answered before it had read all. */
bool dv_dialogue_is_out_of_step(DvDialogue *dialogue);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvDialogue, dv_dialogue_free)
