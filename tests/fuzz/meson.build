if not get_option('controller')
  subdir_done()
endif

# Any compiler checks the targets; only the build that scripts/fuzz sets up can link them.
fuzzing = get_option('c_args').contains('-fsanitize=fuzzer-no-link')

targets = {'value': settings_dep, 'preset': settings_dep, 'state': settings_dep,
  'config': lint_dep, 'apo': import_dep, 'easy-effects': import_dep}
if get_option('native')
  targets += {'props': spa_common_dep}
endif

foreach name, needs : targets
  build_target('fuzz-' + name, 'fuzz-' + name + '.c',
    target_type: fuzzing ? 'executable' : 'static_library',
    dependencies: needs,
    link_args: fuzzing ? '-fsanitize=fuzzer' : [],
  )
endforeach
