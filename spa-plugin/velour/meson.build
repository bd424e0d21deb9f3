has_target_rate = cc.has_member('struct spa_io_clock', 'target_rate',
  prefix: '#include <spa/node/io.h>',
  dependencies: spa_dep,
)

spa_node_lib = static_library('velour-spa-node', 'node.c', 'plugin.c', 'ports.c', 'runner.c',
  c_args: has_target_rate ? ['-DHAVE_TARGET_RATE'] : [],
  dependencies: spa_common_dep,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

shared_module('spa-velour',
  link_whole: spa_node_lib,
  dependencies: spa_common_dep,
  install: true,
  install_dir: get_option('libdir') / 'spa-0.2' / 'velour',
)
