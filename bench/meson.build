if not get_option('tests')
  subdir_done()
endif

host_dep = declare_dependency(sources: files('host.c'), include_directories: top_inc,
  dependencies: [m_dep, dependency('dl')])

sndfile_for_bench = dependency('sndfile', required: false, disabler: true)
executable('velour-speed', 'speed.c', 'racks.c',
  c_args: '-DVELOUR_PLUGIN="@0@"'.format(ladspa_plugin.full_path()),
  dependencies: [host_dep, sndfile_for_bench],
)

executable('velour-convolver-speed', 'convolver.c', dependencies: dsp_dep)
