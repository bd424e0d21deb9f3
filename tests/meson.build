if not get_option('tests')
  subdir_done()
endif

cmocka_dep = dependency('cmocka')

subdir('unit/dsp')
subdir('unit/table')
subdir('unit/settings')
subdir('unit/lint')
subdir('unit/router')
subdir('unit/spa')
subdir('fuzz')
