import_dep = declare_dependency(
  link_with: static_library('velour-import',
    'apo.c', 'apo-words.c', 'apo-write.c', 'fit.c',
    'ee.c', 'ee-compressors.c', 'ee-dynamics.c', 'ee-effects.c', 'ee-filters.c', 'ee-keys.c',
    'ee-model.c',
    dependencies: [settings_dep, ir_dep, json_dep],
  ),
  dependencies: [settings_dep, ir_dep, json_dep],
)
