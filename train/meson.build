if not get_option('tests')
  subdir_done()
endif

shared_module('front-end', 'front-end.c',
  name_prefix: '',
  dependencies: dsp_dep,
  gnu_symbol_visibility: 'hidden',
)
