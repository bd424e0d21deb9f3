core_sources += files('chorus.c')
