if not get_option('render')
  subdir_done()
endif

velour_render = executable('velour-render',
  'channels.c', 'input.c', 'main.c', 'options.c', 'output.c', 'plot.c', 'spectrum.c', 'stream.c',
  'survey.c', 'svg.c',
  dependencies: [dsp_dep, settings_dep, dependency('sndfile', version: '>= 1.1.0')],
  install: true,
)
