lint_lib = static_library('velour-lint',
  'config.c', 'config-controls.c', 'config-graph.c', 'findings.c', 'log.c', 'tree.c',
  dependencies: [settings_dep, labels_dep, ctl_spa],
)
lint_dep = declare_dependency(link_with: lint_lib, dependencies: [settings_dep, labels_dep])

# The part that plays a config. It needs libpipewire, and ctl/common/ to find the plugins.
verify_sources = files('playback.c', 'trial.c', 'trial-server.c', 'trial-session.c',
  'trial-signal.c', 'verify.c')
