# The generator runs during the build, so in a cross build it is compiled for the build machine.
add_languages('c', native: true)
generate = executable('generate', 'generate.c', '../dsp/params.c',
  c_args: '-D_GNU_SOURCE',
  include_directories: top_inc,
  dependencies: meson.get_compiler('c', native: true).find_library('m'),
  native: true,
)

template_parts = files(
  'templates/parts/client-modules',
  'templates/parts/context',
  'templates/parts/editing',
  'templates/parts/filter-chain-args',
  'templates/parts/native-args',
  'templates/parts/output-props',
  'templates/parts/sink-props',
  'templates/parts/streams',
)

generated = [
  'parameters.md',
  'filter-chain.conf',
  'drop-in-filter-chain.conf',
  'example-ducking.conf',
  'example-eq.conf',
]
if get_option('native')
  generated += ['native.conf', 'drop-in-native.conf']
endif

foreach name : generated
  custom_target(name,
    output: name,
    command: [generate, meson.current_source_dir() / 'templates', name],
    depend_files: [template_parts, 'templates' / name],
    capture: true,
    build_by_default: true,
    install: name.endswith('.conf'),
    install_dir: get_option('datadir') / 'velour',
  )
endforeach

pipewire_libs = dependency('libpipewire-0.3', required: false)
if pipewire_libs.found()
  configure_file(
    input: 'drop-in-service.conf.in',
    output: '@BASENAME@',
    configuration: {
      'libdir': get_option('prefix') / get_option('libdir'),
      'system_libdir': pipewire_libs.get_variable('libdir'),
    },
    install_dir: get_option('datadir') / 'velour',
  )
endif

subdir('presets')
subdir('snippets')
subdir('completions')
