cc.has_header('ladspa.h', required: true)

labels_dep = declare_dependency(
  link_with: static_library('velour-labels', 'labels.c',
    dependencies: params_dep,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ),
  dependencies: params_dep,
)

ladspa_dir = get_option('libdir') / 'ladspa'
ladspa_plugin = shared_module('velour', 'controls.c', 'plugin.c', 'ports.c',
  name_prefix: '',
  dependencies: [dsp_dep, labels_dep],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: ladspa_dir,
)
