configure_file(
  input: 'support/folders.h.in',
  output: 'folders.h',
  configuration: {'SOURCE': meson.project_source_root(), 'BUILD': meson.project_build_root()},
)
startup = declare_dependency(link_whole: static_library('startup', 'support/startup.c'))
support_library = static_library(
  'support',
  files('support/copies.c', 'support/emulated.c', 'support/halves.c', 'support/heard.c', 'support/hub.c', 'support/runs.c', 'support/server.c', 'support/sketch.c', 'support/support.c', 'support/tables.c', 'support/zip.c'),
  dependencies: engine,
)
support = declare_dependency(link_with: support_library, include_directories: include_directories('.'), dependencies: [engine, startup])

subdir('gpu/emulation')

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

runtime_mock = executable('runtime_mock', 'runtime/mock.c', dependencies: engine)

has_tsan = get_option('b_sanitize') == 'thread'
glib_order = shared_library(
  'glib-order',
  'threads/glib-order.c',
  c_args: '-fno-sanitize=thread',
  link_args: '-fno-sanitize=thread',
  dependencies: [glib, cc.find_library('dl')],
  override_options: 'b_lundef=false',
  build_by_default: has_tsan,
)
planted = executable('threads_planted', 'threads/planted.c', dependencies: support)
if has_tsan
  test_env += {
    'LD_PRELOAD': glib_order.full_path(),
    'TSAN_OPTIONS': 'halt_on_error=1:exitcode=99:suppressions=' + meson.current_source_dir() / 'threads/glib.supp',
  }
  test('threads/planted', planted, suite: 'threads', protocol: 'tap', env: test_env, depends: glib_order)
endif

# These count over thousands of passes through code that others cover, so CI leaves them out under the sanitizers.
statistics = ['search/yield', 'suite/accuracy', 'suite/quality', 'experiment/experiments', 'cli/examples', 'search/released']

# CI also runs these and app/model under ThreadSanitizer, and builds only the target `threads` for it.
threaded = ['base/machine', 'base/pool', 'backend/shortcuts', 'campaign/campaign', 'campaign/sweep']
threaded_programs = [cli, glib_order, planted, runtime_mock]

names = [
  'cli/examples',
  'experiment/experiments',
  'suite/domains',
  'search/yield',
  'suite/quality',
  'io/models',
  'search/released',
  'settings/settings',
  'settings/audit',
  'search/feasible-set',
  'suite/accuracy',
  'backend/shortcuts',
  'base/json',
  'base/file',
  'base/machine',
  'base/numbers',
  'base/pool',
  'graph/graph',
  'graph/twin',
  'graph/blocks',
  'io/archive',
  'io/foreign',
  'io/keras',
  'io/image',
  'io/image-formats',
  'io/feature-table',
  'io/table',
  'io/fetch',
  'io/onnx',
  'io/onnx-cases',
  'seeds/seeds',
  'seeds/formats',
  'seeds/signals',
  'seeds/memory',
  'seeds/labels',
  'seeds/label-cases',
  'seeds/label-forms',
  'suite/suite',
  'suite/adaptation',
  'assistant/columns',
  'assistant/evidence',
  'assistant/hub',
  'assistant/probe',
  'coverage/coverage',
  'coverage/criteria',
  'search/maxplore',
  'search/baselines',
  'improve/retrain',
  'improve/pollution',
  'search/objective',
  'search/stepper',
  'search/camera',
  'search/confident',
  'search/nearest',
  'search/strategies',
  'search/warp',
  'search/weather',
  'search/rival',
  'search/own-constraints',
  'campaign/campaign',
  'campaign/sweep',
  'search/rules',
  'search/tags',
  'search/values',
  'search/not-finite',
  'findings/catalog',
  'findings/resume',
  'findings/verify',
  'findings/alterations',
  'findings/gate',
  'findings/origins',
  'explain/explain',
  'explain/neurons',
  'compare/compare',
  'runtime/outside',
  'export/export',
  'export/labels',
  'train/train',
  'teach/anatomy',
  'teach/decision-map',
  'teach/lesson',
  'teach/toy',
  'cli/manual',
  'draw/heatmap',
  'draw/maps',
  'cli/commands',
  'cli/streams-and-paths',
  'cli/bad-input',
]

# Meson precompiles a header for each target. So the tests are compiled as one target, and each program takes its object from it.
# They share one copy of the engine, so that a change to it is linked once.
test_sources = []
foreach name : names
  test_sources += name + '.c'
endforeach
compiled = static_library(
  'tests',
  test_sources,
  'coverage/reference.c',
  c_pch: '../src/pch/gio-pch.h',
  dependencies: [support, draw],
  build_by_default: false,
)
tested = shared_library('tested', link_whole: [support_library, draw_library, engine_library], dependencies: [engine_deps, drawing_deps])
foreach name : names
  objects = compiled.extract_objects(name + '.c', name == 'coverage/criteria' ? 'coverage/reference.c' : [])
  program = executable(name.underscorify(), objects: objects, link_with: tested, dependencies: [engine_deps, drawing_deps, startup])
  suites = [name.split('/')[0]] + (name in statistics ? ['statistics'] : []) + (name in threaded ? ['threads'] : [])
  threaded_programs += name in threaded ? [program] : []
  test(name, program, suite: suites, protocol: 'tap', env: test_env, depends: [cli, probe, runtime_mock], timeout: 600)
