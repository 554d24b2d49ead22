# The way from the installed programs to a folder, so that the whole prefix can be moved.
bindir = get_option('prefix') / get_option('bindir')
config = configuration_data()
config.set_quoted('DV_VERSION', meson.project_version())
config.set_quoted('DV_BINDIR', bindir)
foreach name, folder : {'DATADIR': data_dir, 'LOCALEDIR': get_option('localedir'), 'PLUGINDIR': plugin_dir}
  relative = run_command('realpath', '-m', '--relative-to', bindir, get_option('prefix') / folder, check: true)
  config.set_quoted('DV_BINDIR_TO_' + name, relative.stdout().strip())
endforeach
hdf5 = dependency('hdf5-serial', 'hdf5', method: 'pkg-config', required: get_option('hdf5'), include_type: 'system')
config.set('DV_HAVE_HDF5', hdf5.found())
configure_file(output: 'config.h', configuration: config)

includes = include_directories('.')
glib = dependency('gio-2.0', version: '>= 2.74', include_type: 'system')

cc.has_header('stb/stb_image.h', required: true)  # io/stb.c compiles it

engine_deps = [
  glib,
  hdf5,
  dependency('gmodule-no-export-2.0', include_type: 'system'),
  dependency('libcjson', include_type: 'system'),
  dependency('libcurl', version: '>= 7.85', include_type: 'system'),
  dependency('libjpeg', include_type: 'system'),
  dependency('libprotobuf-c', include_type: 'system'),
  dependency('zlib', include_type: 'system'),
  cc.find_library('m'),
]

onnx_messages = custom_target(
  'onnx-messages',
  input: 'io/onnx/onnx.proto',
  output: ['onnx.pb-c.c', 'onnx.pb-c.h'],
  command: [find_program('protoc-c', 'protoc'), '--proto_path=@CURRENT_SOURCE_DIR@/io/onnx', '--c_out=@OUTDIR@', '@INPUT@'],
)

