# The copies in the build tree are for programs that run from there.
foreach name : [
  'bass', 'default', 'even', 'game', 'hall', 'headphones', 'laptop', 'movie', 'music', 'night',
  'smooth', 'voice', 'wide',
]
  import('fs').copyfile(name + '.ini',
    install: true,
    install_dir: get_option('datadir') / 'velour' / 'presets',
  )
endforeach
