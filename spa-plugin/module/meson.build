shared_module('pipewire-module-velour', 'args.c', 'meter-node.c', 'module.c', 'streams.c',
  dependencies: [spa_common_dep, libpipewire_dep],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'pipewire-0.3',
)
