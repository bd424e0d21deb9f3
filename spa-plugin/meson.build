if not get_option('native')
  subdir_done()
endif

# As system headers, since their inline code doesn't meet our warnings.
spa_dep = dependency('libspa-0.2', include_type: 'system')
libpipewire_dep = dependency('libpipewire-0.3', version: '>= 0.3.65', include_type: 'system')

spa_common_dep = declare_dependency(
  link_with: static_library('velour-spa-common', 'layout.c', 'props.c',
    dependencies: [params_dep, spa_dep],
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ),
  dependencies: [dsp_dep, spa_dep],
)

# PipeWire finds the node as velour/libspa-velour, so the build tree needs that folder too.
subdir('velour')
subdir('module')
