if not get_option('controller') and not get_option('render')
  subdir_done()
endif

settings_tests = ['value', 'file', 'preset']
if get_option('controller')
  settings_tests += ['state', 'profiles']
endif

foreach name : settings_tests
  test('settings-' + name,
    executable('test-' + name, 'test-' + name + '.c', 'support.c',
      dependencies: [settings_dep, cmocka_dep],
    ),
    suite: 'settings',
    timeout: 120,
  )
endforeach
