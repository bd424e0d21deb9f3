if not get_option('controller') and not get_option('render')
  subdir_done()
endif

settings_sources = files(
  'fault.c', 'file.c', 'number.c', 'path.c', 'preset.c', 'preset-format.c', 'text.c', 'value.c',
)
settings_needs = [params_dep, dependency('inih')]

# velour-render needs only values and presets.
if get_option('controller')
  settings_sources += files(
    'config.c', 'config-blame.c', 'config-controls.c', 'config-graph.c', 'findings.c',
    'state.c', 'state-format.c', 'tree.c',
  )
  settings_needs += [dependency('json-c'), dependency('libspa-0.2', include_type: 'system')]
endif

settings_args = [
  '-DVELOUR_DATADIR="@0@"'.format(get_option('datadir')),
  '-DVELOUR_FULL_DATADIR="@0@"'.format(get_option('prefix') / get_option('datadir')),
]
settings_lib = static_library('velour-settings', settings_sources,
  c_args: settings_args,
  dependencies: settings_needs,
)
settings_dep = declare_dependency(link_with: settings_lib, dependencies: params_dep)
