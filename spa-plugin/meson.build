if not get_option('native') and not get_option('controller')
  subdir_done()
endif

# As system headers, since their inline code doesn't meet our warnings.
spa_dep = dependency('libspa-0.2', include_type: 'system')

props_dep = declare_dependency(
  link_with: static_library('velour-props', 'positions.c', 'props.c',
    dependencies: [params_dep, spa_dep],
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ),
  dependencies: [params_dep, spa_dep],
)

if not get_option('native')
  subdir_done()
endif

libpipewire_dep = dependency('libpipewire-0.3', version: '>= 0.3.65', include_type: 'system')
has_target_rate = cc.has_member('struct spa_io_clock', 'target_rate',
  prefix: '#include <spa/node/io.h>',
  dependencies: spa_dep,
)

spa_common_dep = declare_dependency(
  link_with: static_library('velour-spa-common', 'glue.c', 'runner.c',
    c_args: has_target_rate ? ['-DHAVE_TARGET_RATE'] : [],
    dependencies: [dsp_dep, props_dep, ir_dep],
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ),
  dependencies: [dsp_dep, props_dep, ir_dep],
)

# PipeWire finds the node as velour/libspa-velour, so the build tree needs that folder too.
subdir('velour')
subdir('module')
