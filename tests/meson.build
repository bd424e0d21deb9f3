if not get_option('tests')
  subdir_done()
endif

# cmocka 2 deprecates macros whose successors cmocka 1 lacks.
cmocka_dep = declare_dependency(
  dependencies: dependency('cmocka'),
  compile_args: '-DCMOCKA_DISABLE_DEPRECATION_WARNINGS',
)

subdir('unit/dsp')
subdir('unit/table')
subdir('unit/settings')
subdir('unit/lint')
subdir('unit/router')
subdir('unit/spa')
subdir('fuzz')

if get_option('controller')
  # With -DPIC, ALSA's headers give a plugin the symbol that dlopen() needs.
  shared_module('alsa-tap', 'integration/harness/alsa-tap.c',
    c_args: '-DPIC',
    include_directories: top_inc,
    dependencies: dependency('alsa'),
  )
endif
