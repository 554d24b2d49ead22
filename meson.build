project(
  'diverge',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu11', 'buildtype=release', 'warning_level=2'],
)

cc = meson.get_compiler('c')
fs = import('fs')
i18n = import('i18n')

add_project_arguments(
  cc.get_supported_arguments(
    '-Wno-unused-parameter',  # Callbacks have fixed signatures
    '-Wformat=2',
    '-Wfloat-conversion',
    '-Wmissing-prototypes',
    '-Wold-style-definition',
    '-Wpointer-arith',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
    '-Wwrite-strings',
    # Nothing reads errno or exception flags after arithmetic, and without these most loops stay scalar.
    '-fno-math-errno',
    '-fno-trapping-math',
  ),
  '-D_GNU_SOURCE',
  '-DG_LOG_DOMAIN="Diverge"',
  '-DGETTEXT_PACKAGE="diverge"',
  # Debian 12's versions are the floor. Pinned, the source also builds without warnings on newer ones.
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
  '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
  '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
  '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  language: 'c',
)

data_dir = get_option('datadir') / 'diverge'
plugin_dir = get_option('libdir') / 'diverge'

subdir('src')

cli = executable('diverge-cli', cli_sources, dependencies: draw, install: true)

# `experiment code-coverage` runs this beside the program, and has gcov read its counts. It is not installed.
probe = []
if cc.get_id() == 'gcc'
  probe = executable('diverge-line-probe', probe_sources, c_args: ['--coverage', '-O0'], link_args: '--coverage', dependencies: engine)
endif
if adwaita.found()
  window = executable('diverge', app_sources, dependencies: app, install: true)
  subdir('resources')
endif
subdir('po')

# The programs find the bundled suites and the plug-in from where they stand: installed, or through these links.
run_command('ln', '-sfn', meson.project_source_root() / 'models', meson.project_build_root() / 'models', check: true)
if cuda_found
  run_command('ln', '-sfn', cuda_plugin.full_path(), meson.project_build_root() / 'diverge-cuda.so', check: true)
endif
install_subdir('models', install_dir: data_dir)
install_subdir('data', install_dir: data_dir)

subdir('tests')
