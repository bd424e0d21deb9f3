core_sources += files('level.c', 'programme.c', 'recent.c')
