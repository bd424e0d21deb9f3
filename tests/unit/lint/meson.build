if not get_option('controller')
  subdir_done()
endif

test('lint-config',
  executable('test-config', 'test-config.c', '../settings/support.c',
    dependencies: [lint_dep, cmocka_dep],
  ),
  suite: 'lint',
  timeout: 120,
)
