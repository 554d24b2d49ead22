#include "runtime/dialogue.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* An answer that comes this soon is waited for even if the work has been cancelled, which spares a restart.
 */
#define PATIENCE_MILLISECONDS 200
/* How long a program has to end by itself once its input is closed. */
#define GRACE_MILLISECONDS 1000

struct DvDialogue {
    GPid child;
    int socket; /* Unlike a pipe, it can be written to without the risk of SIGPIPE */
    double seconds;
    GString *said, *heard;
    gsize sent; /* Of what has been said */
};

static void leave_group(gpointer data)
{
    setpgid(0, 0);
}

DvDialogue *dv_dialogue_start(const char *const *words, double seconds, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        g_set_error_literal(error, DV_ERROR, DV_ERROR_FAILED, g_strerror(errno));
        return NULL;
    }
    g_autoptr(GError) trouble = NULL;
    GPid child = 0;
    g_spawn_async_with_fds(NULL, (char **)words, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
                           leave_group, NULL, &child, ends[1], ends[1], -1, &trouble);
    close(ends[1]);
    if (trouble) {
        close(ends[0]);
        g_set_error(error, DV_ERROR, DV_ERROR_FAILED, _("It cannot be started: %s."), trouble->message);
        return NULL;
    }
    DvDialogue *dialogue = g_new(DvDialogue, 1);
    *dialogue = (DvDialogue){child, ends[0], seconds, g_string_new(NULL), .heard = g_string_new(NULL)};
    return dialogue;
}

void dv_dialogue_free(DvDialogue *dialogue)
{
    shutdown(dialogue->socket, SHUT_WR);
    poll(&(struct pollfd){.fd = dialogue->socket}, 1, GRACE_MILLISECONDS);
    kill(-dialogue->child, SIGKILL);
    waitpid(dialogue->child, NULL, 0);
    close(dialogue->socket);
    g_string_free(dialogue->said, TRUE);
    g_string_free(dialogue->heard, TRUE);
    g_free(dialogue);
}

void dv_dialogue_say(DvDialogue *dialogue, const char *bytes, gsize size)
{
    g_string_erase(dialogue->said, 0, (gssize)dialogue->sent);
    g_string_append_len(dialogue->said, bytes, (gssize)size);
    dialogue->sent = 0;
}

/* Sends and takes what it can without waiting. False once the program has closed its end. */
static bool exchange(DvDialogue *self)
{
    char piece[1 << 14];
    const ssize_t sent = send(self->socket, self->said->str + self->sent, self->said->len - self->sent,
                              MSG_DONTWAIT | MSG_NOSIGNAL);
    self->sent += MAX(sent, 0);
    const ssize_t taken = recv(self->socket, piece, sizeof piece, MSG_DONTWAIT);
    if (taken > 0)
        g_string_append_len(self->heard, piece, taken);
    return taken > 0 || (taken < 0 && (errno == EAGAIN || errno == EINTR));
}

static bool wait_for_line(DvDialogue *self, gsize longest, GCancellable *cancellable, GError **error)
{
    g_autoptr(GTimer) timer = g_timer_new();
    while (!memchr(self->heard->str, '\n', self->heard->len)) {
        const double waited = g_timer_elapsed(timer, NULL);
        if (self->heard->len > longest)
            return dv_fail(error, _("Its answer is too long for one line."));
        if (waited > self->seconds)
            return dv_fail(error,
                           _("It has not answered for %g s. If it needs longer, give --runtime-timeout."),
                           self->seconds);
        if (1000 * waited > PATIENCE_MILLISECONDS && g_cancellable_set_error_if_cancelled(cancellable, error))
            return false;
        poll(&(struct pollfd){self->socket,
                              .events = (short)(POLLIN | (self->sent < self->said->len ? POLLOUT : 0))},
             1, PATIENCE_MILLISECONDS);
        if (!exchange(self))
            return dv_fail(error, _("It ended without an answer."));
    }
    return true;
}

char *dv_dialogue_hear(DvDialogue *dialogue, gsize longest, GCancellable *cancellable, GError **error)
{
    if (!wait_for_line(dialogue, longest, cancellable, error))
        return NULL;
    GString *heard = dialogue->heard;
    const gssize length = (const char *)memchr(heard->str, '\n', heard->len) - heard->str;
    char *line = g_utf8_make_valid(heard->str, length);
    g_string_erase(heard, 0, length + 1);
    return line;
}

bool dv_dialogue_is_out_of_step(DvDialogue *dialogue)
{
    const bool has_answered_early = dialogue->sent < dialogue->said->len;
    exchange(dialogue);
    return has_answered_early || dialogue->heard->len > 0;
}
