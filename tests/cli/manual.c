#include "support/runs.h"

static void write_out(const char *format)
{
    g_assert_cmpint(dv_test_shell("$CLI manual %s >%s", format, format).status, ==, 0);
}

static void test_man(void)
{
    write_out("man");
    const DvTestCall lint = dv_test_shell("mandoc -Tlint -Wwarning man");
    g_assert_cmpstr(lint.out, ==, "");
    g_assert_cmpint(lint.status, ==, 0);

    /* Each command's section against its own --help. */
    const DvTestCall missing = dv_test_shell(
        "mandoc -Tutf8 -Owidth=1000 man | sed 's/.\\x08//g' >text; for c in $($CLI --help | sed -n 's/^  "
        "\\([a-z]*\\) .*/\\1/p'); do "
        "awk -v c=$c '/^ ? ? ?[^ ]/ { on = $1 == c } on' text >section; "
        "for f in $($CLI $c --help | sed -n 's/^  \\(--[a-z0-9-]*\\).*/\\1/p'); do echo $f >>seen; "
        "grep -qw -e $f section || echo $c $f; done; done; test $(wc -l <seen) -gt 200");
    g_assert_cmpstr(missing.out, ==, "");
    g_assert_cmpint(missing.status, ==, 0);
    dv_test_assert_bad("manual pdf", "man, bash, zsh, fish");
}

static const char *complete_in_bash(const char *words)
{
    static const char script[] =
        ". ./bash; COMP_WORDS=(diverge-cli \"$@\"); COMP_CWORD=$#\n"
        "_diverge_cli diverge-cli \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"; echo \"${COMPREPLY[@]}\"\n";
    dv_test_write_bytes("try", (const guint8 *)script, strlen(script));
    return dv_test_shell("bash try %s", words).out;
}

static void test_bash(void)
{
    write_out("bash");
    g_assert_cmpstr(complete_in_bash("ver"), ==, "verify\n");
    g_assert_cmpstr(complete_in_bash("run dig"), ==, "digits\n");
    g_assert_cmpstr(complete_in_bash("run digits --lamb"), ==, "--lambda1 --lambda2\n");
    g_assert_cmpstr(complete_in_bash("run digits --constraint o"), ==, "occlusion\n");
    g_assert_cmpstr(complete_in_bash("run digits --seeds tr"), ==, "try\n");
    g_assert_cmpstr(complete_in_bash("verify --lamb"), ==, "\n");
}

static void test_fish(void)
{
    write_out("fish");
    const DvTestCall call =
        dv_test_shell("HOME=$PWD fish --no-config -c 'source ./fish; complete -C \"diverge-cli ver\"; "
                      "complete -C \"diverge-cli run digits --constraint o\"' | cut -f 1");
    g_assert_cmpstr(call.out, ==, "verify\nocclusion\n");
}

/* zsh completes only in a terminal, so it is given one. */
static void test_zsh(void)
{
    static const char script[] = "zmodload zsh/zpty; zpty z zsh -f\n"
                                 "zpty -w z 'fpath=($PWD $fpath); autoload compinit; compinit -u -D; "
                                 "diverge-cli() { echo \"<$*>\" }'\n"
                                 "zpty -w z $'diverge-cli ru\\tdig\\t--constra\\tocc\\t'\n"
                                 "zpty -w z exit; while zpty -r z line; do print -r -- $line; done\n";
    g_assert_cmpint(dv_test_shell("$CLI manual zsh >_diverge-cli").status, ==, 0);
    dv_test_write_bytes("try", (const guint8 *)script, strlen(script));
    dv_test_assert_contains(dv_test_shell("TERM=dumb zsh -f try").out, "<run digits --constraint=occlusion>");
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/manual/the-man-page-is-valid-and-has-every-flag-of-every-command", test_man);
    g_test_add_func("/manual/bash-completes-commands-suites-flags-and-values", test_bash);
    g_test_add_func("/manual/fish-completes", test_fish);
    g_test_add_func("/manual/zsh-completes", test_zsh);
    return g_test_run();
}
