if not get_option('controller')
  subdir_done()
endif

test('router-policy',
  executable('test-policy', 'test-policy.c', 'desktop.c', dependencies: [policy_dep, cmocka_dep]),
  suite: 'router',
)

test('router-watchdog',
  executable('test-watchdog', 'test-watchdog.c', 'desktop.c', '../../../ctl/router/watchdog.c',
    dependencies: [policy_dep, cmocka_dep]),
  suite: 'router',
)
