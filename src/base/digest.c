#include "base/digest.h"

#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <nettle/version.h>

DvDigest *dv_digest_new(void)
{
    DvDigest *digest = g_new(DvDigest, 1);
    sha256_init(digest);
    return digest;
}

void dv_digest_free(DvDigest *digest)
{
    g_free(digest);
}

void dv_digest_add(DvDigest *digest, const guint8 *data, gsize size)
{
    if (size > 0)
        sha256_update(digest, size, data);
}

void dv_digest_add_text(DvDigest *digest, const char *text)
{
    dv_digest_add(digest, (const guint8 *)text, strlen(text));
}

char *dv_digest_dup_string(const DvDigest *digest)
{
    DvDigest copy = *digest;
    guint8 bytes[SHA256_DIGEST_SIZE];
#if NETTLE_VERSION_MAJOR >= 4
    sha256_digest(&copy, bytes);
#else
    sha256_digest(&copy, sizeof bytes, bytes);
#endif
    char *text = g_malloc0(BASE16_ENCODE_LENGTH(sizeof bytes) + 1);
    base16_encode_update(text, sizeof bytes, bytes);
    return text;
}
