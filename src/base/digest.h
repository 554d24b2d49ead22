/* SHA-256 of large files. Nettle uses the processor's own instructions for it, and GLib does not. */
#pragma once

#include <glib.h>

typedef struct sha256_ctx DvDigest;

DvDigest *dv_digest_new(void);
void dv_digest_free(DvDigest *digest);
void dv_digest_add(DvDigest *digest, const guint8 *data, gsize size);
void dv_digest_add_text(DvDigest *digest, const char *text);

/* Of all that has been added, in hexadecimal. */
char *dv_digest_dup_string(const DvDigest *digest);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvDigest, dv_digest_free)
