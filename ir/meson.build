if not get_option('native') and not get_option('controller') and not get_option('render')
  subdir_done()
endif

ir_dep = declare_dependency(
  link_with: static_library('velour-ir', 'file.c', 'spectrum.c', 'asset.c', 'midrange.c',
    dependencies: [base_dep, dsp_dep, dependency('sndfile'), dependency('samplerate')],
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ),
  dependencies: [base_dep, dsp_dep],
)
