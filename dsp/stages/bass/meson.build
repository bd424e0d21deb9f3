core_sources += files('bass.c')
