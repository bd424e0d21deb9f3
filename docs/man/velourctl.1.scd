velourctl(1)

# NAME

velourctl - switch, tune and check Velour's system-wide audio effects

# SYNOPSIS

*velourctl* [_command_] [_argument_...] [_option_...]

# DESCRIPTION

Velour puts a resonance suppressor, bass boost, equaliser and other effects
between your apps and the output device, on PipeWire or PulseAudio. *velourctl* controls
it through *velourd*(1). With no command, it runs *status*.

Changes apply at once and are remembered. A command that only asks starts
nothing, and takes *--json*. Bad input gets one line and changes nothing.

On PipeWire, each output device has its own Velour. Commands act on the default
device, or on the one that *--device* _name_ gives. A change that is made with
*--device* is remembered for that device alone.

# STARTING AND STOPPING

*up* [*--engine* filter-chain|native] [*--autostart*] [*--wait*]
	Put the desktop's sound through Velour, and return once that is so. It is
	safe to repeat. *--engine* picks the host on PipeWire and is remembered:
	native is the default, unless you have a filter-chain.conf of your own.
	*--autostart* does the same at every login. *--wait* waits up to 30 seconds
	for the sound server.

*down* [*--autostart*]
	Take Velour out. The default device and all volumes stay as they are. If the
	sound gets louder, it first rises over 3 seconds, and *down* says by how much.
	*--autostart* also stops it from starting at login.

*status* [*--follow*] [*--json*|*--waybar*]
	Show what is on, the preset, device, rate and latency, and whether sound
	really passes through. *--follow* prints a line at once and another on each
	change, across restarts. *--waybar* prints a custom module for Waybar.

*doctor*
	Say why it doesn't work, and what to do about it.

# SWITCHES AND VALUES

*on*, *off*, *toggle* [_effect_]
	Switch one effect, or without one, all of Velour. Off is a true bypass, but
	keeps as a plain gain what the device's own settings take off the midrange.
	*toggle* prints the new state. The effects are dialogue, level, compress,
	suppress, harmonics, bass, room, chorus, stereo, crossfeed, eq, loudness and
	action.

*get* _key_
	Print the bare value.

*set* _key_ _value_ [_key_ _value_...]
	Check all the values, then apply them together. *velour-keys*(7) has the
	keys and how to write values, such as 6dB, 2.5kHz, hard, and the step 2+.
	_key_=_value_ will do too.

*reset* [_key_...]
	Forget the saved value of these keys, or of all, and use the config's. A
	device's correction stays, unless its keys are named.

*list* [*--all*] [_prefix_]
	Show the keys with their values and ranges. Bands that are not in use are
	shown with *--all*, or with a prefix such as suppress.band1.

*action*
	Fire the action envelope. After *on action*, bass, room and chorus are silent
	until actions call them up.

*meter*
	Draw levels, gain reduction and the suppressor's cuts live, and name the
	resonances that it has found. *--json* streams the readings. It needs the native engine. q leaves it.

# TUNING BY EAR

*help* _key_|_effect_
	Say what it does, and give its range, its default and its present value.

*tune*
	Show the main keys beside the meters. The arrow keys pick and change them,
	space switches an effect, u undoes, and q leaves.

*compare* [_preset_]
	Switch with the space key between the present sound and the plain one, or a
	preset. The louder of the two is turned down to match. q ends it. Nothing is
	saved.

*undo*, *redo*
	Step through the last 100 changes of values, presets, bindings and
	corrections. The steps of a held key count as one change.

# CORRECTING A DEVICE

A correction belongs to one device, by default the one in use. No preset changes
it. When a command takes its attenuation away, the sound rises over 3 seconds,
and the command says by how much.

*eq import* _file_ [_device_]
	Read the text of AutoEQ, Equalizer APO, REW or squig.link, with up to 64
	bands. The file is not needed afterwards. One that would raise any frequency
	by more than 12 dB is turned down.

*eq show*, *eq export*, *eq clear* [_device_]
	Draw the equaliser, print it as Equalizer APO text, or remove it.

*ir load* _file_ [_device_]
	Play through a copy of an impulse response. One that would make pink noise
	more than 3 dB louder, or raise any frequency by more than 12 dB, is turned
	down. It needs the native engine.

*ir show*, *ir clear* [_device_]
	Draw the response's curve, or remove it.

# PRESETS

A preset sets every key but the master switch, a device's correction, and those
that are never saved. *load* and *show* also take the path of a file.

*preset list*
	Show each preset and its purpose. A star marks the one in use.

*preset load* _name_, *preset next*, *preset prev*
	Use a preset. *next* and *prev* go round the list, and print the name.

*preset save* _name_
	Save the present values. Your preset hides a shipped one of the same name.

*preset delete* _name_
	Delete one of your own presets, unless a device is bound to it.

*preset show* [_name_]
	Print a preset, or the one in use, as a file.

*preset import* [_file_ [_name_]]
	Convert an output preset of Easy Effects or PulseEffects, and say what became
	of each plugin. With no file, bring over all their presets, impulse
	responses, device bindings and blocklists. Nothing is overwritten.

# DEVICES AND APPS

*device list*
	Show the output devices, their presets and their corrections. A star marks
	the one in use. A card's speakers and its headphone socket count as two devices.

*device bind* _preset_ [_device_]
	Use this preset whenever that device, or the present one, is in use. Changes
	made meanwhile are remembered for that device alone.

*device unbind* [_device_]
	Give the device your ordinary settings again.

*app list*
	Show the apps that are playing or have a rule.

*app exclude* _name_, *app include* _name_
	Send an app's sound around Velour, or through it. *exclude* says if the app
	will be louder. Not on PulseAudio.

# THE CONFIG

On PipeWire, the effects run from a config file that you may edit. A saved value
wins over the config, until you edit that key in the config. These commands use
the config of the present engine; *edit* and *check* also take *--engine*.

*edit*
	Copy the shipped config to your folder if need be, open it in $VISUAL or
	$EDITOR, check it and reload.

*check* [_file_]
	Print, with its line, whatever PipeWire would ignore, misread or die of. Then
	play the config, unheard, in a private PipeWire, and print what fails to start
	or loses a channel. A config that fails is never run, and never replaces the
	one that is playing.

*reload*
	Check the config and run it.

*export*
	Print the present values as a control block, to paste into a config.

# EXIT STATUS

*0*
	Done.

*1*
	Bad usage, a bad value, or a config with mistakes.

*2*
	Nothing to talk to: no session bus, no sound server, or Velour is not running.

*3*
	The command failed.

# FILES

These follow $XDG_CONFIG_HOME and $XDG_STATE_HOME. Files over 1 MiB are refused.

_~/.config/velour/filter-chain.conf_, _~/.config/velour/native.conf_
	Your configs. Velour never rewrites them.

_~/.config/velour/presets/NAME.ini_
	Your presets.

_~/.local/state/velour/state.json_
	Saved values and rules. A damaged one is kept as state.json.damaged-1.

_~/.local/state/velour/undo/_, _redo/_, _responses/_
	The history of changes, and the copies of impulse responses.

_PREFIX/bin/velourctl-full_
	The commands that need larger libraries. *velourctl* runs it by itself.

_PREFIX/share/velour/_
	The shipped configs and presets, and snippets for Waybar and hotkeys.

# SEE ALSO

*velour-keys*(7), *velourd*(1), *velour-render*(1), *pipewire*(1)