instruction_sets = host_machine.cpu_family() == 'aarch64' ? {'neon': []} : {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {
    'avx2': ['-mavx2', '-mfma'],
    'avx512': ['-mavx512f', '-mavx512vl', '-mavx512dq', '-mavx512bw', '-mfma', '-mprefer-vector-width=512'],
  }
endif
kernel_sources = []
foreach name : ['conv', 'cpu', 'dense', 'depthwise', 'grouped', 'pool', 'product', 'reduce', 'scatter', 'values', 'winograd']
  kernel_sources += files('backend/cpu' / name + '.c')
endforeach
kernel_args = ['-ffp-contract=fast']
if get_option('b_sanitize') != 'none'
  # A check on every pointer and local would keep the tiles out of registers. ASan still watches every buffer.
  kernel_args += ['-fno-sanitize=null,alignment,pointer-overflow,object-size,bounds', '-fno-sanitize-address-use-after-scope', '-O2']
endif
kernels = []
foreach name, flags : instruction_sets
  kernels += static_library('kernels-' + name, kernel_sources, c_args: flags + kernel_args + ['-DDV_KERNELS=' + name], dependencies: glib)
endforeach

engine_library = static_library(
  'engine',
  onnx_messages,
  files(
    'base/blob.c',
    'base/error.c',
    'base/file.c',
    'base/install.c',
    'base/json.c',
    'base/limits.c',
    'base/numbers.c',
    'base/pool.c',
    'base/random.c',
    'base/text.c',
    'graph/builder-layers.c',
    'graph/builder-views.c',
    'graph/builder.c',
    'graph/cut.c',
    'graph/functions.c',
    'graph/fuse.c',
    'graph/graph.c',
    'graph/layers.c',
    'graph/operators.c',
    'graph/shape.c',
    'graph/twin.c',
    'backend/card.c',
    'backend/devices.c',
    'backend/host-network.c',
    'backend/host-read.c',
    'backend/host.c',
    'backend/plain/linear.c',
    'backend/plain/norms.c',
    'backend/plain/plain.c',
    'backend/plain/pool.c',
    'backend/plain/values.c',
    'backend/self-check.c',
    'io/architecture.c',
    'io/array.c',
    'io/cell.c',
    'io/csv.c',
    'io/downloads.c',
    'io/exif.c',
    'io/feature-list.c',
    'io/feature-table.c',
    'io/features-file.c',
    'io/features.c',
    'io/fetch.c',
    'io/image.c',
    'io/input.c',
    'io/jpeg.c',
    'io/keras/hdf5.c',
    'io/keras/keras.c',
    'io/keras/layers.c',
    'io/mask.c',
    'io/model.c',
    'io/npy.c',
    'io/onnx/node.c',
    'io/onnx/ops-layers.c',
    'io/onnx/ops-math.c',
    'io/onnx/ops-shapes.c',
    'io/onnx/read.c',
    'io/onnx/tensors.c',
    'io/onnx/write-ops.c',
    'io/onnx/write.c',
    'io/resize.c',
    'io/safetensors.c',
    'io/sheet.c',
    'io/stb.c',
    'io/table.c',
    'io/vector.c',
    'io/weights.c',
    'suite/advice.c',
    'suite/answer.c',
    'suite/columns.c',
    'suite/constraints.c',
    'suite/derive.c',
    'suite/draft.c',
    'suite/offer.c',
    'suite/preprocessing.c',
    'suite/recent.c',
    'suite/runner.c',
    'suite/scan.c',
    'suite/seed-labels.c',
    'suite/seed-vectors.c',
    'suite/seeds.c',
    'suite/site.c',
    'suite/suite.c',
    'suite/task.c',
    'suite/trial-file.c',
    'suite/trial-seeds.c',
    'suite/trial.c',
    'coverage/census.c',
    'coverage/coverage.c',
    'coverage/gauge.c',
    'coverage/profile.c',
    'coverage/rule.c',
    'coverage/tally.c',
    'search/aim.c',
    'search/ascent.c',
    'search/bench.c',
    'search/camera.c',
    'search/campaign.c',
    'search/constraint-camera.c',
    'search/constraint-dirt.c',
    'search/constraint-features.c',
    'search/constraint-free.c',
    'search/constraint-light.c',
    'search/constraint-occlusion.c',
    'search/constraint.c',
    'search/corpus.c',
    'search/crew.c',
    'search/estimate.c',
    'search/explorer.c',
    'search/fence.c',
    'search/focus.c',
    'search/gap.c',
    'search/judge.c',
    'search/objective.c',
    'search/options.c',
    'search/pursuit.c',
    'search/rivals.c',
    'search/saved-settings.c',
    'search/settings-resolve.c',
    'search/settings-table.c',
    'search/settings.c',
    'search/stepper.c',
    'search/sweep-axis.c',
    'search/sweep.c',
    'search/verdict.c',
    'search/walk-back.c',
    'findings/breakage.c',
    'findings/catalog.c',
    'findings/copy.c',
    'findings/description.c',
    'findings/exploration.c',
    'findings/folder.c',
    'findings/lines.c',
    'findings/marks.c',
    'findings/outcomes.c',
    'findings/query.c',
    'findings/record.c',
    'findings/recorder.c',
    'findings/replay.c',
    'findings/restore.c',
    'findings/run.c',
    'findings/verify.c',
    'train/adam.c',
    'train/examples.c',
    'train/recipe.c',
    'train/sparse-layer.c',
    'train/synthetic/apps.c',
    'train/synthetic/pdf.c',
    'train/synthetic/roads.c',
    'train/synthetic/synthetic.c',
    'train/train.c',
    'train/trainer.c',
    'improve/demonstration.c',
    'improve/pollution-options.c',
    'improve/pollution.c',
    'improve/resemblance.c',
    'improve/retrain-options.c',
    'improve/retrain.c',
    'improve/ssim.c',
    'improve/standings.c',
    'improve/syllabus.c',
  ),
  hdf5.found() ? files('io/keras/hdf5-child.c') : [],
  link_whole: kernels,
  dependencies: engine_deps,
)
engine = declare_dependency(
  link_with: engine_library,
  sources: onnx_messages[1],
  include_directories: includes,
  dependencies: engine_deps,
)

subdir('backend/cuda')

cli_sources = files(
  'cli/bench.c',
  'cli/command.c',
  'cli/coverage-details.c',
  'cli/coverage.c',
  'cli/download.c',
  'cli/experiment.c',
  'cli/export.c',
  'cli/filters.c',
  'cli/inspect.c',
  'cli/interrupt.c',
  'cli/main.c',
  'cli/merge.c',
  'cli/model-options.c',
  'cli/options.c',
  'cli/pollution.c',
  'cli/predict.c',
  'cli/progress.c',
  'cli/retrain.c',
  'cli/run.c',
  'cli/suite.c',
  'cli/summary.c',
  'cli/sweep.c',
  'cli/synthesize.c',
  'cli/train.c',
  'cli/twin.c',
  'cli/verify.c',
)

# Drawings, and the exports that are made of them. They need no display.
draw_deps = [engine, dependency('pangocairo', include_type: 'system'), cc.find_library('gif')]
draw = declare_dependency(
  link_with: static_library(
    'draw',
    files(
      'draw/answers.c',
      'draw/canvas.c',
      'draw/changes.c',
      'draw/chart.c',
      'draw/coverage-plots.c',
      'draw/focus-plots.c',
      'draw/heat-layout.c',
      'draw/heatmap.c',
      'draw/improve-plots.c',
      'draw/matrix.c',
      'draw/narration-values.c',
      'draw/narration.c',
      'draw/palette.c',
      'draw/picture.c',
      'draw/plate.c',
      'draw/plots.c',
      'draw/steering.c',
      'draw/sweep-plot.c',
      'draw/tile.c',
      'draw/verdicts-ranks.c',
      'draw/verdicts-values.c',
      'draw/verdicts.c',
      'export/animation.c',
      'export/arrays.c',
      'export/dataset.c',
      'export/export.c',
      'export/figure.c',
      'export/html.c',
      'export/improved.c',
      'export/replays.c',
      'export/report.c',
      'experiment/improving.c',
      'experiment/lab.c',
      'experiment/line-coverage.c',
      'experiment/maxplore.c',
      'experiment/neurons.c',
      'experiment/result.c',
      'experiment/similar.c',
      'experiment/yields.c',
    ),
    dependencies: draw_deps,
  ),
  dependencies: draw_deps,
)

probe_sources = files(
  'backend/plain/linear.c',
  'backend/plain/norms.c',
  'backend/plain/plain.c',
  'backend/plain/pool.c',
  'backend/plain/values.c',
  'experiment/line-probe.c',
)

subdir('app')
