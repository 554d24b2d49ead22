/* Drives the real window. Run these programs through with-display. */
#pragma once

#include "app/shell.h"
#include "app/widgets.h"
#include "support/support.h"

typedef struct {
    GtkWindow *window;
    DvWorkspaceList *list;
} DvTestWindow;

/* What the workspace that is shown holds. */
const DvWorkspaceParts *dv_test_parts(DvTestWindow on);
const DvSetup *dv_test_setup(DvTestWindow on);
const DvTimeline *dv_test_timeline(DvTestWindow on);
const DvFrame *dv_test_shown(DvTestWindow on);
const DvOutcomes *dv_test_outcomes(DvTestWindow on);
const DvReview *dv_test_review(DvTestWindow on);
gpointer dv_test_lens(DvTestWindow on, const DvLensKind *kind);
bool dv_test_is_opening(DvTestWindow on);
/* Steps a second, or 0 for as fast as they come. */
void dv_test_set_speed(DvTestWindow on, double speed);

/* Starts the application as well. */
void dv_test_init_window(int *argc, char ***argv);

/* Shows a window that is opening `suite`. When the test ends it is closed, and must then be freed whole. */
DvTestWindow dv_test_window_start(const char *suite);

/* The same, once the suite has opened or failed to. */
DvTestWindow dv_test_window_open(const char *suite);

/* Takes up a window that the application has made. */
DvTestWindow dv_test_window_watch(GtkWindow *window);

/* Closes it before the test ends, and waits until its jobs have ended and all its models are freed. */
void dv_test_window_close(DvTestWindow on);

/* Runs the main loop until a condition holds. One that never does is left to the test's time limit. */
#define DV_TEST_UNTIL(condition)                                                                             \
    while (!(condition))                                                                                     \
    dv_test_turn()
void dv_test_turn(void);

/* Waits for the next frame. */
void dv_test_draw(DvTestWindow on);

/* Waits until the models have nothing left to do, and that has been drawn. */
void dv_test_settle(DvTestWindow on);

/* Activates a window's action, written as "play" or "lambda1(2.5)". The second then settles. */
void dv_test_send(DvTestWindow on, const char *action);
void dv_test_act(DvTestWindow on, const char *action);

/* An action's state, as text. */
const char *dv_test_get(DvTestWindow on, const char *action);

/* The first widget with this name or of this type's name, which must exist. */
GtkWidget *dv_test_find(GtkWidget *within, const char *name);
const char *dv_test_get_text(DvTestWindow on, const char *label_name);

/* The latest message for a toast, or "". */
const char *dv_test_get_notice(DvTestWindow on);

/* Presses a button of the dialog with this name, which must be open. */
void dv_test_answer(const char *dialog, const char *label);

/* Sends real input through xdotool, and waits until the window has had it. */
void dv_test_xdotool(DvTestWindow on, const char *arguments);

/* Moves the pointer to a point of a widget. */
void dv_test_point(DvTestWindow on, GtkWidget *widget, double x, double y);
/* Drags with the primary button from such a point. */
void dv_test_drag(DvTestWindow on, GtkWidget *widget, double x, double y, double dx, double dy);

/* Opens `digits` in a window that gets the keys. */
DvTestWindow dv_test_window_focus_digits(void);
