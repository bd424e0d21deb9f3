if not get_option('render')
  subdir_done()
endif

# Those of FFmpeg 5.1. No other part of Velour may link them.
ffmpeg_deps = [
  dependency('libavformat', version: '>= 59.27', include_type: 'system'),
  dependency('libavcodec', version: '>= 59.37', include_type: 'system'),
  dependency('libavutil', version: '>= 57.28', include_type: 'system'),
  dependency('libswresample', version: '>= 4.7', include_type: 'system'),
]

velour_render = executable('velour-render',
  'analysis.c', 'channels.c', 'converter.c', 'learn.c', 'main.c', 'options.c', 'plot.c', 'spectrum.c',
  'stream.c', 'svg.c', 'tags.c',
  'read/decoder.c', 'read/demuxer.c', 'read/framing-flac.c', 'read/framing-mp3.c',
  'read/framing-ogg.c', 'read/framing-wav.c', 'read/input.c', 'read/parts.c', 'read/source.c',
  'read/trailer.c',
  'write/encoder.c', 'write/filetype.c', 'write/mark.c', 'write/output.c',
  # So that lrintf() is one instruction.
  c_args: '-fno-math-errno',
  dependencies: [dsp_dep, import_dep, ffmpeg_deps, dependency('threads')],
  install: true,
)
