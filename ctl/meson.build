if not get_option('controller')
  subdir_done()
endif

ctl_systemd = dependency('libsystemd', version: '>= 247')
ctl_pipewire = dependency('libpipewire-0.3', version: '>= 0.3.65', include_type: 'system')
ctl_spa = dependency('libspa-0.2', include_type: 'system')

subdir('lint')

ctl_common = static_library('velour-ctl',
  'common/launch.c', 'common/paths.c', 'common/process.c', 'common/timer.c', 'common/values.c',
  verify_sources,
  c_args: [
    '-DVELOUR_LIBDIR="@0@"'.format(get_option('libdir')),
    '-DPIPEWIRE_LIBDIR="@0@"'.format(ctl_pipewire.get_variable('libdir')),
    '-DPIPEWIRE_MODULE_DIR="@0@"'.format(ctl_pipewire.get_variable('moduledir')),
    '-DPIPEWIRE_SPA_DIR="@0@"'.format(ctl_spa.get_variable('plugindir')),
  ],
  dependencies: [lint_dep, props_dep, ctl_systemd, ctl_pipewire],
)
ctl_common_dep = declare_dependency(link_with: ctl_common,
  dependencies: [lint_dep, ctl_systemd])

graph_needs = [ctl_common_dep, ctl_pipewire, json_dep, props_dep]
graph_dep = declare_dependency(
  link_with: static_library('velour-graph',
    'graph/assignments.c', 'graph/graph.c', 'graph/lookup.c', 'graph/pods.c', 'graph/registry.c',
    'graph/requests.c', 'graph/topology.c',
    dependencies: graph_needs,
  ),
  dependencies: graph_needs,
)

policy_dep = declare_dependency(
  link_with: static_library('velour-policy',
    'router/actions.c', 'router/bindings.c', 'router/parking.c', 'router/policy.c',
    'router/quirks.c',
    'router/session.c', 'router/share.c', 'router/streams.c',
    dependencies: graph_dep,
  ),
  dependencies: graph_dep,
)

executable('velour-router',
  'router/apply.c', 'router/main.c', 'router/priority.c', 'router/revive.c', 'router/targets.c',
  'router/watchdog.c',
  dependencies: policy_dep,
  install: true,
  install_dir: get_option('libdir') / 'velour',
)

daemon_sources = files(
  'daemon/child.c', 'daemon/config.c', 'daemon/history.c', 'daemon/host.c', 'daemon/layers.c',
  'daemon/edits.c', 'daemon/jumps.c', 'daemon/main.c', 'daemon/outputs.c', 'daemon/servers.c',
  'daemon/service.c', 'daemon/store.c', 'daemon/upgrade.c',
  'daemon/bus/apps.c', 'daemon/bus/bus.c', 'daemon/bus/devices.c', 'daemon/bus/interface.c',
  'daemon/bus/audition.c', 'daemon/bus/corrections.c', 'daemon/bus/history.c',
  'daemon/bus/meters.c', 'daemon/bus/methods.c', 'daemon/bus/presets.c',
  'daemon/bus/properties.c', 'daemon/bus/request.c',
  'daemon/pipewire/admit.c', 'daemon/pipewire/card.c', 'daemon/pipewire/flow.c',
  'daemon/pipewire/generate.c', 'daemon/pipewire/host.c',
  'daemon/pipewire/instances.c', 'daemon/pipewire/meters.c', 'daemon/pipewire/rate.c',
  'daemon/pipewire/retire.c', 'daemon/pipewire/router.c', 'daemon/pipewire/spec.c',
)
daemon_needs = [graph_dep, dsp_dep, ir_dep]

full_cli_sources = files(
  'cli/full/compare.c', 'cli/full/import.c', 'cli/full/loudness.c', 'cli/full/meter.c',
  'cli/full/meter-draw.c', 'cli/full/panel.c', 'cli/full/response.c', 'cli/full/tap-pipewire.c',
)
full_cli_needs = [graph_dep, dsp_dep, dependency('libebur128'), dependency('ncursesw')]

if get_option('pulseaudio')
  daemon_sources += files(
    'daemon/pulse/host.c', 'daemon/pulse/ladspa.c', 'daemon/pulse/loop.c', 'daemon/pulse/registry.c',
    'daemon/pulse/routing.c',
  )
  daemon_needs += declare_dependency(compile_args: '-DWITH_PULSEAUDIO',
    dependencies: dependency('libpulse'))
  full_cli_sources += files('cli/full/tap-pulseaudio.c')
  full_cli_needs += declare_dependency(compile_args: '-DWITH_PULSEAUDIO',
    dependencies: dependency('libpulse-simple'))
endif

velourd = executable('velourd', daemon_sources, dependencies: daemon_needs, install: true)

cli_needs = [ctl_common_dep, import_dep]
cli_dep = declare_dependency(
  link_with: static_library('velour-cli',
    'cli/client.c', 'cli/config.c', 'cli/correction.c', 'cli/chart.c', 'cli/doctor.c', 'cli/help.c',
    'cli/json.c', 'cli/list.c', 'cli/presets.c', 'cli/rules.c', 'cli/status.c', 'cli/updown.c',
    'cli/values.c',
    dependencies: cli_needs,
  ),
  dependencies: cli_needs,
)

velourctl = executable('velourctl', 'cli/main.c', dependencies: cli_dep, install: true)

executable('velourctl-full', 'cli/main.c', full_cli_sources,
  c_args: '-DIS_FULL_CLI',
  dependencies: [cli_dep, full_cli_needs],
  install: true,
)

subdir('data')

if get_option('tests')
  foreach name : ['card', 'game', 'headset', 'iec958', 'player']
    executable('test-' + name, '../tests/integration/ctl' / name + '.c',
      dependencies: [ctl_pipewire, ctl_systemd, m_dep])
  endforeach
endif
