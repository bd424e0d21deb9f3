core_sources += files('room.c', 'tank.c')
