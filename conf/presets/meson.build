# The copies in the build tree are for programs that run from there.
foreach name : [
  'bass', 'default', 'game', 'hall', 'laptop', 'movie', 'music', 'smooth', 'voice', 'wide',
]
  import('fs').copyfile(name + '.ini',
    install: true,
    install_dir: get_option('datadir') / 'velour' / 'presets',
  )
endforeach
