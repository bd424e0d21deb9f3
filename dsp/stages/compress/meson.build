core_sources += files('compress.c')
