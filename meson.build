project('velour', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'buildtype=release', 'warning_level=2'],
)

cc = meson.get_compiler('c')

# Without contraction or fast-math, every compiler and vector width gives the same bits.
add_project_arguments(
  '-D_GNU_SOURCE', '-DVELOUR_VERSION="@0@"'.format(meson.project_version()),
  '-ffp-contract=off', '-fno-fast-math',
  '-Wshadow', '-Wconversion', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla',
  language: 'c',
)

# Headers are named from the top of the tree: #include "dsp/engine.h".
top_inc = include_directories('.')
m_dep = cc.find_library('m')

subdir('base')
subdir('dsp')
subdir('ladspa')
subdir('conf')
subdir('ir')
subdir('settings')
subdir('spa-plugin')
subdir('ctl')
subdir('render')
subdir('bench')
subdir('train')
subdir('docs')
subdir('tests')

summary({
  'Controller': get_option('controller'),
  'PulseAudio': get_option('controller') and get_option('pulseaudio'),
  'Native node': get_option('native'),
  'velour-render': get_option('render'),
  'Tests': get_option('tests'),
}, bool_yn: true)
