# The plug-in's own sources, built against the emulation. It is never installed.
can_emulate = host_machine.cpu_family() == 'x86_64' and add_languages('cpp', native: false, required: false)
if not can_emulate
  subdir_done()
endif

emulated_kernels = []
foreach name : cuda_kernel_names
  emulated_kernels += configure_file(
    input: 'kernel.cpp.in',
    output: name + '.cpp',
    configuration: {'SOURCE': 'backend/cuda' / name + '.cu'},
  )
endforeach

emulated = shared_module(
  'emulated-cuda',
  cuda_host_sources,
  emulated_kernels,
  files('blas.c', 'device.c', 'fibers.c', 'memory.c', 'streams.c'),
  name_prefix: '',
  c_args: '-DDV_CUDA_KERNELS="emulated"',
  cpp_args: ['-Wno-unknown-pragmas', '-Wno-unused-parameter', '-fno-strict-aliasing', '-fno-math-errno'],
  link_args: cuda_link_args,
  dependencies: engine,
  gnu_symbol_visibility: 'hidden',
  override_options: ['cpp_std=gnu++17', 'cpp_eh=none', 'cpp_rtti=false', 'optimization=2'],
)
