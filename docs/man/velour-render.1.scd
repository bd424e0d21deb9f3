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

_in_ is an audio file or a video that FFmpeg's libraries read, such as WAV, FLAC,
MP3, M4A, AAC, Ogg Vorbis, Opus, WebM, AIFF and MP4, at 8 to 384 kHz and with
up to 64 channels. WAV, FLAC, MP3, AAC and Ogg files that were joined end to end
are read whole. A file that is cut short or has a hole is refused.

Each of the first 32 channels is processed by its role, which the file's speaker
layout gives. Any others are kept as they are.

_out_ has the rate, channels, tags and length of _in_, and is aligned with it.
Its name must end in .wav, .flac, .aiff, .caf, .ogg, .opus or .mp3. It appears
only when it is whole. If its type lacks the rate of _in_, it gets the next rate
above, or else the highest.

_out_ and the plot replace only an empty file, or one that *velour-render* wrote
and that has not changed since. It knows its own files by an extended attribute,
so on a file system that has none, such as FAT, every replacement needs
*--force*.

The name *-* is standard input, for _in_ or the sidechain. For _out_ it is
standard output, which gets WAV. What has gone there before a failure cannot be
taken back, so check the exit status.

# OPTIONS

*-p*, *--preset* _name_
	Start from a preset. *velourctl preset list* shows them. _name_ may also be
	the path of a preset's file, or of an Easy Effects preset that ends in .json.

*--eq* _file_
	Correct the sound with the text of AutoEQ, Equalizer APO or REW.

*--ir* _file_
	Convolve with an impulse response, at its own level.

*--volume* _dB_
	The volume of the device that loudness.enabled is to follow, such as -20.

*-s*, *--set* _key_=_value_
	Change a value, over the preset if there is one. It may be repeated.

*--sidechain* _file_
	Let the suppressor analyse this file, and cut _in_ where the file has its
	peaks. It is resampled to the rate of _in_. If it is shorter, silence
	follows it.

*--learn*
	Read _in_ once beforehand, list its lasting resonances on standard error, and
	cut them from the first sample. _in_ must be a file, and not a pipe.

*--tail*
	Go on past the end of _in_ until the room has rung out.

*-f*, *--format* 24|16|float
	The samples of a lossless file; 24 bits by default. Integers are rounded
	without dither. float holds the plugin's very bits, and is not for FLAC.

*--plot* _file.svg_
	Draw the spectrum before and after, the sensitivity curve, and the
	suppressor's reduction over time and frequency, and the curve of any
	equaliser or impulse response. _out_ may then be left out.

*--force*
	Replace _out_ and the plot whoever wrote them. An input is never replaced.

*-h*, *--help*, *--version*
	Show a summary, or the version.

# ENVIRONMENT

*TMPDIR*
	Where piped input waits if its format cannot be read in one pass, as with
	M4A and MP4. The default is /var/tmp.

# EXIT STATUS

*0*
	Done.

*1*
	Bad usage, a bad value or preset, or _out_ or the plot is a file that may not
	be replaced.

*3*
	A file is missing or damaged, or cannot be written.

# SEE ALSO

*velour-keys*(7), *velourctl*(1)
