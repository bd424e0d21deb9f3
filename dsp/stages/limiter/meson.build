core_sources += files('limiter.c', 'true_peak.c')
