/* libFuzzer's way in. DIVERGE_READER names one of readers.c's. */
#include "base/file.h"
#include "fuzz/readers.h"

int LLVMFuzzerInitialize(const int *argc, char ***argv);     // NOLINT(readability-identifier-naming)
int LLVMFuzzerTestOneInput(const guint8 *data, size_t size); // NOLINT(readability-identifier-naming)

static const DvReader *reader = dv_readers;
static char *folder;

static void remove_folder(void)
{
    dv_file_remove_tree(folder);
}

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    while (reader->name && g_strcmp0(reader->name, g_getenv("DIVERGE_READER")) != 0)
        reader++;
    if (!reader->name)
        g_error("Set DIVERGE_READER to a name from tests/fuzz/readers.c");
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    folder = dv_readers_make_folder();
    return atexit(remove_folder);
}

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    g_autoptr(GError) error = NULL;
    if (reader->read(bytes, folder, &error) == (error != NULL))
        g_error("A reader must fail with a message, or succeed without one");
    return 0;
}
