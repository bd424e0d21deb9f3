params_sources = files(
  'biquad.c', 'equaliser.c', 'gains.c', 'layout.c', 'params.c', 'swing.c', 'transition.c',
)
params_lib = static_library('velour-params', params_sources,
  include_directories: top_inc,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
params_dep = declare_dependency(link_with: params_lib, include_directories: top_inc,
  dependencies: m_dep)

# Compiled once for each instruction set: see base/isa.h.
core_sources = files(
  'action.c',
  'base/cascade.c',
  'base/fft.c',
  'base/filter.c',
  'base/lookahead.c',
  'base/regrid.c',
  'chain.c',
  'clock.c',
  'slots.c',
)
# Each stage's folder adds its own sources.
foreach line : import('fs').read('stages.def').split('\n')
  if line.startswith('#include "dsp/stages/')
    subdir('stages' / line.split('/')[2])
  endif
endforeach
core_args = ['-fno-math-errno', '-Wdouble-promotion']
# Left to itself, gcc puts each chain of sums in one run, and the processor then waits on it.
core_args += cc.get_supported_arguments('-fno-tree-ter')

engine_sources = files('asset.c', 'engine.c')
baseline_args = []
other_copies = []
if host_machine.cpu_family() == 'x86_64'
  baseline_args += '-DVELOUR_HAS_AVX2_COPY'
  other_copies += static_library('velour-dsp-avx2', core_sources,
    c_args: core_args + ['-DVELOUR_AVX2', '-mavx2'],
    include_directories: top_inc,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
endif

dsp_lib = static_library('velour-dsp', engine_sources, core_sources,
  c_args: core_args + baseline_args,
  link_with: other_copies,
  dependencies: params_dep,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
dsp_dep = declare_dependency(link_with: dsp_lib, dependencies: params_dep)
