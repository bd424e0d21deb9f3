programs = []
if get_option('controller')
  programs += 'velourctl'
endif
if get_option('render')
  programs += 'velour-render'
endif
if programs.length() == 0
  subdir_done()
endif

# One script knows the words, and each shell's file only hands them over.
datadir = get_option('datadir')
custom_target('complete',
  output: 'complete',
  command: [generate, meson.current_source_dir(), 'complete.sh'],
  depend_files: 'complete.sh',
  capture: true,
  install: true,
  install_dir: datadir / 'velour',
  install_mode: 'rwxr-xr-x',
)

places = {'complete': get_option('prefix') / datadir / 'velour/complete'}
configure_file(input: 'velour.zsh', output: '_velour', configuration: places,
  install_dir: datadir / 'zsh/site-functions')
foreach program : programs
  configure_file(input: 'velour.bash', output: program, configuration: places,
    install_dir: datadir / 'bash-completion/completions')
  configure_file(input: 'velour.fish', output: program + '.fish',
    configuration: places + {'program': program},
    install_dir: datadir / 'fish/vendor_completions.d')
endforeach
