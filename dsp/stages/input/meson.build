core_sources += files('input.c')
