base_lib = static_library('velour-base',
  'fault.c', 'file.c', 'log.c', 'number.c', 'path.c', 'text.c',
  c_args: [
    '-DVELOUR_DATADIR="@0@"'.format(get_option('datadir')),
    '-DVELOUR_FULL_DATADIR="@0@"'.format(get_option('prefix') / get_option('datadir')),
  ],
  include_directories: top_inc,
  dependencies: m_dep,
)
base_dep = declare_dependency(link_with: base_lib, include_directories: top_inc)
