# The way from the installed programs to a folder, so that the whole prefix can be moved.
bindir = get_option('prefix') / get_option('bindir')
config = configuration_data()
config.set_quoted('DV_VERSION', meson.project_version())
config.set_quoted('DV_RELEASE_DATE', release_date)
config.set_quoted('DV_BINDIR', bindir)
foreach name, folder : {'DATADIR': data_dir, 'LOCALEDIR': get_option('localedir'), 'PLUGINDIR': plugin_dir}
  relative = run_command('realpath', '-m', '--relative-to', bindir, get_option('prefix') / folder, check: true)
  config.set_quoted('DV_BINDIR_TO_' + name, relative.stdout().strip())
endforeach
hdf5 = dependency('hdf5-serial', 'hdf5', method: 'pkg-config', required: get_option('hdf5'), include_type: 'system')
config.set('DV_HAVE_HDF5', hdf5.found())
libarchive = dependency('libarchive', required: get_option('zip'), include_type: 'system')
config.set('DV_HAVE_ZIP', libarchive.found())
curl = dependency('libcurl', version: '>= 7.85', required: get_option('curl'), include_type: 'system')
config.set('DV_HAVE_CURL', curl.found())
configure_file(output: 'config.h', configuration: config)

# clang-tidy cannot read what GCC has precompiled, so it must find those headers' text.
includes = include_directories('.', 'pch')
glib = dependency('gio-2.0', version: '>= 2.74', include_type: 'system')

cc.has_header('stb/stb_image.h', required: true)  # io/stb.c compiles it

engine_deps = [
  glib,
  hdf5.partial_dependency(link_args: true),
  libarchive,
  curl,
  dependency('gdk-pixbuf-2.0', include_type: 'system'),
  dependency('gmodule-no-export-2.0', include_type: 'system'),
  dependency('libcjson', include_type: 'system'),
  dependency('nettle', include_type: 'system'),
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
    'avx2': ['-mavx2', '-mfma', '-mf16c'],
    'avx512': ['-mavx512f', '-mavx512vl', '-mavx512dq', '-mavx512bw', '-mfma', '-mf16c', '-mprefer-vector-width=512'],
  }
endif
kernel_sources = []
foreach name : ['columns', 'conv', 'cpu', 'dense', 'depthwise', 'grouped', 'matmul', 'moves', 'narrow', 'pairs', 'pool', 'product', 'reduce', 'rows', 'scatter', 'sparse-product', 'values', 'winograd']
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

# It is apart so that the rest compiles alike with and without HDF5.
hdf5_reader = hdf5.found() ? static_library('hdf5-reader', 'io/keras/hdf5-child.c', dependencies: [engine_deps, hdf5]) : []

