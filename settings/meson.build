settings_dep = declare_dependency(dependencies: params_dep)
