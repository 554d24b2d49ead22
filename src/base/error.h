/* The errors that a user can cause, and the translation macros that their messages need. */
#pragma once

#include <glib.h>
#include <glib/gi18n.h>
#include <stdbool.h>

#define DV_ERROR (dv_error_quark())

typedef enum {
    DV_ERROR_INPUT,  /* Bad usage or a file that cannot be used: exit status 2. */
    DV_ERROR_FAILED, /* The work could not finish: exit status 1. */
} DvError;

GQuark dv_error_quark(void);

/* Sets a DV_ERROR_INPUT. */
void dv_set_input_error(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same as an expression that is false, so that a check can end in `return dv_refuse(...)`. */
#define dv_refuse(...) (dv_set_input_error(__VA_ARGS__), false)

/* The same for a function that returns a pointer. */
#define dv_refuse_null(...) (dv_set_input_error(__VA_ARGS__), NULL)

/* Sets a DV_ERROR_FAILED, and is false. */
#define dv_fail(error, ...) (g_set_error(error, DV_ERROR, DV_ERROR_FAILED, __VA_ARGS__), false)

/* Puts the place of the trouble in front of the message of an error that is already set, and is false. */
#define dv_refuse_at(error, ...) (g_prefix_error(error, __VA_ARGS__), false)

/* Puts a file's name there, and returns false. */
bool dv_error_name_file(GError **error, const char *path);

/* The same two for a function that returns a pointer. */
#define dv_refuse_null_at(error, ...) (g_prefix_error(error, __VA_ARGS__), NULL)
#define dv_refuse_null_in(error, path) (dv_error_name_file(error, path), NULL)

/* Tells the user that something is not as they may expect, though the work goes on. Each program has a log
 * handler that shows the sentence. */
#define dv_warn(...) g_log(G_LOG_DOMAIN, G_LOG_LEVEL_MESSAGE, __VA_ARGS__)
