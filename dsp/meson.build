params_lib = static_library('velour-params', 'params.c',
  include_directories: top_inc,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
params_dep = declare_dependency(link_with: params_lib, include_directories: top_inc,
  dependencies: m_dep)

dsp_lib = static_library('velour-dsp', 'engine.c',
  dependencies: params_dep,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
dsp_dep = declare_dependency(link_with: dsp_lib, dependencies: params_dep)
