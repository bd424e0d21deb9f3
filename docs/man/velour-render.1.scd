velour-render(1)

# NAME

velour-render - run Velour's audio effects over a file

# SYNOPSIS

*velour-render* _in_ _out_ [_option_...]

*velour-render* _in_ *--plot* _file.svg_ [_option_...]

# DESCRIPTION

*velour-render* runs the same core as Velour's plugin, with no sound server or
service. It starts from the defaults in *velour-keys*(7), not from your saved
settings.

_in_ is anything that libsndfile reads, such as WAV, FLAC, Ogg Vorbis, Opus, MP3
and AIFF, at 8 to 384 kHz. Each of up to 32 channels is processed by its role,
and any others are kept as they are.

_out_ has the rate, channels, tags and length of _in_, and is aligned with it.
Its name must end in .wav, .flac, .aiff, .caf, .ogg, .opus or .mp3. It appears,
or replaces an older file, only when it is whole.

# OPTIONS

*-p*, *--preset* _name_
	Start from a preset. *velourctl preset list* shows them.

*-s*, *--set* _key_=_value_
	Change a value, over the preset if there is one. It may be repeated.

*--sidechain* _file_
	Let the suppressor analyse this file, and cut _in_ where the file has its
	peaks. It must have the rate of _in_. If it is shorter, silence follows it.

*--tail*
	Go on past the end of _in_ until the room has rung out.

*-f*, *--format* 24|16|float
	The samples of a lossless file; 24 bits by default. Integers are rounded
	without dither. float holds the plugin's very bits, and is not for FLAC.

*--plot* _file.svg_
	Draw the spectrum before and after, the sensitivity curve, and the
	suppressor's reduction over time and frequency. _out_ may then be left out.

*-h*, *--help*, *--version*
	Show a summary, or the version.

# EXIT STATUS

*0*
	Done.

*1*
	Bad usage, a bad value or preset, or _out_ is the same file as _in_.

*3*
	A file is missing or damaged, or cannot be written.

# SEE ALSO

*velour-keys*(7), *velourctl*(1)
