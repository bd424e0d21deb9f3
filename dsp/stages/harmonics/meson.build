core_sources += files('harmonics.c')
