core_sources += files('dialogue.c')
