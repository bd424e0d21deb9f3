core_sources += files('stereo.c')
