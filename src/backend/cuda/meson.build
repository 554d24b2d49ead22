# The plug-in. Meson's own CUDA language misses changes to headers and names architectures that nvcc has dropped.
cuda_host_sources = files('conv-plan.c', 'fusing.c', 'gpu.c', 'network.c', 'owner.c', 'pass.c', 'program.c', 'team.c', 'watch.c')
cuda_kernel_names = ['conv-direct', 'conv-tiled', 'fused', 'matmul', 'moves', 'pool', 'rows', 'summary', 'sums', 'terms', 'values']
cuda_link_args = ['-Wl,--exclude-libs,ALL']
cuda_found = false

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
if not nvcc.found()
  subdir_done()
endif

toolkit = fs.parent(fs.parent(run_command('realpath', nvcc.full_path(), check: true).stdout().strip()))
toolkit_dirs = [toolkit / 'lib64', toolkit / 'lib']
cudart = cc.find_library('cudart_static', dirs: toolkit_dirs, required: get_option('cuda'))
cublas = cc.find_library('cublas', dirs: toolkit_dirs, required: get_option('cuda'))
if not cudart.found() or not cublas.found()
  subdir_done()
endif

nvcc_args = [
  '-std=c++17',
  '-O3',
  '-Xcompiler=-fPIC,-fvisibility=hidden,-fno-exceptions,-fno-threadsafe-statics,-Wall,-Wextra,-Wno-unused-parameter',
  '-I' + meson.project_source_root() / 'src',
]
foreach folder : run_command(find_program('pkg-config'), '--cflags-only-I', 'gio-2.0', check: true).stdout().split()
  nvcc_args += ['-isystem', folder.substring(2)]
endforeach
if get_option('werror')
  nvcc_args += ['-Werror=all-warnings', '-Xcompiler=-Werror', '-Xptxas=--warn-on-spills,--warning-as-error']
endif

# The last one's PTX serves the cards that are newer. A Toolkit before 12.8 knows no Blackwell.
known = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
architectures = []
foreach number : get_option('gpu_archs')
  architectures += 'sm_' + number in known ? [number] : []
endforeach
assert(architectures.length() > 0, 'This nvcc knows none of gpu_archs')
foreach number : architectures
  nvcc_args += '-gencode=arch=compute_@0@,code=sm_@0@'.format(number)
endforeach
nvcc_args += '-gencode=arch=compute_@0@,code=compute_@0@'.format(architectures[-1])

ccache = find_program('ccache', required: false)
cuda_objects = []
foreach name : cuda_kernel_names
  cuda_objects += custom_target(
    input: name + '.cu',
    output: name + '.o',
    depfile: name + '.d',
    command: [ccache.found() ? ccache : [], nvcc, nvcc_args, '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
  )
endforeach

cuda_found = true
cuda_plugin = shared_module(
  'diverge-cuda',
  cuda_host_sources,
  cuda_objects,
  name_prefix: '',
  c_args: ['-isystem', toolkit / 'include'],
  link_args: cuda_link_args,
  dependencies: [engine, cudart, cublas, dependency('threads'), cc.find_library('dl'), cc.find_library('rt')],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: plugin_dir,
  install_rpath: ':'.join(toolkit_dirs),
)
