if not get_option('controller') and not get_option('render')
  subdir_done()
endif

settings_sources = files('layers.c', 'preset.c', 'preset-format.c', 'value.c')
settings_needs = [base_dep, params_dep, dependency('inih')]

# velour-render needs only values and presets.
if get_option('controller')
  settings_sources += files('apps.c', 'state.c', 'state-format.c')
  settings_needs += dependency('json-c')
endif

settings_lib = static_library('velour-settings', settings_sources,
  c_args: '-DVELOUR_HAS_NATIVE=@0@'.format(get_option('native').to_int()),
  dependencies: settings_needs,
)
settings_dep = declare_dependency(link_with: settings_lib, dependencies: [base_dep, params_dep])