# The sources of each part, by folder and without `.c`.
parts = {
  'engine': {
    'base': 'blob digest error file install json limits machine manual memory-gate numbers pool random text',
    'graph': 'adapt blocks builder builder-einsum builder-layers builder-pairs builder-products builder-resize builder-views cut fuse graph heads interpolation layers operators places shape twin vertices',
    'backend': 'devices gpu host host-network host-read self-check',
    'backend/plain': 'linear norms plain pool values',
    'io': '''architecture archive array array-rows cell class-list csv downloads exif feature-list feature-table features features-file fetch foreign
      image image-format input jpeg mask model model-file model-kind model-output npy pixbuf pixel-table raster resize safetensors sheet stb table vector weights''' + (curl.found() ? ' fetch-failure' : ''),
    'io/hub': 'config folder processors read recipes',
    'io/keras': 'attention configuration dialect functions hdf5 keras layer layers owners shapes survey',
    'io/onnx': '''branches functions node ops-classical ops-constants ops-layers ops-logic ops-math ops-products ops-resize ops-shapes
      order read support tensors write write-ops''',
    'seeds': '''arrays classes file-index folder kinds label-array label-columns label-folders label-reading label-rows
      label-sheet label-table labels name-index npz one-hot pictures remarks seeds source vectors wordnet''',
    'suite': 'preview adaptation answer constraints derive download-manifest hub-download recent stand-in suite task words',
    'runtime': 'dialogue label-check loaded-models outside runner scan',
    'assistant': 'advice column-survey columns draft harmony norm-fit preprocessing probe probe-file probe-models probe-run',
    'coverage': 'activation-reader census coverage mistakes profile rule tally',
    'settings': 'audit options relevance resolve saved settings table',
    'search': 'ascent block feasible-set kept step stepper',
    'campaign': 'bench campaign estimate explorer pool rivals sweep sweep-axis',
    'findings': '''breakage catalog consistency copy coverage-file description exploration fingerprint folder gate lines marks outcomes
      query record recorder replay run run-seeds shards survival verify''',
    'explain': '''cause explainer explanation finding integral margin measures sites
      exciters neuron-reader pattern receptive-field synthesis synthesis-features synthesis-picture''',
    'compare': 'comparison evidence layer-match pairing verdict',
    'train': 'adam examples recipe sparse-layer train trainer',
    'train/synthetic': 'apps pdf roads synthetic',
    'improve': 'demonstration inquiry pollution resemblance retrain retrain-options retrain-split ssim standings',
    'teach': 'anatomy brush decision-map drawings folds layer-maps lesson lesson-read plane toy',
  },
  'draw': {
    'draw': '''algorithm anatomy-plot answers canvas changes chart compare-plots coverage-plots heat-cells heat-layout heat-strip heatmap
      improve-plots map-grid map-plot map-sheet network-grid network-layout network-plot
      map-regions matrix narration narration-phases narration-plans palette picture plate plots portrait predictions search-plots signal sweep-plot tile toy-plot
      comparison model-mark steering value-rows viewing viewport why why-layout why-plot why-words''',
    'export': 'animation caption comparison-report dataset explanation export figure html improved output panels report report-parts width',
    'experiment': 'improving lab line-coverage maxplore neurons result similar yields',
  },
  'cli': {
    'cli': '''bench command compare coverage coverage-details download draft-options experiment explain export filters flags inspect interrupt main manual merge
      model-options pollution predict progress recording retrain run suite summary sweep synthesize train twin verify''',
  },
}
sources = {}
foreach part, folders : parts
  list = []
  foreach folder, names : folders
    foreach name : names.split()
      list += files(folder / name + '.c')
    endforeach
  endforeach
  sources += {part: list}
endforeach

# The pieces of the search need no listing here. Reading their rows makes Meson look again when one is added.
fs.read('settings/pieces.h')
pieces = run_command('sh', '-c', 'cd "$1" && ls search/*/*.c', 'sh', meson.current_source_dir(), check: true).stdout().split()

engine_library = static_library(
  'engine',
  onnx_messages,
  sources['engine'],
  files(pieces),
  c_pch: 'pch/gio-pch.h',
  include_directories: includes,
  link_whole: [kernels, hdf5_reader],
  dependencies: engine_deps,
)
engine = declare_dependency(
  link_with: engine_library,
  sources: onnx_messages[1],
  include_directories: includes,
  dependencies: engine_deps,
)

subdir('backend/cuda')

# Drawings, and the exports that are made of them. They need no display.
drawing_deps = [dependency('pangocairo', include_type: 'system'), cc.find_library('gif')]
draw_library = static_library('draw', sources['draw'], c_pch: 'pch/gio-pch.h', dependencies: [engine, drawing_deps])
draw = declare_dependency(link_with: draw_library, dependencies: [engine, drawing_deps])

probe_sources = files(
  'backend/plain/linear.c',
  'backend/plain/norms.c',
  'backend/plain/plain.c',
  'backend/plain/pool.c',
  'backend/plain/values.c',
  'experiment/line-probe.c',
)

subdir('app')
