core_sources += files('crossfeed.c')
