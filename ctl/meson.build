if not get_option('controller')
  subdir_done()
endif

ctl_systemd = dependency('libsystemd', version: '>= 247')
ctl_pipewire = dependency('libpipewire-0.3', version: '>= 0.3.65', include_type: 'system')
ctl_spa = dependency('libspa-0.2', include_type: 'system')

subdir('lint')

ctl_common = static_library('velour-ctl',
  'common/launch.c', 'common/paths.c', verify_sources,
  c_args: [
    '-DVELOUR_LIBDIR="@0@"'.format(get_option('libdir')),
    '-DPIPEWIRE_LIBDIR="@0@"'.format(ctl_pipewire.get_variable('libdir')),
    '-DPIPEWIRE_MODULE_DIR="@0@"'.format(ctl_pipewire.get_variable('moduledir')),
    '-DPIPEWIRE_SPA_DIR="@0@"'.format(ctl_spa.get_variable('plugindir')),
  ],
  dependencies: [lint_dep, ctl_systemd, ctl_pipewire],
)
ctl_common_dep = declare_dependency(link_with: ctl_common,
  dependencies: [lint_dep, ctl_systemd])

daemon_sources = files(
  'daemon/filter.c', 'daemon/fit.c', 'daemon/host.c', 'daemon/main.c', 'daemon/meters.c',
  'daemon/methods.c', 'daemon/properties.c', 'daemon/request.c', 'daemon/rules.c',
  'daemon/servers.c', 'daemon/service.c', 'daemon/store.c', 'daemon/timer.c',
  'daemon/tuning.c',
  'daemon/pipewire/apps.c', 'daemon/pipewire/graph.c', 'daemon/pipewire/host.c',
  'daemon/pipewire/keepsake.c', 'daemon/pipewire/metadata.c', 'daemon/pipewire/output.c',
  'daemon/pipewire/pods.c', 'daemon/pipewire/volume.c',
)
daemon_needs = [ctl_common_dep, ctl_pipewire, dsp_dep]

if get_option('pulseaudio')
  daemon_sources += files(
    'daemon/pulse/host.c', 'daemon/pulse/ladspa.c', 'daemon/pulse/loop.c', 'daemon/pulse/survey.c',
  )
  daemon_needs += declare_dependency(compile_args: '-DWITH_PULSEAUDIO',
    dependencies: dependency('libpulse'))
endif

velourd = executable('velourd', daemon_sources, dependencies: daemon_needs, install: true)

velourctl = executable('velourctl',
  'cli/client.c', 'cli/config.c', 'cli/doctor.c', 'cli/json.c', 'cli/main.c', 'cli/meter.c',
  'cli/presets.c', 'cli/rules.c', 'cli/status.c', 'cli/updown.c', 'cli/values.c',
  dependencies: [ctl_common_dep, dependency('json-c', include_type: 'system')],
  install: true,
)

subdir('data')

if get_option('tests')
  foreach name : ['card', 'headset', 'iec958', 'player']
    executable('test-' + name, '../tests/integration/ctl' / name + '.c',
      dependencies: [ctl_pipewire, ctl_systemd])
  endforeach
endif
