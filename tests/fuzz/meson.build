if not get_option('controller')
  subdir_done()
endif

# Any compiler checks the targets; only the build that scripts/fuzz sets up can link them.
fuzzing = get_option('c_args').contains('-fsanitize=fuzzer-no-link')

foreach name, needs : {
  'value': settings_dep,
  'preset': settings_dep,
  'state': settings_dep,
  'config': settings_dep,
}
  build_target('fuzz-' + name, 'fuzz-' + name + '.c',
    target_type: fuzzing ? 'executable' : 'static_library',
    dependencies: needs,
    link_args: fuzzing ? '-fsanitize=fuzzer' : [],
  )
endforeach
