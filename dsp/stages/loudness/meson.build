core_sources += files('loudness.c')
