core_sources += files(
  'coefs.c',
  'convolver.c',
  'design.c',
  'detector.c',
  'network.c',
  'peaks.c',
  'playback.c',
  'resonances.c',
  'sensitivity.c',
  'spectrum.c',
  'statistics.c',
  'suppressor.c',
)
