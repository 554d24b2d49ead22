/* The dialog for a paper's figures. */
#include "app/harness.h"
#include "support/runs.h"

static void test_preview(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    dv_test_set_speed(on, 0);
    dv_test_act(on, "export-figure");
    g_assert_cmpstr(dv_test_get_notice(on), !=, "");
    for (const char *const *action = DV_NAMES("play", "next-seed", "play", "export-figure"); *action;
         action++)
        dv_test_act(on, *action);
    g_autoptr(GtkWidget) dialog = g_list_model_get_item(gtk_window_get_toplevels(), 1);
    GtkPicture *preview = GTK_PICTURE(dv_test_find(dialog, "paper-preview"));
    double last = 0;
    for (guint subject = 0; subject < 3; subject++) {
        gtk_drop_down_set_selected(GTK_DROP_DOWN(dv_test_find(dialog, "paper-subject")), subject);
        dv_test_settle(on);
        const double ratio = gdk_paintable_get_intrinsic_aspect_ratio(gtk_picture_get_paintable(preview));
        g_assert_cmpfloat(ratio, !=, last);
        last = ratio;
    }

    GtkEditable *width = GTK_EDITABLE(dv_test_find(dialog, "paper-width"));
    gtk_editable_set_text(width, "wide");
    dv_test_assert_contains(gtk_label_get_text(GTK_LABEL(dv_test_find(dialog, "paper-message"))),
                            "cannot be “wide”");
    g_assert_false(gtk_widget_is_sensitive(dv_test_find(dialog, "save-paper-figure")));
    gtk_editable_set_text(width, "85mm");
    g_signal_emit_by_name(dv_test_find(dialog, "copy-paper-figure"), "clicked");
    dv_test_settle(on);
    g_assert_true(gdk_content_formats_contain_gtype(
        gdk_clipboard_get_formats(gtk_widget_get_clipboard(GTK_WIDGET(on.window))), GDK_TYPE_TEXTURE));
}

/* The desktop's program for CSV files is made to be one that copies the file. */
static void test_opening(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    g_autofree char *folder = g_build_filename(g_get_user_data_dir(), "applications", NULL);
    g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
    g_autoptr(GAppInfo) viewer = g_app_info_create_from_commandline(
        dv_test_format("cp -t '%s'", dv_test_path("opened/")), "Viewer", G_APP_INFO_CREATE_NONE, NULL);
    g_assert_true(g_app_info_set_as_default_for_type(viewer, "text/csv", NULL));
    dv_test_set_speed(on, 0);
    dv_test_act(on, "play");
    dv_test_act(on, dv_test_format("export-as(('explored', 'csv', '%s'))", dv_test_path("found.csv")));
    g_signal_emit_by_name(dv_test_find(dv_test_find(GTK_WIDGET(on.window), "AdwToastWidget"), "GtkButton"),
                          "clicked");
    DV_TEST_UNTIL(dv_test_exists("opened/found.csv"));
}

int main(int argc, char **argv)
{
    dv_test_init_window(&argc, &argv);
    g_test_add_func("/figures/the-preview-follows-the-choices-and-a-bad-width-is-named", test_preview);
    g_test_add_func("/figures/an-export-s-toast-opens-the-result", test_opening);
    return g_test_run();
}
