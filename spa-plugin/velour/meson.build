spa_node_lib = static_library('velour-spa-node', 'node.c', 'plugin.c', 'ports.c',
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
