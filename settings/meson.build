if not get_option('controller') and not get_option('render')
  subdir_done()
endif

json_dep = dependency('json-c', version: '>= 0.14', include_type: 'system')

settings_lib = static_library('velour-settings',
  'apps.c', 'kinship.c', 'preset.c', 'preset-format.c', 'preset-write.c', 'state.c',
  'state-devices.c', 'state-format.c', 'value.c',
  c_args: '-DVELOUR_HAS_NATIVE=@0@'.format(get_option('native').to_int()),
  dependencies: [base_dep, params_dep, json_dep, dependency('inih')],
)
settings_dep = declare_dependency(link_with: settings_lib, dependencies: [base_dep, params_dep])

subdir('import')
