if get_option('controller')
  install_data('hyprland.conf', 'sway.conf', 'sxhkdrc', 'waybar.css', 'waybar.jsonc',
    install_dir: get_option('datadir') / 'velour/snippets')
endif
