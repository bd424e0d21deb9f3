lint_lib = static_library('velour-lint',
  'config.c', 'config-blame.c', 'config-controls.c', 'config-graph.c', 'findings.c', 'tree.c',
  dependencies: [settings_dep, ctl_spa],
)
lint_dep = declare_dependency(link_with: lint_lib, dependencies: settings_dep)
