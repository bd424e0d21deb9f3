core_sources += files(
  'coefs.c',
  'convolver.c',
  'design.c',
  'detector.c',
  'sensitivity.c',
  'spectrum.c',
  'suppressor.c',
)
