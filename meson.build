project(
  'diverge',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu11', 'buildtype=release', 'warning_level=2'],
)

release_date = '2026-12-26'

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
subdir('po')

# Each program brings along what it reads from the build folder, so that building it alone is enough.
cli = executable('diverge-cli', sources['cli'], c_pch: 'src/pch/gio-pch.h', dependencies: draw, link_depends: translations, install: true)
manuals = {'diverge-cli': [cli, 'manual']}

# `experiment code-coverage` runs this beside the program, and has gcov read its counts. It is not installed.
probe = []
if cc.get_id() == 'gcc'
  probe = executable('diverge-line-probe', probe_sources, c_args: ['--coverage', '-O0'], link_args: '--coverage', dependencies: engine)
endif
if adwaita.found()
  subdir('resources')
  window = executable('diverge', app_sources, dependencies: app, link_depends: [translations, schema], install: true)
  manuals += {'diverge': [window, '--manual']}
endif

# The programs print their own man pages and completions.
foreach program, command : meson.can_run_host_binaries() ? manuals : {}
  foreach format, place : {
    'man': [program + '.1', get_option('mandir') / 'man1'],
    'bash': [program + '.bash', get_option('datadir') / 'bash-completion/completions'],
    'zsh': ['_' + program, get_option('datadir') / 'zsh/site-functions'],
    'fish': [program + '.fish', get_option('datadir') / 'fish/vendor_completions.d'],
  }
    custom_target(
      output: place[0],
      command: [command, format],
      env: {'LC_ALL': 'C.UTF-8', 'LANGUAGE': 'C', 'GSETTINGS_BACKEND': 'memory', 'ASAN_OPTIONS': 'detect_leaks=0'},
      capture: true,
      install: true,
      install_dir: place[1],
    )
  endforeach
endforeach

# The programs find the bundled suites and the plug-in from where they stand: installed, or through these links.
run_command('ln', '-sfn', meson.project_source_root() / 'models', meson.project_build_root() / 'models', check: true)
run_command('ln', '-sfn', meson.project_source_root() / 'data', meson.project_build_root() / 'data', check: true)
run_command('ln', '-sfn', meson.project_source_root() / 'docs', meson.project_build_root() / 'docs', check: true)
if cuda_found
  run_command('ln', '-sfn', cuda_plugin.full_path(), meson.project_build_root() / 'diverge-cuda.so', check: true)
endif
install_subdir('models', install_dir: data_dir)
install_subdir('data', install_dir: data_dir)
install_subdir('docs', install_dir: get_option('datadir') / 'doc/diverge')
install_symlink('docs', pointing_to: '../doc/diverge/docs', install_dir: data_dir)
install_data('README.md', 'LICENSE', install_dir: get_option('datadir') / 'doc/diverge')

subdir('tests')
