support_args = [
  '-DDV_SOURCE_DIR="@0@"'.format(meson.project_source_root()),
  '-DDV_BUILD_DIR="@0@"'.format(meson.project_build_root()),
]
support = declare_dependency(
  link_with: static_library(
    'support',
    files('support/runs.c', 'support/server.c', 'support/support.c', 'support/tables.c'),
    c_args: support_args,
    dependencies: engine,
  ),
  include_directories: include_directories('.'),
  compile_args: support_args,
  dependencies: engine,
)

# A sanitizer's report must not pass for the status 1 of a failed check.
test_env = {
  'LC_ALL': 'C.UTF-8',
  'LANGUAGE': '',
  'G_SLICE': 'always-malloc',
  'GIO_USE_VFS': 'local',
  'MALLOC_PERTURB_': '165',
  'ASAN_OPTIONS': 'exitcode=99',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1:exitcode=99',
  'LSAN_OPTIONS': 'print_suppressions=0:suppressions=' + meson.current_source_dir() / 'support/leaks.supp',
}

foreach name : [
  'suite/domains',
  'search/yield',
  'io/models',
  'search/settings',
  'suite/accuracy',
  'base/json',
  'base/file',
  'graph/graph',
  'graph/twin',
  'backend/operators',
  'io/image',
  'io/feature-table',
  'io/fetch',
  'io/onnx',
  'io/onnx-operators',
  'suite/seeds',
  'suite/labels',
  'suite/suite',
  'suite/trial',
  'coverage/coverage',
  'search/objective',
  'search/stepper',
  'search/camera',
  'search/own-constraints',
  'search/campaign',
  'search/sweep',
  'search/rules',
  'search/values',
  'findings/catalog',
  'findings/resume',
  'findings/verify',
  'export/export',
  'train/train',
  'draw/heatmap',
  'cli/commands',
  'cli/bad-input',
]
  program = executable(name.underscorify(), name + '.c', dependencies: [support, draw])
  test(name, program, suite: name.split('/')[0], protocol: 'tap', env: test_env, depends: cli, timeout: 600)
endforeach

photos = executable('suite_photos', 'suite/photos.c', dependencies: support)
test('suite/photos', photos, suite: 'photos', protocol: 'tap', env: test_env, depends: cli, timeout: 600, priority: 1)

mutations = executable('fuzz_mutations', 'fuzz/mutations.c', 'fuzz/readers.c', dependencies: support)
test('fuzz/mutations', mutations, suite: 'fuzz', protocol: 'tap', env: test_env, depends: cli, timeout: 600)
executable(
  'fuzz_target',
  'fuzz/readers.c',
  'fuzz/target.c',
  link_args: '-fsanitize=fuzzer',
  dependencies: support,
  build_by_default: false,
)

executable('bench_gradient', 'bench/gradient.c', dependencies: engine)

if adwaita.found()
  harness = declare_dependency(
    link_with: static_library('harness', 'app/harness.c', dependencies: [support, app]),
    dependencies: [support, app],
  )
  foreach name : ['app/domains', 'app/campaign', 'app/assistant', 'app/saving', 'app/explore', 'app/pointer', 'app/opening']
    program = executable(name.underscorify(), name + '.c', dependencies: harness)
    test(
      name,
      files('app/with-display'),
      args: program,
      suite: 'app',
      protocol: 'tap',
      env: test_env,
      depends: [cli, window],
      timeout: 600,
    )
  endforeach
  executable('pictures', 'app/pictures.c', dependencies: harness)
  executable('bench_window', 'bench/window.c', 'bench/timing.c', dependencies: harness)
  executable('bench_gallery', 'bench/gallery.c', 'bench/timing.c', dependencies: harness)
endif
