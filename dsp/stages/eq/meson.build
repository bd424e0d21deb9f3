core_sources += files('eq.c')
