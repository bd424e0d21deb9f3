rig_sources = files('audio.c', 'channels.c', 'measure.c', 'rig.c')
rig_lib = static_library('dsp-rig', rig_sources,
  dependencies: [dsp_dep, cmocka_dep],
)

wrap_allocator = []
foreach name : ['malloc', 'calloc', 'realloc', 'aligned_alloc', 'posix_memalign', 'free']
  wrap_allocator += '-Wl,--wrap=' + name
endforeach

foreach name : ['action', 'bass', 'channels', 'chorus', 'clicks', 'compress', 'convolver',
                'engine', 'eq', 'harmonics', 'ir', 'jumps', 'ladspa', 'limiter', 'loudness',
                'network', 'properties', 'realtime', 'room', 'stereo']
  test(name,
    executable('test-' + name, 'test-@0@.c'.format(name),
      link_with: rig_lib,
      link_args: name == 'realtime' ? wrap_allocator : [],
      dependencies: [dsp_dep, cmocka_dep, name == 'ladspa' ? [host_dep, labels_dep] : []],
    ),
    args: name == 'ladspa' ? [ladspa_plugin] : [],
    suite: 'dsp',
    timeout: 900,
  )
endforeach

executable('print-output', 'print-output.c', link_with: rig_lib,
  dependencies: [dsp_dep, cmocka_dep])