endforeach

# Each runs on the CPU's back ends, and again on the emulation of CUDA.
operator_tests = {
  'backend/operators': executable('backend_operators', 'backend/cases.c', 'backend/operators.c', dependencies: support),
  'io/onnx-operators': executable('io_onnx_operators', 'io/onnx-operators.c', dependencies: support),
  'io/transformers': executable('io_transformers', 'io/transformers.c', dependencies: support),
  'io/onnx-forms': executable('io_onnx_forms', 'io/onnx-forms.c', dependencies: support),
}
foreach name, program : operator_tests
  test(name, program, suite: name.split('/')[0], protocol: 'tap', env: test_env, timeout: 600)
endforeach

executable('gpu_random_trio', 'gpu/random-trio.c', dependencies: engine)
gpu_search = executable('gpu_search', 'gpu/search.c', dependencies: support)
if can_emulate
  emulated_env = test_env + {'DIVERGE_CUDA_PLUGIN': emulated.full_path()}
  gpu_tests = [['gpu/devices', executable('gpu_devices', 'gpu/devices.c', dependencies: support), '']]
  foreach order : ['', 'reversed']
    gpu_tests += [['gpu/operators ' + order, operator_tests['backend/operators'], order], ['gpu/search ' + order, gpu_search, order]]
  endforeach
  gpu_tests += [['gpu/onnx-operators', operator_tests['io/onnx-operators'], ''], ['gpu/onnx-forms', operator_tests['io/onnx-forms'], '']]
  counts = executable('gpu_counts', 'gpu/counts.c', dependencies: support)
  counter = shared_module('gpu-counter', 'gpu/counter.c', name_prefix: '', dependencies: engine, link_args: cuda_link_args)
  test('gpu/large-counts', counts, args: ['-m', 'slow'], suite: 'statistics', protocol: 'tap', env: emulated_env, depends: [cli, emulated, counter], timeout: 600)
  gpu_tests += [['gpu/counts', counts, '']]
  gpu_tests += [['gpu/transformers', operator_tests['io/transformers'], '']]
  foreach entry : gpu_tests
    env = emulated_env + {'DIVERGE_EMULATE': entry[2]}
    test(entry[0].strip(), entry[1], suite: 'gpu', protocol: 'tap', env: env, depends: [cli, emulated], timeout: 600)
  endforeach
endif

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

executable('bench_peak', 'bench/peak.c', c_args: ['-O2', '-ffp-contract=fast'], dependencies: glib)
executable('bench_gradient', 'bench/gradient.c', dependencies: engine)

if adwaita.found()
  harness_library = static_library('harness', 'app/harness.c', dependencies: app)
  harness = declare_dependency(link_with: harness_library, dependencies: [support, app])
  names = [
    'app/random',
    'app/tour',
    'app/scenes',
    'app/presenting',
    'app/figures',
    'app/lenses',
    'app/why',
    'app/compare',
    'app/network',
    'app/inspector',
    'app/undo',
    'app/desktop',
    'app/access',
    'app/coverage',
    'app/improve',
    'app/domains',
    'app/tags',
    'app/campaign',
    'app/assistant',
    'app/saving',
    'app/explore',
    'app/strategies',
    'app/pointer',
    'app/zoom',
    'app/pin',
    'app/opening',
    'app/overflow-and-paths',
    'app/workspaces',
  ]
  test_sources = []
  foreach name : names
    test_sources += name + '.c'
  endforeach
  compiled = static_library('window-tests', test_sources, c_pch: '../src/pch/adwaita-pch.h', dependencies: harness, build_by_default: false)
  window_deps = [engine_deps, drawing_deps, adwaita]
  tested = shared_library(
    'tested-window',
    link_whole: [harness_library, app_library, support_library, draw_library, engine_library],
    dependencies: window_deps,
  )
  foreach name : names
    program = executable(name.underscorify(), objects: compiled.extract_objects(name + '.c'), link_with: tested, dependencies: [window_deps, startup])
    test(
      name,
      files('app/with-display'),
      args: program,
      suite: 'app',
      protocol: 'tap',
      env: test_env,
      depends: [cli, window, runtime_mock],
      timeout: 600,
    )
    if name == 'app/scenes'
      test('app/photo-scenes', files('app/with-display'), args: ['--downloads', program, '-m', 'slow'], suite: 'photos', protocol: 'tap', env: test_env, timeout: 600)
    endif
  endforeach
  program = executable('app_model', 'app/model.c', dependencies: [support, app])
  test('app/model', program, suite: ['app', 'threads'], protocol: 'tap', env: test_env, depends: [cli, glib_order], timeout: 600)
  threaded_programs += program
  if can_emulate
    program = executable('app_device', 'app/device.c', dependencies: harness)
    test('app/device', files('app/with-display'), args: program, suite: 'gpu', protocol: 'tap', env: emulated_env, depends: emulated, timeout: 600)
  endif
  executable('pictures', 'app/pictures.c', dependencies: harness)
  executable('bench_window', 'bench/window.c', 'bench/timing.c', dependencies: harness)
  executable('bench_gallery', 'bench/gallery.c', 'bench/timing.c', dependencies: harness)
endif

alias_target('threads', threaded_programs)
