# A longer table changes every enum, so all that reads it is compiled again.
test('table',
  executable('test-table', 'test-table.c', 'probe.c', params_sources, core_sources, engine_sources, rig_sources,
    '../../../ladspa/labels.c',
    '../../../spa-plugin/runner.c',
    c_args: '-DVELOUR_TEST_STAGE="tests/unit/table/stage.def"',
    include_directories: top_inc,
    dependencies: [cmocka_dep, m_dep],
  ),
  suite: 'dsp',
)
