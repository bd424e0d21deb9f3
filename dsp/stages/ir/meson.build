core_sources += files('ir.c', 'partition.c', 'response.c')
