if not get_option('native')
  subdir_done()
endif

# `scripts/test --sanitize thread` runs the suite "threads".
test('spa-threads',
  executable('test-threads', 'test-threads.c',
    link_with: spa_node_lib,
    dependencies: [spa_common_dep, cmocka_dep, dependency('threads')],
  ),
  suite: ['spa', 'threads'],
  timeout: 120,
)

test('spa-runner',
  executable('test-runner', 'test-runner.c',
    link_with: spa_node_lib,
    dependencies: [spa_common_dep, cmocka_dep],
    link_args: ['-Wl,--wrap=velour_new', '-Wl,--wrap=velour_free'],
  ),
  suite: 'spa',
)

test('spa-props',
  executable('test-props', 'test-props.c', dependencies: [spa_common_dep, cmocka_dep]),
  suite: 'spa',
)
