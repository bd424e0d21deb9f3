scdoc = find_program('scdoc', native: true, required: false)
pages = {}
if get_option('controller')
  pages += {'velourctl.1': 'man/velourctl.1.scd', 'velourctl-full.1': 'man/velourctl.1.scd',
    'velourd.1': 'man/velourd.1.scd'}
endif
if get_option('render')
  pages += {'velour-render.1': 'man/velour-render.1.scd'}
endif
if not scdoc.found()
  subdir_done()
endif

pages += {
  'velour-keys.7': custom_target('velour-keys.7.scd',
    output: 'velour-keys.7.scd',
    command: [generate, meson.current_source_dir() / 'man', 'velour-keys.7.scd'],
    depend_files: 'man/velour-keys.7.scd',
    capture: true,
  ),
}

foreach name, source : pages
  custom_target(name,
    input: source,
    output: name,
    command: scdoc,
    feed: true,
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man' + name.split('.')[1],
  )
endforeach
