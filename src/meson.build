# The way from the installed programs to a folder, so that the whole prefix can be moved.
bindir = get_option('prefix') / get_option('bindir')
config = configuration_data()
config.set_quoted('DV_VERSION', meson.project_version())
config.set_quoted('DV_BINDIR', bindir)
foreach name, folder : {'DATADIR': data_dir, 'LOCALEDIR': get_option('localedir')}
  relative = run_command('realpath', '-m', '--relative-to', bindir, get_option('prefix') / folder, check: true)
  config.set_quoted('DV_BINDIR_TO_' + name, relative.stdout().strip())
endforeach
configure_file(output: 'config.h', configuration: config)

includes = include_directories('.')
glib = dependency('gio-unix-2.0', version: '>= 2.74', include_type: 'system')

# Debian builds stb as a library. Elsewhere it comes as headers, whose code io/image.c then compiles.
stb = dependency('stb', required: false, include_type: 'system')
if not stb.found()
  cc.has_header('stb/stb_image.h', required: true)
  stb = declare_dependency(compile_args: '-DDV_STB_HEADERS_ONLY')
endif

engine_deps = [
  glib,
  stb,
  dependency('libcjson', include_type: 'system'),
  dependency('libprotobuf-c', include_type: 'system'),
  cc.find_library('m'),
]

onnx_messages = custom_target(
  'onnx-messages',
  input: 'io/onnx.proto',
  output: ['onnx.pb-c.c', 'onnx.pb-c.h'],
  command: [find_program('protoc-c', 'protoc'), '--proto_path=@CURRENT_SOURCE_DIR@/io', '--c_out=@OUTDIR@', '@INPUT@'],
)

instruction_sets = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {'avx2': ['-mavx2', '-mfma']}
endif
kernels = []
foreach name, flags : instruction_sets
  kernels += static_library(
    'kernels-' + name,
    files('backend/cpu/conv.c', 'backend/cpu/cpu.c', 'backend/cpu/dense.c', 'backend/cpu/pool.c'),
    c_args: flags + ['-DDV_KERNELS=' + name, '-ffp-contract=fast'],
    dependencies: glib,
  )
endforeach

engine_library = static_library(
  'engine',
  onnx_messages,
  files(
    'base/error.c',
    'base/file.c',
    'base/install.c',
    'base/json.c',
    'base/limits.c',
    'base/pool.c',
    'base/random.c',
    'base/text.c',
    'graph/graph.c',
    'graph/layers.c',
    'backend/devices.c',
    'backend/host.c',
    'backend/plain/linear.c',
    'backend/plain/plain.c',
    'backend/plain/pool.c',
    'io/architecture.c',
    'io/idx.c',
    'io/image.c',
    'io/onnx-ops.c',
    'io/onnx-read.c',
    'io/onnx-write.c',
    'suite/runner.c',
    'suite/seeds.c',
    'suite/suite.c',
    'coverage/coverage.c',
    'search/ascent.c',
    'search/bench.c',
    'search/campaign.c',
    'search/constraint-dirt.c',
    'search/constraint-free.c',
    'search/constraint-light.c',
    'search/constraint-occlusion.c',
    'search/constraint.c',
    'search/explorer.c',
    'search/objective.c',
    'search/outcomes.c',
    'search/run-reader.c',
    'search/run.c',
    'search/settings-table.c',
    'search/settings.c',
    'search/stepper.c',
    'search/verdict.c',
    'search/verify.c',
    'train/adam.c',
    'train/recipe.c',
    'train/train.c',
  ),
  link_whole: kernels,
  dependencies: engine_deps,
)
engine = declare_dependency(link_with: engine_library, include_directories: includes, dependencies: engine_deps)

cli_sources = files(
  'cli/bench.c',
  'cli/command.c',
  'cli/coverage.c',
  'cli/inspect.c',
  'cli/main.c',
  'cli/predict.c',
  'cli/progress.c',
  'cli/run.c',
  'cli/train.c',
  'cli/verify.c',
)

draw_deps = [engine, dependency('pangocairo', include_type: 'system')]
draw = declare_dependency(
  link_with: static_library(
    'draw',
    files(
      'draw/canvas.c',
      'draw/chart.c',
      'draw/heat-layout.c',
      'draw/heatmap.c',
      'draw/palette.c',
      'draw/picture.c',
      'draw/verdicts.c',
    ),
    dependencies: draw_deps,
  ),
  dependencies: draw_deps,
)

subdir('app')
