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
