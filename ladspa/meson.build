cc.has_header('ladspa.h', required: true)

ladspa_dir = get_option('libdir') / 'ladspa'
ladspa_plugin = shared_module('velour', 'plugin.c', 'ports.c',
  name_prefix: '',
  dependencies: dsp_dep,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: ladspa_dir,
)
